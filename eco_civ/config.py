"""The parameters of the game, and the numbers that its rules fix."""

import dataclasses
from typing import Any

from playfield.plugin import Params, flag, integer, number, one_of, param, refused, sequence

MAX_PLAYERS = 6
RESOURCE_PERCENT = 15
START_DISTANCE = 5  # between settlers, so that the first territories cannot overlap
CLAIM_RANGE = 2
TERRITORY = (2 * CLAIM_RANGE + 1) ** 2
HEALTH, DAMAGE = 100, 35
CITY_GDP = 2
WARRIOR_PRICE, SETTLER_PRICE = 40, 60
BOTS = ("random", "green", "polluter", "warlord")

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


@dataclasses.dataclass(frozen=True)
class Config(Params):
    map_size: tuple[int, int] = param((15, 30), sequence(integer(6, 256), 2, 2))  # height, width
    num_agents: int = param(4, integer(2, MAX_PLAYERS))
    max_cities: int = param(10, integer(1, 1000))
    max_projects: int = param(5, integer(2, 32))
    max_units_per_agent: int = param(50, integer(2, 10_000))
    visibility_range: int = param(1, integer(0, 256))
    max_steps: int = param(500, integer(1, 10**9))
    flat: bool = param(False, flag)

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
    gamma: float = param(1e-5, number())
    beta: float = param(0.5, number())
    k_entropy: float = param(0.4, number())

    nested_info: bool = param(True, flag)

    def __post_init__(self) -> None:
        super().__post_init__()
        height, width = self.map_size
        room = ((height - 1) // START_DISTANCE + 1) * ((width - 1) // START_DISTANCE + 1)
        if self.num_agents > room:
            raise ValueError(
                f"map_size={self.map_size} is too small for {self.num_agents} players: settlers start at least "
                f"{START_DISTANCE} tiles apart, so it has room for {room}"
            )

    @property
    def agents(self) -> tuple[str, ...]:
        return tuple(f"player_{seat}" for seat in range(self.num_agents))


def _opponents(name: str, value: Any) -> str | tuple[str, ...]:
    bot = one_of(*BOTS)
    return bot(name, value) if isinstance(value, str) else sequence(bot, 1, MAX_PLAYERS - 1)(name, value)


@dataclasses.dataclass(frozen=True)
class SoloConfig(Config):
    """For seat 0 against scripted players: one name for them all, or a name for each."""

    opponents: str | tuple[str, ...] = param("random", _opponents)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.opponents, str) and len(self.opponents) != self.num_agents - 1:
            raise refused("opponents", f"one name, or a list of {self.num_agents - 1}", list(self.opponents))
