"""The parameters of a game by the site's rules."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

from gym_generals.core.config import PaddedConfig
from gym_generals.core.custom_map import MAX_PLAYERS, MAX_SIDE
from gym_generals.core.state import MAX_STEPS
from playfield.plugin import Check, flag, integer, number, optional, param, refused, sequence

OLDEST, NEWEST = 5, 18  # versions of the site's replay format


class SiteMaps(NamedTuple):
    sides: tuple[int, int]
    cities: tuple[int, int]
    distance: int  # the least between two generals, in rows plus columns


# By the most players that a row is for. Those for 2, 6, 8 and 12 were measured on the site, and the rest lie between
# them or go on from them.
_SITE_MAPS = {
    2: SiteMaps((17, 18), (9, 11), 15),
    3: SiteMaps((19, 22), (12, 15), 13),
    6: SiteMaps((20, 26), (16, 20), 11),
    8: SiteMaps((21, 31), (21, 29), 10),
    11: SiteMaps((26, 30), (28, 35), 10),
    12: SiteMaps((28, 29), (35, 39), 10),
    16: SiteMaps((32, 35), (40, 50), 10),
}


def _span(inner: Check) -> Check:
    """The least and the most, or one value for both."""

    def check(name: str, value: Any) -> tuple[Any, ...]:
        ends = (inner(name, value),) * 2 if not hasattr(value, "__len__") else sequence(inner, 2, 2)(name, value)
        if ends[0] > ends[1]:
            raise refused(name, "the least and then the most", value)
        return ends

    return check


@dataclasses.dataclass(frozen=True, kw_only=True)
class Config(PaddedConfig):
    num_players: int | None = param(None, optional(integer(2, MAX_PLAYERS)))
    teams: tuple[int, ...] | None = param(None, optional(sequence(integer(-(2**31), 2**31), 2, MAX_PLAYERS)))
    sides: tuple[int, int] | None = param(None, optional(_span(integer(4, MAX_SIDE))))
    cities: tuple[int, int] | None = param(None, optional(_span(integer(0, MAX_SIDE**2))))
    mountain_density: tuple[float, float] = param((0.17, 0.26), _span(number(0, 0.4)))
    version: int = param(NEWEST, integer(OLDEST, NEWEST))
    revision: int = param(1, integer(0, 1))  # 0: swamps are fogged, and a game is called as in release 0.2.0
    speed: float = param(1.0, number(0.01, 100))
    torus: bool = param(False, flag)
    leapfrog: bool = param(False, flag)
    departures: Any = param((), sequence(sequence(integer(0, MAX_STEPS), 2, 2), 0, 4 * MAX_PLAYERS))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.teams and (len(self.teams) != self.players or len(set(self.teams)) < 2):
            raise refused("teams", f"a team for each of the {self.players} players, and not all the same", self.teams)
        if any(seat >= self.players for seat, _ in self.departures):
            raise refused("departures", f"pairs of a player below {self.players} and a clock", self.departures)
        drawn = self.changed().keys() & {"sides", "cities", "mountain_density"}
        if drawn and (self.grid or self.maps):
            raise ValueError(f"{' and '.join(sorted(drawn))} would have no effect on a map that is given")
        if self.cities and self.cities[1] > (most := self.side_range[0] ** 2 // 10):
            raise refused("cities", f"at most a tenth of the smallest map's cells, {most}", self.cities)
        if self.torus and (len(shapes := self.map_shapes()) > 1 or min(shapes.pop()) < 3):
            raise ValueError("on a torus all maps must have one size, of at least 3 a side: give one number as sides")

    @classmethod
    def stored_params(cls, stored: Mapping[str, Any]) -> dict[str, Any]:
        return {"revision": 0, **stored}

    @property
    def players(self) -> int:
        """`num_players`, or else the number that another parameter implies."""
        first = None if self.num_players else next(self.given_maps(), None)
        implied = first.generals if first else self.teams or self.names or (None, *self.opponents)
        return self.num_players or integer(2, MAX_PLAYERS)("the number of players", len(implied))

    @property
    def team_numbers(self) -> Sequence[int]:
        return self.teams or range(self.players)

    def without_opponents(self, **changes: Any) -> Self:
        return super().without_opponents(num_players=self.players, **changes)

    @property
    def site_maps(self) -> SiteMaps:
        return next(maps for most, maps in _SITE_MAPS.items() if self.players <= most)

    @property
    def side_range(self) -> tuple[int, int]:
        return self.sides or self.site_maps.sides

    def map_shapes(self) -> set[tuple[int, int]]:
        """Those of the given maps, or the smallest and the largest that can be drawn."""
        return {each.shape for each in self.given_maps()} or {(side, side) for side in self.side_range}
