"""The parameters that both games take."""

import dataclasses
import os
from collections.abc import Iterator
from typing import Any

from gym_generals.agents import Agent, BuiltInAgent
from gym_generals.config import MAX_SIDE, PLAYERS, PYTHON, checked_id
from gym_generals.multiplayer.custom_map import MAX_PLAYERS, CustomMap, checked_map
from gym_generals.multiplayer.state import MAX_STEPS
from playfield.learn import checkpoints
from playfield.plugin import MapParams, flag, integer, optional, param, refused, sequence, unknown

Shape = tuple[int, int]


def _checked_opponent(name: str, value: Any) -> Any:
    """A name, the path of a checkpoint, or an `Agent` of the user's own."""
    if isinstance(value, BuiltInAgent):
        raise ValueError(f"{name}: {type(value).__name__} reads the duel's observation; give a name or a path instead")
    if isinstance(value, Agent):
        return value
    if not isinstance(value, str | os.PathLike):
        raise refused(name, "a name, the path of a checkpoint or an Agent", value)
    if isinstance(value, str) and value.strip().lower() in (*PLAYERS, PYTHON):
        return value.strip().lower()
    if not checkpoints.is_checkpoint(os.fspath(value)):
        raise unknown("opponent", value, PLAYERS)
    return os.fspath(value)


def _checked_opponents(name: str, value: Any) -> tuple[Any, ...]:
    listed = value if isinstance(value, list | tuple) else [value]
    return sequence(_checked_opponent, 1, MAX_PLAYERS - 1)(name, listed)


@dataclasses.dataclass(frozen=True, kw_only=True)
class MultiplayerConfig(MapParams):
    """A subclass says how many `players` there are, in which `teams`, and what `side_range` its own maps have."""

    opponents: Any = param(("random",), _checked_opponents)
    grid: Any = param(None, optional(checked_map))
    pad_to: Shape | None = param(None, optional(sequence(integer(1, MAX_SIDE), 2, 2)))
    names: tuple[str, ...] | None = param(None, optional(sequence(checked_id, 2, MAX_PLAYERS)))
    max_steps: int | None = param(2000, optional(integer(1, MAX_STEPS)))
    flat: bool = param(False, flag)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.grid and self.map_numbers:
            raise ValueError("grid is the map of every episode, so it goes without num_maps, first_map and maps")
        if len(self.opponents) not in (1, self.players - 1):
            raise refused("opponents", f"one for all, or a list of {self.players - 1}", self.opponents)
        if self.names and len(self.names) != self.players:
            raise refused("names", f"a list of {self.players}", self.names)
        if self.pad_to and any(room < side for room, side in zip(self.pad_to, self._largest(), strict=True)):
            raise refused("pad_to", f"at least the largest map, {self._largest()}", self.pad_to)

    @property
    def players(self) -> int:
        raise NotImplementedError

    @property
    def side_range(self) -> tuple[int, int]:
        raise NotImplementedError

    @property
    def shape(self) -> Shape:
        """The board's, which holds every map."""
        return self.pad_to or self._largest()

    @property
    def seated(self) -> tuple[Any, ...]:
        """The opponents, from the second seat on."""
        return self.opponents * ((self.players - 1) // len(self.opponents))

    def read_map(self, name: str, grid: Any) -> CustomMap:
        return CustomMap.read(checked_map(name, grid))

    def given_maps(self) -> Iterator[CustomMap]:
        if self.grid:
            yield self.read_map("grid", self.grid)
        for name, text in (self.maps or {}).items():
            yield self.read_map(f"the map {name:.80}", text)

    def _largest(self) -> Shape:
        heights, widths = zip(*[each.shape for each in self.given_maps()] or [(self.side_range[1],) * 2], strict=True)
        return max(heights), max(widths)
