"""The import paths that a release offered, and where their names are now. Programs and pickles still use them."""

import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

MODULES = {
    "actions": "_engine.actions",
    "agents": "evaluate.agents _engine.seeds learn.checkpoints",
    "aliases": "_util.aliases",
    "batch": "_engine.batch _engine.limits",
    "canvas": "render.canvas render.palette",
    "command": "_util.command",
    "controls": "render.controls",
    "extras": "_util.extras",
    "face": "envs.base",
    "files": "_util.files",
    "game": "_engine.game",
    "intervals": "evaluate.intervals",
    "kernels.arrays": "kernels",
    "kernels.jit": "kernels",
    "kernels.loop": "_engine.loop kernels",
    "layout": "_engine.layout",
    "masks": "_engine.masks",
    "offers": "_engine.offers",
    "old_gym": "envs.old_gym",
    "old_gym_hook": "_engine.old_gym_hook",
    "outputs": "_engine.outputs",
    "palette": "render.palette",
    "parallel": "envs.parallel",
    "params": "_util.params",
    "registry": "_engine.registry",
    "replay.file": "replay.replay replay.format",
    "replay.recorder": "replay.wrappers",
    "single": "envs.single",
    "snapshots": "_engine.snapshots",
    "stage": "render.interactive",
    "threads": "_engine.threads _util.cores",
    "vector": "envs.vector",
    "window": "render.window",
}
RENAMED = {
    "Face": "EnvBase",
    "Observations": "ObservationBuffers",
    "OneGameFace": "OneGameEnvBase",
    "Sealer": "SnapshotCodec",
    "Stage": "InteractiveWindow",
}


class _MovedModules:
    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        package, _, inner = name.partition(".")
        return ModuleSpec(name, self) if package == "playfield" and inner in MODULES else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        names: dict[str, Any] = {}
        for home in reversed(MODULES[module.__name__.partition(".")[2]].split()):
            names |= vars(importlib.import_module(f"playfield.{home}"))
        names |= {old: names[new] for old, new in RENAMED.items() if new in names}
        vars(module).update({name: value for name, value in names.items() if not name.startswith("_")})


def install() -> None:
    sys.meta_path.insert(0, _MovedModules())
