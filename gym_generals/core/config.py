"""The parameters that the games share."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any, Self

from gym_generals.agents import checked_id
from gym_generals.core.cells import Shape
from gym_generals.core.custom_map import MAX_PLAYERS, MAX_SIDE, CustomMap, checked_map
from gym_generals.core.state import MAX_STEPS
from playfield.plugin import MapParams, flag, integer, optional, param, player_names, refused, sequence
from playfield.render import BLUE, GREEN, INK, ORANGE, PURPLE, RED, SKY, WHITE, YELLOW, Color, blend

_HUES = RED, BLUE, GREEN, ORANGE, PURPLE, SKY, YELLOW
_COLORS = (*_HUES, *(blend(hue, INK, 0.55) for hue in _HUES), *(blend(hue, WHITE, 0.6) for hue in _HUES[:2]))


@dataclasses.dataclass(frozen=True, kw_only=True)
class GameConfig(MapParams):
    opponents: tuple[str, ...] = param(("random",), player_names)
    grid: Any = param(None, optional(checked_map))
    max_steps: int | None = param(2000, optional(integer(1, MAX_STEPS)))
    flat: bool = param(False, flag)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.grid and self.map_numbers:
            raise ValueError("grid is the map of every episode, so it goes without num_maps, first_map and maps")

    @property
    def shape(self) -> Shape:
        """The board's, which holds every map."""
        raise NotImplementedError

    @property
    def seats(self) -> tuple[str, ...]:
        """The agents, where the caller plays them all."""
        raise NotImplementedError

    @property
    def shown_names(self) -> tuple[str, ...]:
        return self.seats

    @property
    def palette(self) -> Sequence[Color]:
        return _COLORS

    @property
    def team_numbers(self) -> Sequence[int]:
        return range(len(self.seats))

    @property
    def map_seed(self) -> int | None:
        """That of the map which every reset without a seed gives."""
        return None

    def without_opponents(self, **changes: Any) -> Self:
        """The same game for a caller who plays every seat."""
        return dataclasses.replace(self, opponents=GameConfig.opponents, **changes)

    def read_map(self, name: str, grid: Any) -> CustomMap:
        return CustomMap.read(checked_map(name, grid))

    def given_maps(self) -> Iterator[CustomMap]:
        if self.grid:
            yield self.read_map("grid", self.grid)
        for name, text in (self.maps or {}).items():
            yield self.read_map(f"the map {name:.80}", text)


@dataclasses.dataclass(frozen=True, kw_only=True)
class PaddedConfig(GameConfig):
    """A subclass says how many `players` there are, and what `side_range` its own maps have."""

    pad_to: Shape | None = param(None, optional(sequence(integer(1, MAX_SIDE), 2, 2)))
    names: tuple[str, ...] | None = param(None, optional(sequence(checked_id, 2, MAX_PLAYERS)))

    def __post_init__(self) -> None:
        super().__post_init__()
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
        return self.pad_to or self._largest()

    @property
    def seats(self) -> tuple[str, ...]:
        return tuple(f"player_{seat}" for seat in range(self.players))

    @property
    def shown_names(self) -> tuple[str, ...]:
        return self.names or self.seats

    def _largest(self) -> Shape:
        heights, widths = zip(*[each.shape for each in self.given_maps()] or [(self.side_range[1],) * 2], strict=True)
        return max(heights), max(widths)
