"""Public names whose modules are imported on first use."""

import ast
import functools
import importlib
import inspect
import sys
from collections.abc import Callable, Mapping
from typing import Any


def lazy_names(package: str, names_by_module: Mapping[str, str] | None = None) -> Callable[[str], Any]:
    """A module's `__getattr__`, for the names in its `__all__` that it imports under `if TYPE_CHECKING:`.

    `names_by_module` gives the names in place of those. Each value lists some, separated by spaces.
    """
    homes = {name: module for module, names in (names_by_module or {}).items() for name in names.split()}

    def find(name: str) -> Any:
        if name not in (homes or sys.modules[package].__all__):
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(importlib.import_module((homes or _imports_of(package))[name]), name)

    return find


@functools.cache
def _imports_of(package: str) -> dict[str, str]:
    nodes = ast.walk(ast.parse(inspect.getsource(sys.modules[package])))
    return {each.name: str(node.module) for node in nodes if isinstance(node, ast.ImportFrom) for each in node.names}
