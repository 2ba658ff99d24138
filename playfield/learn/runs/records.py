"""A run's record: what `run.json` shows, and what each of its checkpoints carries."""

import math
import platform
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from playfield._engine.registry import IDS
from playfield._util.version import __version__
from playfield.learn.ppo.trainer import Trainer
from playfield.learn.runs.games import game_of
from playfield.learn.runs.plans import Plan

Record = dict[str, Any]
_LIBRARIES = ("gymnasium", "numpy", "numba", "torch")


def first_record(plan: Plan, trainer: Trainer, new_seed: int | None) -> Record:
    """The part that stays as it is while a command trains. `new_seed` is that of its games, unless they go on."""
    before = plan.resumed.record if plan.resumed else {}
    return {
        "env_id": plan.env_id,
        "game": trainer.seated.game.name,
        "sides": list(trainer.learners),
        "params": before.get("params", plan.params),
        "all_params": game_of(plan.env_id, plan.params).params() if plan.env_id in IDS else plan.params,
        "algorithm": "PPO",
        "settings": vars(plan.settings),
        "earlier_settings": _earlier_settings(plan),
        **{name: getattr(plan, name) for name in ("init", "clone") if getattr(plan, name)},
        **{name: before[name] for name in ("imitation", "seen") if name in before},
        "seed": plan.seed,
        "command_seeds": before.get("command_seeds", list(plan.seeds)),
        "first_game_seeds": [*before.get("first_game_seeds", ()), *([] if new_seed is None else [new_seed])],
        "versions": {"playfield": __version__, "python": platform.python_version()}
        | {name: version(name) for name in _LIBRARIES},
    }


def time_spent(cpu_seconds: float, parts: Mapping[str, float]) -> Record:
    shares = {part: round(seconds / sum(parts.values()), 3) for part, seconds in parts.items()}
    return {"cpu_seconds": math.ceil(cpu_seconds * 1000) / 1000, "cpu_shares": shares}


def _earlier_settings(plan: Plan) -> list[Record]:
    """For each resumption that changed settings: its step, and the values that they had until then."""
    if not plan.resumed:
        return []
    before = plan.resumed.record
    replaced = {name: value for name, value in vars(plan.resumed.settings).items() if plan.changes([name])}
    latest = [{"until_step": before["steps_done"], **replaced}] if replaced else []
    return [*before.get("earlier_settings", ()), *latest]
