"""The site's game as the engine sees it."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from gym_generals.core.cells import Shape
from gym_generals.core.custom_map import CustomMap
from gym_generals.core.observe import observe
from gym_generals.core.padded import PaddedGame
from gym_generals.core.play import RuleSet
from gym_generals.core.state import Rules, State
from gym_generals.generals_io.config import Config
from gym_generals.generals_io.maps import generate
from gym_generals.generals_io.rules import is_called, tick
from playfield.kernels import Array


class GeneralsIO(PaddedGame):
    name = "Generals.io"
    config_class = Config
    config: Config
    rule_set = RuleSet(generate, tick, observe)

    def make_rules(self, departures: Sequence[Sequence[int]] = (), **own: float) -> Rules:
        config = self.config
        cities = config.cities or config.site_maps.cities
        rules = super().make_rules(
            config.departures,
            least_cities=cities[0],
            most_cities=cities[1],
            cells_a_city=10,  # on a map that is small for its players
            city_armies=11,
            custom=isinstance(config.grid, CustomMap),
            least_mountains=config.mountain_density[0],
            most_mountains=config.mountain_density[1],
            distance=config.site_maps.distance,
            **{name: getattr(config, name) for name in ("version", "revision", "speed", "leapfrog")},
        )
        return rules._replace(neighbours=self._joined(rules.neighbours, *self._torus)) if self._torus else rules

    def with_params(self, changes: Mapping[str, Any]) -> Self:
        """A list of opponents may have implied the number of players, which stays."""
        return super().with_params({"num_players": self.players, **changes} if "opponents" in changes else changes)

    def identity(self) -> dict[str, Any]:
        config = self.config
        own = {name: getattr(config, name) for name in ("version", "leapfrog", "departures")}
        if config.speed != 1:
            own["speed"] = config.speed
        return super().identity() | own | {"torus": self._torus}

    def require_fit(self, shape: Shape) -> None:
        super().require_fit(shape)
        if self._torus and shape != self._torus:
            raise ValueError(f"on this torus every map has the shape {self._torus}")

    def why_won(self, state: State, seat: int) -> str:
        if is_called(state, self.rules):
            return "was the strongest when the game was called"
        return "the last team standing" if self.teams.count(self.teams[seat]) > 1 else "the last one standing"

    def why_lost(self, state: State, seat: int) -> str:
        if state.players[seat].departed:
            return "surrendered"
        if state.players[seat].general == self.cells:
            return "lost the general"
        return "was not the strongest when the game was called"

    @cached_property
    def _torus(self) -> tuple[int, int] | None:
        """The shape of all its maps."""
        return self.config.map_shapes().pop() if self.config.torus else None

    def _joined(self, neighbours: Array, height: int, width: int) -> Array:
        """With the map's opposite edges joined. The padding stays apart."""
        cells = np.arange(self.cells).reshape(self.shape)[:height, :width]
        joined = np.full_like(neighbours, self.cells)
        joined[cells] = np.stack([np.roll(cells, by, axis) for axis in (0, 1) for by in (1, -1)], -1)
        return joined


class GeneralsIOEverySeat(GeneralsIO):
    every_seat = True
