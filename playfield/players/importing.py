"""The user's own code, by name."""

import importlib
import operator
import os
import sys
from typing import Any


def imported(name: str, what: str) -> Any:
    """The object at `module:attribute`, from the current folder or an installed package."""
    module, _, attribute = (part.strip() for part in name.partition(":"))
    if not {"", os.getcwd()} & set(sys.path):  # A console script does not look in the current folder.
        sys.path.insert(0, os.getcwd())
    try:
        return operator.attrgetter(attribute)(importlib.import_module(module.removesuffix(".py")))
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise ValueError(f"cannot load the {what} {name}: {error}") from None
