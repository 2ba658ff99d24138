"""The parameters of the duel's random maps."""

import dataclasses
from typing import Any

from gym_generals.core.custom_map import MAX_SIDE
from playfield.plugin import Params, checked_seed, integer, number, optional, param, refused, sequence


@dataclasses.dataclass(frozen=True)
class GridFactory(Params):
    """Random maps. The densities are shares of all cells, and plain cells always join the two generals.

    With a `seed`, every reset that has none gives that seed's map.
    """

    grid_dims: tuple[int, int] = param((10, 10), sequence(integer(3, MAX_SIDE), 2, 2))
    mountain_density: float = param(0.2, number(0, 1))
    city_density: float = param(0.05, number(0, 1))
    general_positions: Any = param(None, optional(sequence(sequence(integer(0, MAX_SIDE - 1), 2, 2), 2, 2)))
    seed: int | None = param(None, optional(lambda name, value: checked_seed(value)))

    def __post_init__(self) -> None:
        super().__post_init__()
        height, width = self.grid_dims
        if self.general_positions:
            if any(row >= height or col >= width for row, col in self.general_positions):
                raise refused("general_positions", f"on the {height}x{width} board", self.general_positions)
            if self.general_positions[0] == self.general_positions[1]:
                raise refused("general_positions", "two different cells", self.general_positions)
        left, needed = height * width - sum(obstacle_counts(self)), least_distance(self) + 1
        if left < needed:
            raise ValueError(
                f"mountain_density={self.mountain_density:g} and city_density={self.city_density:g} leave "
                f"{max(left, 0)} free cells, and the generals with a path between them need {needed}"
            )


def obstacle_counts(factory: GridFactory) -> tuple[int, int]:
    """How many mountains and how many cities each map has."""
    cells = factory.grid_dims[0] * factory.grid_dims[1]
    return round(cells * factory.mountain_density), round(cells * factory.city_density)


def least_distance(factory: GridFactory) -> int:
    """The fewest rows plus columns between the generals."""
    if factory.general_positions:
        return sum(abs(a - b) for a, b in zip(*factory.general_positions, strict=True))
    return sum(factory.grid_dims) // 3
