"""The parameters of the game, and the numbers that its rules fix."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np

from eco_civ.map_text import START_DISTANCE, parsed
from playfield.plugin import MapParams, flag, integer, number, one_of, optional, param, player_names, refused, sequence

MAX_PLAYERS = 6
RESOURCE_PERCENT = 15
CLAIM_RANGE = 2
TERRITORY = (2 * CLAIM_RANGE + 1) ** 2
HEALTH, DAMAGE = 100, 35
CITY_GDP = 2
WARRIOR_PRICE, SETTLER_PRICE = 40, 60
BOTS = ("random", "green", "polluter", "warlord", "pragmatist", "reciprocator")

# Each weight, and the name of its term in `info["reward_terms"]`.
TERMS = {
    "k1": "projects_under_way",
    "k2": "projects_finished",
    "k3": "tiles_revealed",
    "k4": "cities_taken",
    "k5": "cities_lost",
    "k6": "units_killed",
    "k7": "units_lost",
    "k8": "gdp",
    "k9": "energy",
    "k10": "material_and_water",
    "gamma": "impact",
    "beta": "no_effect",
    "k_entropy": "entropy",
}


_map_size = sequence(integer(6, 256), 2, 2)


def _first_seat(name: str, value: Any) -> int | str:
    return (one_of("random") if isinstance(value, str) else integer(0, MAX_PLAYERS - 1))(name, value)


def _price(name: str, value: Any) -> float | tuple[float, ...]:
    listed = isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)
    return (sequence(number(), 1, MAX_PLAYERS) if listed else number())(name, value)


@dataclasses.dataclass(frozen=True)
class World(MapParams):
    """What both games have."""

    map_size: tuple[int, int] = param((15, 30), _map_size)  # height, width
    num_agents: int = param(4, integer(2, MAX_PLAYERS))
    max_cities: int = param(10, integer(1, 1000))
    max_projects: int = param(5, integer(2, 32))
    max_units_per_agent: int = param(50, integer(2, 10_000))
    visibility_range: int = param(1, integer(0, 256))
    max_steps: int = param(500, integer(1, 10**9))
    first_seat: int | str = param("random", _first_seat)
    gamma: float | tuple[float, ...] = param(1e-5, _price)
    clock: bool = param(False, flag)
    flat: bool = param(False, flag)
    nested_info: bool | None = param(None, optional(flag))  # None: nested unless `flat`

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.maps and self.map_size == World.map_size:
            name, text = next(iter(self.maps.items()))
            try:
                object.__setattr__(self, "map_size", _map_size("map_size", parsed(text, self.num_agents).shape))
            except ValueError as error:
                raise ValueError(f"the map {name:.80}: {error}") from None
        height, width = self.map_size
        room = ((height - 1) // START_DISTANCE + 1) * ((width - 1) // START_DISTANCE + 1)
        if self.num_agents > room:
            raise ValueError(
                f"map_size={self.map_size} is too small for {self.num_agents} players: settlers start at least "
                f"{START_DISTANCE} tiles apart, so it has room for {room}"
            )
        if self.first_seat not in ("random", *range(self.num_agents)):
            raise refused("first_seat", f'"random", or a seat from 0 to {self.num_agents - 1}', self.first_seat)
        if isinstance(self.gamma, tuple) and len(self.gamma) != self.num_agents:
            raise refused("gamma", f"one number, or a list of {self.num_agents}", list(self.gamma))

    @classmethod
    def stored_params(cls, stored: Mapping[str, Any]) -> dict[str, Any]:
        """Before 0.3.0 the reward terms were nested in every form."""
        return {"nested_info": True, **stored}

    @property
    def agents(self) -> tuple[str, ...]:
        return tuple(f"player_{seat}" for seat in range(self.num_agents))


@dataclasses.dataclass(frozen=True)
class Config(World):
    """The shaped game, in which each player pays for its own damage alone."""

    k1: float = param(100.0, number())
    k2: float = param(200.0, number())
    k3: float = param(10.0, number())
    k4: float = param(500.0, number())
    k5: float = param(500.0, number())
    k6: float = param(100.0, number())
    k7: float = param(100.0, number())
    k8: float = param(50.0, number())
    k9: float = param(50.0, number())
    k10: float = param(35.0, number())
    beta: float = param(0.5, number())
    k_entropy: float = param(0.4, number())

    @classmethod
    def stored_params(cls, stored: Mapping[str, Any]) -> dict[str, Any]:
        """Before 0.3.0 seat 0 moved first by default."""
        return {"first_seat": 0, **super().stored_params(stored)}


@dataclasses.dataclass(frozen=True)
class CommonsConfig(World):
    """The commons, in which all players bear the damage of each."""

    max_steps: int = param(100, integer(1, 10**9))
    clock: bool = param(True, flag)
    harm: float = param(2.0, number())
    tax: float = param(0.0, number())
    gamma: float | tuple[float, ...] = param(0.0, _price)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.clock:
            raise refused("clock", "True: everyone in the commons sees the clock", self.clock)


@dataclasses.dataclass(frozen=True)
class Opposed(World):
    """For seat 0 against the others."""

    opponents: tuple[str, ...] = param(("random",), player_names)


@dataclasses.dataclass(frozen=True)
class SoloConfig(Config, Opposed):
    pass


@dataclasses.dataclass(frozen=True)
class SoloCommonsConfig(CommonsConfig, Opposed):
    pass
