"""The parameters of the hard IDs. `python -m gym_td.probes` measures them, and with `--search` tunes them.

No one kind of tower stops every enemy type cheaply: bombs are for runners and soldiers, magic is for the armored,
and arrows are for giants. Enemies grow through six levels, about as fast as the defender can build.
"""

from collections.abc import Mapping
from typing import Any

from gym_td.config import ENEMY_NAMES, TOWER_KINDS

ENEMY_LEVELS = 6

BASE_LP = 25  # the search sets it where level 4 of each side wins about as often

# The numbers that the search may move.
TUNED = {
    "runner_LP": 6500,
    "soldier_LP": 4700,
    "armored_LP": 1500,
    "giant_LP": 11000,
    "growth": 0.53,  # each level adds this share of level 0's life
    "pace": 1.7,  # a multiple of the default speeds
    "runner_cost": 14,
    "soldier_cost": 17,
    "armored_cost": 21,
    "giant_cost": 37,
    "arrow_cost": 37,
    "magic_cost": 45,
    "bomb_cost": 35,
    "frost_cost": 25,
    "attacker_rate": 1.1,
    "defender_rate": 0.4,
    "defender_init_cost": 75,
}


def parameters(tuned: Mapping[str, float]) -> dict[str, Any]:
    def table(levels: int, *values: float) -> tuple[tuple[float, ...], ...]:
        return tuple((value,) * levels for value in values)

    growth = [1 + tuned["growth"] * level for level in range(ENEMY_LEVELS)]
    return {
        "map_size": 20,
        "difficulty": 4,
        "enemy_LP": tuple(tuple(round(tuned[f"{name}_LP"] * factor) for factor in growth) for name in ENEMY_NAMES),
        "enemy_speed": table(ENEMY_LEVELS, *(round(speed * tuned["pace"], 2) for speed in (0.25, 0.13, 0.1, 0.1))),
        "enemy_defense": table(ENEMY_LEVELS, 0, 120, 1500, 240),
        "enemy_cost": table(ENEMY_LEVELS, *(tuned[f"{name}_cost"] for name in ENEMY_NAMES)),
        "enemy_upgrade_at": tuple(level / ENEMY_LEVELS for level in range(1, ENEMY_LEVELS)),
        "tower_kind": TOWER_KINDS,
        "tower_attack": ((900, 1500), (300, 500), (250, 300), (100, 160)),
        "tower_range": table(2, 3, 2, 4, 3),
        "tower_splash_range": table(2, 0, 0, 1, 0),
        "tower_cost": table(2, *(tuned[f"{kind}_cost"] for kind in TOWER_KINDS)),
        "tower_attack_interval": ((3, 3), (3, 3), (2, 1.4), (4, 4)),
        "frozen_time": 6,
        "frozen_ratio": 0.4,
        "max_cost": 120,
        "attacker_cost_init_rate": tuned["attacker_rate"],
        "attacker_cost_final_rate": tuned["attacker_rate"],
        "defender_init_cost": tuned["defender_init_cost"],
        "defender_cost_rate": tuned["defender_rate"],
        "base_LP": BASE_LP,
        "attacker_action_interval": 10,
        "defender_action_interval": 10,
    }


HARD = parameters(TUNED)
