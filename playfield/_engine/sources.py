"""Which source files a function's machine code depends on."""

import functools
import hashlib
import sys
from collections.abc import Iterator
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

_LIBRARIES = {"playfield", "numpy", "numba", *sys.stdlib_module_names}
_OUR_KERNELS = ("kernels/rng", *(f"_engine/{name}" for name in ("fork_loops", "loop", "numba_internals/*", "sharing")))


def parts_of(function: FunctionType) -> list[FunctionType]:
    """The function, and those that it closes over, as a batch's loop does over a game's kernels."""
    closed = (cell.cell_contents for cell in function.__closure__ or ())
    return [function, *(part for each in closed if isinstance(each, FunctionType) for part in parts_of(each))]


def packages_behind(function: FunctionType) -> list[str]:
    """The top-level packages and modules, but for ours and the libraries, whose code the function can reach."""
    reached: dict[Any, str] = {}
    queue: list[Any] = [*parts_of(function)]
    for each in queue:
        if each not in reached:
            name = each.__name__ if isinstance(each, ModuleType) else each.__module__ or ""
            reached[each] = name.partition(".")[0]
            if isinstance(each, FunctionType) and reached[each] not in _LIBRARIES:
                queue += [*parts_of(each), *_named_in(each.__globals__, each.__code__.co_names, set())]
    return [package for package in dict.fromkeys(reached.values()) if package not in _LIBRARIES]


def _named_in(namespace: dict[str, Any], names: tuple[str, ...], seen: set[ModuleType]) -> Iterator[Any]:
    for found in map(namespace.get, names):
        if isinstance(found, FunctionType):
            yield found
        elif isinstance(found, ModuleType) and found not in seen:
            seen.add(found)
            yield found
            yield from _named_in(vars(found), names, seen)


@functools.cache
def digest(package: str) -> str:
    """A hash of all the source of a package, subfolders included. For a lone module, of the files beside it too."""
    module = sys.modules.get(package)
    if package == "playfield":
        files = [path for name in _OUR_KERNELS for path in Path(__file__).parents[1].glob(f"{name}.py")]
    elif hasattr(module, "__path__"):
        files = [path for folder in vars(module)["__path__"] for path in Path(folder).rglob("*.py")]
    else:
        files = list(Path(getattr(module, "__file__", None) or "").parent.glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(files) if path.is_file())).hexdigest()
