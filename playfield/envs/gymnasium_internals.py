"""What depends on Gymnasium's inner workings. `pyproject.toml` caps its version."""

import copy
import inspect
import operator
from typing import Any

from gymnasium.envs.registration import EnvSpec


class SpecWithStepLimit(EnvSpec):
    """A game truncates itself, and Gymnasium has one field for two questions about that.

    `TimeAwareObservation` reads `max_episode_steps` to learn the limit, and is told. `gymnasium.make(env.spec)` reads
    it to add a `TimeLimit`, which would hide the game's methods and flag a last-step win as truncated, and is not.
    """

    __slots__ = ("max_steps",)
    max_steps: int | None

    @classmethod
    def over(cls, spec: EnvSpec, max_steps: int | None) -> "SpecWithStepLimit":
        """A view of `spec`: a change to either shows in both."""
        result = cls.__new__(cls)
        result.__dict__, result.max_steps = vars(spec), max_steps
        return result

    @property
    def max_episode_steps(self) -> int | None:  # type: ignore[override]
        frame: Any = inspect.currentframe()
        asked = frame.f_back.f_globals.get("__name__") == "gymnasium.wrappers.stateful_observation"
        return vars(self)["max_episode_steps"] or (self.max_steps if asked else None)

    @max_episode_steps.setter
    def max_episode_steps(self, steps: int | None) -> None:
        vars(self)["max_episode_steps"] = steps

    def plain(self) -> EnvSpec:
        result = EnvSpec.__new__(EnvSpec)
        result.__dict__ = vars(self)
        return result

    def __deepcopy__(self, memo: dict[int, Any]) -> "SpecWithStepLimit":
        return self.over(copy.deepcopy(self.plain(), memo), self.max_steps)

    def __reduce__(self) -> tuple[Any, ...]:
        return operator.getitem, ([self.plain()], 0)

    def __eq__(self, other: object) -> bool:
        return self.plain() == (other.plain() if isinstance(other, SpecWithStepLimit) else other)
