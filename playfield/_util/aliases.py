"""Second names for modules: those of a whole package, and those under which stored pickles know a class."""

import importlib
import importlib.util
import sys
from collections.abc import Callable, Mapping
from importlib.machinery import ModuleSpec
from types import ModuleType


def alias(name: str, package: str) -> None:
    """Make `name` and its submodules the very same objects as `package` and its submodules."""

    def real_name(module: str) -> str | None:
        real = package + module.removeprefix(name)
        return real if module.startswith(f"{name}.") and importlib.util.find_spec(real) else None

    sys.meta_path.insert(0, _Finder(real_name))
    sys.modules[name] = importlib.import_module(package)


def pickled_as(homes: Mapping[str, str]) -> None:
    """For each module that a stored pickle names and that is gone, give the one that has those classes now."""
    sys.meta_path.insert(0, _Finder(homes.get))


class _Finder:
    """Without this, importing a module by its second name would run its file again and make twins of its classes."""

    def __init__(self, real_name: Callable[[str], str | None]) -> None:
        self._real_name = real_name

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if self._real_name(name) else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(str(self._real_name(module.__name__)))
