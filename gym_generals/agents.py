"""Players as Python objects: the base class for your own, and those that are built in."""

import functools
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, TypeAlias

import numpy as np

from gym_generals.bots import CHAMPION, CHAMPION_FILE, IDLE_PROB, PLAYERS, SPLIT_PROB
from gym_generals.bots.encoder import ENCODERS
from gym_generals.bots.mind import Mind
from gym_generals.bots.scripts import SCRIPT_NAMED
from gym_generals.core.cells import CITY, ENEMY, EXPLORED, GENERAL, NEUTRAL, OWN, STRUCTURE, VISIBLE
from gym_generals.core.custom_map import Terrain
from gym_generals.core.fog import IN_FOG
from gym_generals.duel.actions import as_dict
from playfield.kernels import Kernel, compiled
from playfield.learn import TrainedPolicy, checkpoints
from playfield.plugin import IDS, checked_seed, integer, number, optional, refused, sequence, unknown
from playfield.render import Color

__all__ = [
    "Action",
    "Agent",
    "AgentFactory",
    "BuilderAgent",
    "ChampionAgent",
    "ExpanderAgent",
    "HunterAgent",
    "Observation",
    "RaiderAgent",
    "RandomAgent",
]

Observation: TypeAlias = dict[str, Any]  # "observation" and "action_mask"
Action: TypeAlias = dict[str, Any]  # "pass", "cell", "direction" and "split"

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

checked_color = sequence(integer(0, 255), 3, 3)


def checked_id(name: str, value: Any) -> str:
    if not (isinstance(value, str) and value):
        raise refused(name, "a non-empty string", value)
    return value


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
        _take_in(self._mind, seen)
        return as_dict(self.choose(self._mind), shape)

    def choose(self, mind: Mind) -> int:
        words = self.rng.bit_generator.random_raw(2).view(np.uint32)
        return int(_script(self.bot)(*mind.for_script(words, float(self.split_prob), float(self.idle_prob))))


class RandomAgent(BuiltInAgent):
    """A random legal move. It passes with the chance `idle_prob`, and sends half with the chance `split_prob`."""

    id, bot = "Random", "random"

    def __init__(
        self,
        id: str | None = None,
        split_prob: float = SPLIT_PROB,
        idle_prob: float = IDLE_PROB,
        *,
        color: Color | None = None,
        seed: int | None = None,
    ) -> None:
        super().__init__(id, color, seed=seed)
        self.split_prob, self.idle_prob = number(0, 1)("split_prob", split_prob), number(0, 1)("idle_prob", idle_prob)


class ExpanderAgent(BuiltInAgent):
    """A random move that takes an enemy cell, else one that takes a neutral cell, else any. It never splits."""

    id, bot = "Expander", "expander"


class HunterAgent(BuiltInAgent):
    """Expands in time with the rounds, gathers, takes cities, defends its general and hunts the other."""

    id, bot = "Hunter", "hunter"


class RaiderAgent(BuiltInAgent):
    """Keeps a garrison, destroys the stacks that come near it, and raids the enemy's land to find its general."""

    id, bot = "Raider", "raider"


class BuilderAgent(BuiltInAgent):
    """Plays like Raider, but spends army on cities or castles whenever it is not behind."""

    id, bot = "Builder", "builder"


class TrainedAgent(BuiltInAgent):
    """Plays the checkpoint at `path`, on a board of any size."""

    id = "Trained"

    def __init__(
        self,
        path: str | os.PathLike[str],
        id: str | None = None,
        color: Color | None = None,
        *,
        seed: int | None = None,
    ) -> None:
        super().__init__(id, color, seed=seed)
        self.checkpoint = checkpoints.load(path)
        if IDS.get(env_id := self.checkpoint.record["env_id"]) != "gym_generals":
            raise ValueError(f"{path} does not fit this game: it was trained on {env_id}")

    def __getstate__(self) -> dict[str, Any]:
        plain = {name: value for name, value in super().__getstate__().items() if name not in ("_policy", "checkpoint")}
        return plain | {"_checkpoint": vars(self.checkpoint)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        stored = state.pop("_checkpoint")
        super().__setstate__({"_mind": None, **state})
        self.checkpoint = checkpoints.Checkpoint(**stored) if isinstance(stored, dict) else stored

    def choose(self, mind: Mind) -> int:
        encoded = mind.encoded(self._policy.settings.model, _compiling)
        choice = self._policy.choose(encoded, self.rng)
        mind.last_move = int(self._policy.encoder.decode(encoded, choice)[0])
        return mind.last_move

    @functools.cached_property
    def _policy(self) -> TrainedPolicy:
        if (model := self.checkpoint.settings.model) not in ENCODERS:
            raise ValueError("this checkpoint reads flat observations: play it as an npc, or through agent_for")
        return TrainedPolicy(self.checkpoint, None, encoder=ENCODERS[model](None, 0))


class ChampionAgent(TrainedAgent):
    """A small network that learnt in a league of itself and the scripts. It needs no PyTorch."""

    id, bot = "Champion", CHAMPION

    def __init__(self, id: str | None = None, color: Color | None = None, *, seed: int | None = None) -> None:
        super().__init__(CHAMPION_FILE, id, color, seed=seed)


BUILT_IN = {kind.bot: kind for kind in (RandomAgent, ExpanderAgent, HunterAgent, RaiderAgent, BuilderAgent)}


class AgentFactory:
    @staticmethod
    def make_agent(agent_type: str, **settings: Any) -> Agent:
        """A built-in player by name, with the arguments of its class, such as `id`."""
        if (name := str(agent_type).strip().lower()) not in PLAYERS:
            raise unknown("agent", agent_type, PLAYERS)
        return (ChampionAgent if name == CHAMPION else BUILT_IN[name])(**settings)


def as_opponent(given: Any) -> Any:
    """The name or the checkpoint that plays a whole batch as this built-in agent does. Anything else is kept.

    A subclass or a replaced `act` may play differently, so only the built-in classes themselves have one.
    """
    if type(given) not in (*BUILT_IN.values(), ChampionAgent, TrainedAgent) or "act" in vars(given):
        return given
    return given.checkpoint if type(given) is TrainedAgent else given.bot


def _take_in(mind: Mind, seen: Mapping[str, Any]) -> None:
    """Add an observation to what is known, as `fog.look` does inside the game."""
    bits = _WEIGHTS @ np.array([seen[key] for key in _BITS], np.bool_).reshape(len(_BITS), -1)
    visible, known = bits & VISIBLE != 0, mind.known[:-1]
    known[:] = np.where(visible | (known & EXPLORED == 0), bits, IN_FOG[Terrain.FOG, known])
    np.copyto(mind.army[:-1], np.ravel(seen["army"]), "unsafe", visible)
    mind.tick = int(seen["timestep"])
    mind.totals = tuple(int(seen[key]) for key in _TOTALS)  # type: ignore[assignment]


@functools.cache
def _script(name: str) -> Kernel:
    return compiled(SCRIPT_NAMED[name], *Mind((1, 2)).for_script(np.zeros(4, np.uint32), 0.0, 0.0)).unchecked


def _compiling(plain: Kernel) -> Kernel:
    return lambda *arguments: compiled(plain, *arguments).unchecked(*arguments)
