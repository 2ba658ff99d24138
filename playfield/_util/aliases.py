"""Give a package a second name."""

import importlib
import importlib.util
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType


def alias(name: str, package: str) -> None:
    """Make `name` and its submodules the very same objects as `package` and its submodules."""
    sys.meta_path.insert(0, _Submodules(name, package))
    sys.modules[name] = importlib.import_module(package)


class _Submodules:
    """Without this, importing a submodule by the second name would run its file again and make twins of its classes."""

    def __init__(self, name: str, package: str) -> None:
        self._name, self._package = name, package

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name.startswith(f"{self._name}.") and importlib.util.find_spec(self._real(name)):
            return ModuleSpec(name, self)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(self._real(module.__name__))

    def _real(self, name: str) -> str:
        return self._package + name.removeprefix(self._name)
