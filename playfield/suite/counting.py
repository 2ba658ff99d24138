"""The environments that a trainer gets. They count its steps, and turn its seeds into training seeds."""

import os
from typing import Any, NoReturn, Self

import gymnasium
import numpy as np
from gymnasium.vector import VectorWrapper

from playfield._util.params import checked_seed
from playfield.learn.runs.seeds import first_training_seed

_SEEDS = 10**11  # A trainer's own seeds are taken modulo this. Those above it begin the games that it does not seed.
_ELSEWHERE = "a task counts steps in one process: use task.make_vec in place of environments in other processes"
# What takes no step and changes no parameter. A fork would take steps that nobody counts.
_PASSED_ON = {"action_masks", "empty_action", "random_action", "outcome", "observe", "get_state", "set_state"}
_PASSED_ON |= {"call", "get_attr", "draw", "game", "autoreset_mode"}


class Overspent(RuntimeError):
    """A step would have gone past the task's budget, and was not played."""


class Meter:
    """What all the environments of one run share."""

    def __init__(self, steps: int, seed: int) -> None:
        self.steps, self.used = steps, 0
        self.forms: list[dict[str, Any]] = []  # `flat` and `mask_in_info` of each environment that has been made
        self.interval = 1  # of the last of them
        self._first_seed = first_training_seed(seed, 0)
        self._games = 0
        self._process = os.getpid()

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError(_ELSEWHERE)

    def spend(self, steps: int) -> None:
        if os.getpid() != self._process:
            raise TypeError(_ELSEWHERE)
        if self.used + steps > self.steps:
            raise Overspent(
                f"{self.used:,} of the budget's {self.steps:,} steps are used, and {steps:,} more were asked for: "
                "round task.steps down to whole rollouts"
            )
        self.used += steps

    def training_seed(self, seed: Any) -> Any:
        """For one seed, none, or a list of either."""
        if isinstance(seed, list | tuple | range) or np.ndim(seed):
            return [self.training_seed(each) for each in seed]
        return None if seed is None else self._first_seed + checked_seed(seed) % _SEEDS

    def fresh_seed(self, games: int) -> int:
        """The first of this many that no other game of the run has had."""
        self._games += games
        return self._first_seed + 2 * _SEEDS + self._games - games


class _Counted:
    env: Any
    reads_observation = False  # for our own learner, which may then skip them

    def __init__(self, env: Any, meter: Meter) -> None:
        super().__init__(env)  # type: ignore[call-arg]
        self._meter, self._games = meter, env.batch.size
        env.reset(seed=meter.fresh_seed(self._games))

    def __getattr__(self, name: str) -> Any:
        if name not in _PASSED_ON:
            raise AttributeError(f"a task's environment has no {name}: its parameters are fixed, and its steps counted")
        return getattr(self.env, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if "_meter" in vars(self) and name in self.env.game.arguments():
            raise AttributeError(f"{name} cannot be changed: a task's parameters are fixed")
        super().__setattr__(name, value)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> Any:
        if others := (options or {}).keys() - {"reset_mask"}:
            raise ValueError(f"a task's games are fixed, so reset takes no option {others.pop()!r}")
        return self.env.reset(seed=self._meter.training_seed(seed), options=options)

    def step(self, actions: Any) -> Any:
        self._meter.spend(self._games)
        return self.env.step(actions)


class CountedEnv(_Counted, gymnasium.Wrapper[Any, Any, Any, Any]):
    pass


class CountedBatch(_Counted, VectorWrapper):
    pass
