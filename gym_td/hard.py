"""The parameters of the hard IDs. `python -m gym_td.probes` measures them.

No one kind of tower stops every enemy type cheaply: bombs are for runners and soldiers, magic is for the armored,
and arrows are for giants. Enemies grow through six levels, about as fast as the defender can build.
"""

from typing import Any

from gym_td.config import TOWER_KINDS, at_each_level

ENEMY_LEVELS = 6
GROWTH = 0.53  # each level adds this share of level 0's life

HARD: dict[str, Any] = {
    "map_size": 20,
    "difficulty": 4,
    "enemy_LP": tuple(
        tuple(round(life * (1 + GROWTH * level)) for level in range(ENEMY_LEVELS)) for life in (6500, 4700, 1500, 11000)
    ),
    "enemy_speed": at_each_level(0.42, 0.22, 0.17, 0.17, levels=ENEMY_LEVELS),
    "enemy_defense": at_each_level(0, 120, 1500, 240, levels=ENEMY_LEVELS),
    "enemy_cost": at_each_level(14, 17, 21, 37, levels=ENEMY_LEVELS),
    "enemy_upgrade_at": tuple(level / ENEMY_LEVELS for level in range(1, ENEMY_LEVELS)),
    "tower_kind": TOWER_KINDS,
    "tower_attack": ((900, 1500), (300, 500), (250, 300), (100, 160)),
    "tower_range": at_each_level(3, 2, 4, 3),
    "tower_splash_range": at_each_level(0, 0, 1, 0),
    "tower_cost": at_each_level(37, 45, 35, 25),
    "tower_attack_interval": ((3, 3), (3, 3), (2, 1.4), (4, 4)),
    "frozen_time": 6,
    "frozen_ratio": 0.4,
    "max_cost": 120,
    "attacker_cost_init_rate": 1.1,
    "attacker_cost_final_rate": 1.1,
    "defender_init_cost": 75,
    "defender_cost_rate": 0.4,
    "base_LP": 25,  # With this, level 4 of each side wins about as often.
    "attacker_action_interval": 10,
    "defender_action_interval": 10,
}
