"""The suite's tasks, and the environments that each gives to a trainer."""

import dataclasses
from typing import TYPE_CHECKING, Any, NamedTuple

from playfield._engine.candidates import encoder_of
from playfield._engine.offers import SuiteTask
from playfield._engine.registry import import_games, offered
from playfield._util.params import integer, unknown
from playfield.envs.making import make, make_vec
from playfield.learn.runs.games import game_of
from playfield.suite.counting import CountedBatch, CountedEnv, Meter

if TYPE_CHECKING:
    from stable_baselines3.common.vec_env import VecEnv

VERSION = 1  # rises with any change to the list, to a task, to its candidates or to how it is scored
NAMES = ("duel", "duel-maps", "towers", "civilization", "treachery", "disk", "star-catch")
_FORM = ("flat", "mask_in_info")
_OPTIONS = (*_FORM, "autoreset_mode", "copy", "num_threads", "render_mode")


class Budget(NamedTuple):
    steps: float  # as a multiple of a task's own
    episodes: float  # likewise
    seconds: int  # after which a run is taken to hang


BUDGETS = {"trial": Budget(1 / 64, 0.05, 1200), "quick": Budget(1, 1, 4 * 3600), "full": Budget(6, 1, 24 * 3600)}


class Task:
    """One run's hold on a task. All the environments that it makes draw on one budget of `steps`."""

    def __init__(self, definition: SuiteTask, seed: int = 0) -> None:
        self.definition, self.meter = definition, Meter(definition.steps, seed)
        self.name = definition.name
        self.tests = definition.tests
        self.env_id = definition.env_id
        self.params = dict(definition.params)
        self.steps = definition.steps

    def __repr__(self) -> str:
        return f"<Task {self.name}: {self.steps:,} steps of {self.env_id}>"

    @property
    def steps_used(self) -> int:
        """By all of its environments together."""
        return self.meter.used

    @property
    def steps_left(self) -> int:
        return self.steps - self.meter.used

    @property
    def has_candidates(self) -> bool:
        """Whether the game has `flat="candidates"`."""
        return bool(encoder_of(game_of(self.env_id, self.params).name))

    def make(self, **options: Any) -> CountedEnv:
        """One game. `flat` is True unless you give another form."""
        return CountedEnv(make(self.env_id, **self._params_with(options)), self.meter)

    def make_vec(self, num_envs: int, **options: Any) -> CountedBatch:
        """A native batch. Each of its steps costs `num_envs` of the budget."""
        envs = make_vec(self.env_id, num_envs, **{"num_threads": 1, **self._params_with(options)})
        return CountedBatch(envs, self.meter)

    def make_vec_env(self, n_envs: int, interval: int = 1, **options: Any) -> "VecEnv":
        """That batch as a `VecEnv` of Stable-Baselines3, whose agent chooses on every `interval`-th step."""
        from stable_baselines3.common.vec_env import VecMonitor

        from playfield.learn.libraries.sb3 import BATCH_OPTIONS, NativeVecEnv

        envs = self.make_vec(n_envs, **options | BATCH_OPTIONS)
        self.meter.interval = integer(1, self.steps)("interval", interval)
        return VecMonitor(NativeVecEnv(envs, interval))

    def _params_with(self, options: dict[str, Any]) -> dict[str, Any]:
        if others := options.keys() - set(_OPTIONS):
            raise ValueError(f"a task's games are fixed: it takes {', '.join(_OPTIONS)}, but not {others.pop()}")
        options = {"flat": True, **options}
        self.meter.interval = 1
        self.meter.forms.append({name: options[name] for name in _FORM if name in options})
        return {**self.definition.params, **options}


def tasks(budget: str = "quick") -> list[Task]:
    """Every task of the suite, with nothing spent."""
    return [Task(definition_of(name, budget)) for name in NAMES]


def definition_of(name: str, budget: str) -> SuiteTask:
    if budget not in BUDGETS:
        raise unknown("budget", budget, BUDGETS)
    import_games()
    found, scale = next((each for each in offered("SUITE") if each.name == name), None), BUDGETS[budget]
    if found is None:
        raise ValueError(f"the game of the task {name} is not installed: install all of Playfield, or choose --task")
    return dataclasses.replace(
        found, steps=round(found.steps * scale.steps), episodes=max(round(found.episodes * scale.episodes), 2)
    )
