"""Public names that are imported on first use."""

import importlib
import json

import pytest
from learning import needs
from support import PACKAGES

from playfield.plugin import lazy_names


@pytest.mark.parametrize(
    "package", ["playfield", pytest.param("playfield.learn", marks=needs("torch")), "playfield.players", *PACKAGES]
)
def test_every_public_name_is_there_and_no_other(package):
    module = importlib.import_module(package)
    assert [name for name in getattr(module, "__all__", ()) if not hasattr(module, name)] == []
    assert not hasattr(module, "VecEnv")  # `playfield.learn` imports it for an annotation alone.


def test_the_names_may_be_given_as_a_table():
    find = lazy_names("mine", {"json": "dumps loads"})
    assert find("loads") is json.loads
    with pytest.raises(AttributeError, match="'mine' has no attribute 'load'"):
        find("load")
