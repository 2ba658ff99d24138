"""The parameters of the competition's game."""

import dataclasses
from typing import Any

from gym_generals.core.config import PaddedConfig
from gym_generals.core.custom_map import CustomMap, checked_grid
from gym_generals.core.state import MAX_STEPS
from playfield.plugin import integer, optional, param


def _checked_text(name: str, text: Any) -> str:
    """Every castle is built by a player, so a map has no cities."""
    return checked_grid(name, text, cities=False)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Config(PaddedConfig):
    grid: str | None = param(None, optional(_checked_text))
    max_steps: int | None = param(1200, optional(integer(1, MAX_STEPS)))

    @property
    def players(self) -> int:
        return 2

    @property
    def side_range(self) -> tuple[int, int]:
        return 18, 21

    def read_map(self, name: str, grid: Any) -> CustomMap:
        return CustomMap.read(_checked_text(name, grid))
