"""The base of every player that is a Python object, and the memory from which the built-in ones play."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from gym_generals import bots, state
from gym_generals.config import BOTS, checked_color, checked_id
from gym_generals.fog import faded
from gym_generals.spaces import Shape, as_dict
from gym_generals.state import CITY, ENEMY, EXPLORED, GENERAL, NEUTRAL, OWN, STRUCTURE, VISIBLE
from gym_generals.view import View
from playfield.kernels import Kernel, compiled
from playfield.plugin import checked_seed, optional, refused
from playfield.render import Color

_BITS = {
    "owned_cells": OWN,
    "opponent_cells": ENEMY,
    "neutral_cells": NEUTRAL,
    "general": GENERAL,
    "city": CITY,
    "structure": STRUCTURE,
    "visible_cells": VISIBLE | EXPLORED,
}
_TOTALS = ("owned_land_count", "owned_army_count", "opponent_land_count", "opponent_army_count")
_WEIGHTS = np.array(list(_BITS.values()), np.uint8)


class Agent(ABC):
    """A player. A subclass needs only `act`.

    With `flat = True`, `act` gets `{"observation": planes, "action_mask": mask}` in the form of `flat=True`,
    and returns the number of a move, whichever form the other player uses.
    """

    id: str = "Agent"
    color: Color | None = None  # None: the colour of the seat
    flat: bool = False

    def __init__(self, id: str | None = None, color: Color | None = None) -> None:
        self.id = checked_id("id", self.id if id is None else id)
        self.color = optional(checked_color)("color", self.color if color is None else color)

    @abstractmethod
    def act(self, observation: Any) -> Any:
        """The action for this observation."""

    def reset(self) -> None:
        """Called before each episode."""

    @functools.cached_property
    def rng(self) -> np.random.Generator:
        """Random numbers for `act`. As an `npc`, the agent gets them from the environment's seed."""
        return np.random.default_rng()

    def __str__(self) -> str:
        return self.id


class BuiltInAgent(Agent):
    """Runs a compiled bot on the observations that it is given. It remembers them, so it plays one game at a time."""

    bot: ClassVar[str]
    split_prob = idle_prob = 0.0

    def __init__(self, id: str | None = None, color: Color | None = None, *, seed: int | None = None) -> None:
        super().__init__(id, color)
        self.rng = np.random.default_rng(None if seed is None else checked_seed(seed))
        self._mind: Mind | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_mind": self._mind and vars(self._mind)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if isinstance(memory := state.get("_mind"), dict):
            self._mind = Mind(memory["shape"])
            vars(self._mind).update(memory)

    def reset(self) -> None:
        self._mind = None

    def act(self, observation: Any) -> dict[str, Any]:
        seen = observation.get("observation") if isinstance(observation, Mapping) else None
        if not isinstance(seen, Mapping) or np.ndim(seen["army"]) != 2:
            raise refused("the observation", "the dict of one player in one game, made without flat=True", observation)
        shape, tick = np.shape(seen["army"]), int(seen["timestep"])
        if self._mind is None or self._mind.shape != shape or tick < max(self._mind.tick, 1):
            self._mind = Mind(shape)
        self._mind.take_in(seen)
        return as_dict(self.choose(self._mind), shape)

    def choose(self, mind: "Mind") -> int:
        return mind.choose(self.bot, self.rng, self.split_prob, self.idle_prob)


class Mind:
    """What a bot knows and plans when it plays from outside the compiled step."""

    def __init__(self, shape: Shape) -> None:
        cells = shape[0] * shape[1]
        self.shape, self.tick, self.last_move = shape, 0, cells * 8
        self.totals = (1, 1, 1, 1)  # the player's land and army, and the enemy's
        self.known, self.army = np.full(cells + 1, STRUCTURE, np.uint8), np.zeros(cells + 1, np.int32)
        self._plan = np.zeros(1, state.PLAN)
        self.work = np.zeros((state.WORK_ROWS, cells + 1), np.int32)
        self._moves = np.zeros(cells * 4 + 1, np.int32)

    def take_in(self, seen: Mapping[str, Any]) -> None:
        """Add an observation to what is known, as `fog.look` does inside the game."""
        bits = _WEIGHTS @ np.array([seen[key] for key in _BITS], np.bool_).reshape(len(_BITS), -1)
        visible, known = bits & VISIBLE != 0, self.known[:-1]
        known[:] = np.where(visible | (known & EXPLORED == 0), bits, faded(known))  # type: ignore[arg-type]
        np.copyto(self.army[:-1], np.ravel(seen["army"]), "unsafe", visible)
        self.tick = int(seen["timestep"])
        self.totals = tuple(int(seen[key]) for key in _TOTALS)  # type: ignore[assignment]

    def choose(self, bot: str, rng: np.random.Generator, split_prob: float, idle_prob: float) -> int:
        return int(_chooser()(self._view(rng), BOTS.index(bot), float(split_prob), float(idle_prob)))

    def _view(self, rng: np.random.Generator) -> View:
        words = rng.bit_generator.random_raw(2).view(np.uint32)
        neighbours, plan = state.neighbours(*self.shape), self._plan[0]
        return View(self.known, self.army, neighbours, self.tick, words, plan, self.work, self._moves)


@functools.cache
def _chooser() -> Kernel:
    return compiled(bots.choose, Mind((1, 2))._view(np.random.default_rng(0)), 0, 0.0, 0.0).unchecked
