"""The parameters of tower defense. In a table, rows are types and columns are levels."""

import dataclasses
import json
import math
import warnings
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from playfield.plugin import (
    Check,
    MapParams,
    checked_seed,
    flag,
    integer,
    number,
    one_of,
    optional,
    param,
    player_names,
    refused,
    sequence,
)

MAX_TYPES = MAX_LEVELS = 16
MAX_ROADS, MAX_SIZE = 3, 128
MAX_ENEMIES = 100_000
TOWER_KINDS = ("arrow", "magic", "bomb", "frost")
ENEMY_NAMES = ("runner", "soldier", "armored", "giant")  # in the default tables, and in those of the hard IDs
ENEMY_TABLES = ("enemy_LP", "enemy_speed", "enemy_defense", "enemy_cost")
TOWER_TABLES = ("tower_attack", "tower_range", "tower_splash_range", "tower_cost", "tower_attack_interval")
LEVELS, CHAMPION = ("level0", "level1", "level2", "level3", "level4"), "champion"
BYTES = "bytes"  # the value of `flat` whose planes run from 0 to 255
DERIVED = ("enemy_types", "tower_types", "max_enemy_lv", "max_tower_lv")

Table = tuple[tuple[float, ...], ...]
_AMOUNT, _POSITIVE, _SHARE = number(0), number(1e-9), number(0, 1)
_ROADS = sequence(sequence(sequence(integer(0, MAX_SIZE - 1), 2, 2), 2, MAX_SIZE**2), 1, MAX_ROADS)


def _table(cell: Check) -> Check:
    def row(name: str, value: Any) -> Any:
        if not isinstance(value, list | tuple | np.ndarray):
            raise refused(name, "a list with a number for each level", value)
        return sequence(cell, 1, MAX_LEVELS)(name, value)

    return sequence(row, 1, MAX_TYPES)


def at_each_level(*values: float, levels: int = 2) -> Table:
    return tuple((value,) * levels for value in values)


def _thresholds(name: str, value: Any) -> float | tuple[float, ...]:
    """One progress, at which level 1 begins, or a rising list: one for each level above 0."""
    if not isinstance(value, list | tuple | np.ndarray):
        return _AMOUNT(name, value)
    thresholds = sequence(_AMOUNT, 1, MAX_LEVELS - 1)(name, value)
    if list(thresholds) != sorted(thresholds):
        raise refused(name, "in rising order", value)
    return thresholds


def _as_texts(maps: Any) -> Any:
    """A pool holds texts, so a map that is given as lists of roads becomes JSON."""

    def text(roads: Any) -> Any:
        return json.dumps(_ROADS("roads", roads)) if isinstance(roads, list | tuple | np.ndarray) else roads

    if isinstance(maps, Mapping):
        return {name: text(roads) for name, roads in maps.items()}
    return [text(roads) for roads in maps] if isinstance(maps, list | tuple) else maps


def _flat(name: str, value: Any) -> bool | str:
    return (one_of(BYTES) if isinstance(value, str) else flag)(name, value)


@dataclasses.dataclass(frozen=True)
class Config(MapParams):
    map_size: int = param(20, integer(5, MAX_SIZE))
    side: str = param("both", one_of("defender", "attacker", "both"))
    flat: bool | str = param(False, _flat)
    nested_info: bool | None = param(None, optional(flag))  # None: nested unless `flat`

    enemy_LP: Table = param(((820, 1700), (2050, 3000), (6000, 8000), (8000, 12000)), _table(_POSITIVE))
    enemy_speed: Table = param(at_each_level(0.25, 0.13, 0.1, 0.1), _table(number(0, 1e6)))
    enemy_defense: Table = param(((0, 0), (200, 250), (600, 800), (80, 100)), _table(_AMOUNT))
    enemy_cost: Table = param(at_each_level(8, 15, 40, 30), _table(_AMOUNT))
    enemy_upgrade_at: float | tuple[float, ...] = param(0.75, _thresholds)

    tower_kind: tuple[str, ...] = param(TOWER_KINDS, sequence(one_of(*TOWER_KINDS), 1, MAX_TYPES))
    tower_attack: Table = param(((454, 540), (651, 771), (566, 691), (358, 424)), _table(_AMOUNT))
    tower_range: Table = param(at_each_level(3, 2, 4, 3), _table(_AMOUNT))
    tower_splash_range: Table = param(at_each_level(0, 0, 1, 0), _table(_AMOUNT))
    tower_cost: Table = param(at_each_level(10, 17, 23, 12), _table(_AMOUNT))
    tower_attack_interval: Table = param(at_each_level(2, 4, 7, 4.75), _table(_AMOUNT))
    tower_destruct_return: float = param(0.5, _SHARE)
    tower_distance: int = param(2, integer(0, 256))
    frozen_time: int = param(2, integer(0, 10**9))
    frozen_ratio: float = param(0.2, _SHARE)

    attacker_init_cost: float = param(0, _AMOUNT)
    defender_init_cost: float = param(10, _AMOUNT)
    max_cost: float = param(100, _POSITIVE)
    attacker_cost_init_rate: float = param(0.5, _AMOUNT)
    attacker_cost_final_rate: float = param(1, _AMOUNT)
    defender_cost_rate: float = param(0.2, _AMOUNT)

    base_LP: int | None = param(5, optional(integer(1, 10**12)))
    reward_kill: float = param(0.1, number())
    penalty_leak: float = param(10, number())
    reward_time: float = param(0.001, number())

    attacker_action_interval: int = param(1, integer(1, 10**9))
    defender_action_interval: int = param(1, integer(1, 10**9))
    allow_multiple_actions: bool = param(False, flag)
    max_steps: int = param(1200, integer(1, 10**9))
    max_cluster_length: int = param(8, integer(1, 256))
    max_num_of_roads: int = param(3, integer(1, MAX_ROADS))
    difficulty: int = param(1, integer(0, 4))
    opponents: tuple[str, ...] = param((), player_names)  # one who is no level, in the place of `difficulty`'s
    map_seed: int | None = param(None, optional(lambda name, seed: checked_seed(seed)))  # `make` calls it `seed`
    fixed_seed: bool = param(False, flag)

    def __post_init__(self) -> None:
        super().__post_init__()
        for model, *others in (ENEMY_TABLES, TOWER_TABLES):
            types, levels = len(getattr(self, model)), len(getattr(self, model)[0])
            for name in (model, *others):
                if [len(row) for row in getattr(self, name)] != [levels] * types:
                    raise refused(
                        name, f"a table of {types} types by {levels} levels, like {model}", getattr(self, name)
                    )
        if len(self.tower_kind) != self.tower_types:
            raise refused("tower_kind", f"a kind for each of the {self.tower_types} tower types", self.tower_kind)
        if isinstance(self.enemy_upgrade_at, tuple) and len(self.enemy_upgrade_at) > self.max_enemy_lv:
            raise refused(
                "enemy_upgrade_at", f"at most {self.max_enemy_lv} long, as the tables are", self.enemy_upgrade_at
            )
        if self.opponents and self.side == "both":
            raise ValueError("an opponent cannot be chosen here: the caller plays both sides")
        if len(self.opponents) == 1 and self.opponents[0] in LEVELS:
            vars(self).update(difficulty=LEVELS.index(self.opponents[0]), opponents=())
        if self.fixed_seed and self.map_seed is None:
            raise ValueError("fixed_seed=True repeats the map of seed=, so it needs that too")
        if self.enemy_capacity > MAX_ENEMIES:
            raise ValueError(
                f"these parameters allow {self.enemy_capacity:,} enemies at once and the limit is {MAX_ENEMIES:,}: "
                "raise enemy_cost or enemy_speed, or lower max_steps or the attacker's money"
            )

    @classmethod
    def build(cls, given: Mapping[str, Any]) -> Self:
        own = {"map_seed" if name == "seed" else name: value for name, value in given.items() if name not in DERIVED}
        if "maps" in own:
            own["maps"] = _as_texts(own["maps"])
        config = super().build(own)
        for name in DERIVED:
            if name in given and integer(0, MAX_TYPES)(name, given[name]) != getattr(config, name):
                raise refused(name, f"{getattr(config, name)}, as the tables' shape says, or left out", given[name])
        if config.max_enemy_lv > np.size(config.enemy_upgrade_at):
            warnings.warn("some enemy levels never appear: give enemy_upgrade_at a progress for each", stacklevel=2)
        return config

    @classmethod
    def stored_params(cls, stored: Mapping[str, Any]) -> dict[str, Any]:
        """Before 0.3.0, which added `nested_info`, every `info` was nested and `flat=True` gave bytes."""
        if "nested_info" in stored:
            return dict(stored)
        stored = dict(stored)
        if recorded := stored.pop("recorded_opponent", None):  # a trained one, whose moves a replay holds
            stored["opponent"] = recorded
        return {**stored, "nested_info": True} | ({"flat": BYTES} if stored.get("flat") is True else {})

    @property
    def enemy_types(self) -> int:
        return len(self.enemy_LP)

    @property
    def tower_types(self) -> int:
        return len(self.tower_attack)

    @property
    def max_enemy_lv(self) -> int:
        return len(self.enemy_LP[0]) - 1

    @property
    def max_tower_lv(self) -> int:
        return len(self.tower_attack[0]) - 1

    @property
    def enemy_capacity(self) -> int:
        """A bound on the enemies alive at once: all that can be sent and paid for within one enemy's lifetime."""
        slowest = min(map(min, self.enemy_speed)) * (self.frozen_ratio if self.frozen_time else 1)
        lifetime = math.ceil(min(self.max_steps, self.map_size**2 / slowest + 2 if slowest else math.inf))
        sent = lifetime * self.max_num_of_roads * self.max_cluster_length
        income = min(max(self.attacker_cost_init_rate, self.attacker_cost_final_rate), self.max_cost)
        money = max(self.max_cost, self.attacker_init_cost) + lifetime * income
        cheapest = min(map(min, self.enemy_cost))
        return int(min(sent, money / cheapest + 2 if cheapest else math.inf))

    @property
    def tower_capacity(self) -> int:
        """No two towers fit in one square of this side, as its corners are within `tower_distance`."""
        return math.ceil(self.map_size / (self.tower_distance // 2 + 1)) ** 2
