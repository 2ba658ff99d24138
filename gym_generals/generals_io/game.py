"""The site's game as the engine sees it."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from gym_generals.generals_io import play
from gym_generals.generals_io.config import Config
from gym_generals.generals_io.rules import is_called
from gym_generals.multiplayer.game import Multiplayer
from gym_generals.multiplayer.state import Rules, State
from playfield.kernels import Array


class GeneralsIO(Multiplayer):
    name = "Generals.io"
    config_class = Config
    config: Config
    entry_points = play

    def make_rules(self, teams: Any = None, departures: Any = (), **params: Any) -> Rules:
        config = self.config
        params["least_cities"], params["most_cities"] = config.cities or config.site_maps.cities
        params["least_mountains"], params["most_mountains"] = config.mountain_density
        params |= {"version": config.version, "leapfrog": config.leapfrog, "distance": config.site_maps.distance}
        params |= {"revision": config.revision, "speed": config.speed}
        rules = super().make_rules(config.teams, config.departures, **params)
        return rules._replace(neighbours=self._joined(rules.neighbours, *self._torus)) if self._torus else rules

    def identity(self) -> dict[str, Any]:
        config = self.config
        own = {name: getattr(config, name) for name in ("version", "leapfrog", "departures")}
        if config.speed != 1:
            own["speed"] = config.speed
        return super().identity() | own | {"torus": self._torus}

    def setup(self, options: Mapping[str, Any]) -> Array:
        encoded = super().setup(options)
        if self._torus and len(encoded) and tuple(encoded[:2]) != self._torus:
            raise ValueError(f"on this torus every map has the shape {self._torus}")
        return encoded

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
