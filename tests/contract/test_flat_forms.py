"""What `flat` does to a game whose own forms are nested or unscaled, and that the checks would notice if it did not."""

from types import SimpleNamespace

import pytest
from support import Case, assert_same, play

from playfield.testing.suite import CHECKS

NESTED = Case("TD-2p-small-v0", {"nested_info": True})


def test_two_player_tower_defense_names_each_sides_info():
    nested, flat = (play(NESTED.make(flat=True, nested_info=nests), 5)[-1][-1] for nests in (True, None))
    assert_same(flat, {f"{key}_{side}": value for key, sides in nested.items() for side, value in sides.items()})


def test_a_nested_info_fails_its_check():
    with pytest.raises(AssertionError, match=r"info\['RealAction'\] must be a number"):
        CHECKS["a_flat_game_has_a_flat_info_of_fixed_shapes"](NESTED)


def test_raw_bytes_fail_their_check():
    unscaled = SimpleNamespace(make=lambda flat: NESTED.make(flat="bytes"))
    with pytest.raises(AssertionError, match=r"planes.* goes beyond"):
        CHECKS["flat_observations_suit_a_stock_network"](unscaled)
