"""`gym_generals` and its submodules under the name `generals`."""

import importlib
import importlib.util
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

import gym_generals


class _Submodules:
    """Without this, `import generals.agents` would run the file again and make a second set of classes."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name.startswith("generals.") and importlib.util.find_spec(f"gym_{name}"):
            return ModuleSpec(name, self)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(f"gym_{module.__name__}")


sys.meta_path.insert(0, _Submodules())
sys.modules[__name__] = gym_generals
