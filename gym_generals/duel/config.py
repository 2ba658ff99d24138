"""The parameters of the duel."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, Self

from gym_generals.agents import checked_color, checked_id
from gym_generals.bots import IDLE_PROB, SPLIT_PROB
from gym_generals.core.cells import Shape
from gym_generals.core.config import GameConfig
from gym_generals.core.custom_map import CustomMap, checked_grid
from gym_generals.duel.grid_factory import GridFactory
from gym_generals.migration import with_opponents
from playfield.plugin import integer, number, one_of, optional, param, refused, sequence
from playfield.render import BLUE, RED, Color

COLORS = (RED, BLUE)


def _checked_factory(name: str, value: Any) -> GridFactory:
    if value is None or isinstance(value, Mapping):
        return GridFactory.build(value or {})
    if not isinstance(value, GridFactory):
        raise refused(name, "a GridFactory, or a dict of its parameters", value)
    return value


@dataclasses.dataclass(frozen=True, kw_only=True)
class Config(GameConfig):
    """What a game is made from. `Agent`s appear here by their ids, colours and chances alone."""

    grid_factory: GridFactory = param(GridFactory(), _checked_factory)
    grid: str | None = param(None, optional(checked_grid))
    max_steps: int | None = param(500, optional(integer(1, 10**9)))
    tie_break: str = param("first", one_of("first", "random"))
    npc_split_prob: float = param(SPLIT_PROB, number(0, 1))
    npc_idle_prob: float = param(IDLE_PROB, number(0, 1))
    ids: tuple[str, str] = param(("A", "B"), sequence(checked_id, 2, 2))
    colors: Any = param(COLORS, sequence(checked_color, 2, 2))

    @classmethod
    def stored_params(cls, stored: Mapping[str, Any]) -> dict[str, Any]:
        return with_opponents(stored)

    @property
    def shape(self) -> Shape:
        first = next(self.given_maps(), None)
        return first.shape if first else self.grid_factory.grid_dims

    @property
    def seats(self) -> tuple[str, str]:
        return self.ids

    @property
    def palette(self) -> Sequence[Color]:
        return self.colors

    @property
    def map_seed(self) -> int | None:
        return self.grid_factory.seed

    def without_opponents(self, **changes: Any) -> Self:
        return super().without_opponents(ids=Config.ids, **changes)

    def read_map(self, name: str, grid: Any) -> CustomMap:
        return CustomMap.read(checked_grid(name, grid))
