from functools import partial

import gym_td
from cases import picker

REQUIRED = {f"TD-{side}-v0": {"map_size": 7} for side in ("def", "atk", "2p")}
_RICH = {"attacker_init_cost": 100, "defender_init_cost": 100}
VARIANTS = [
    ("TD-def-small-v0", {"flat": True, "difficulty": 3, **_RICH}),
    ("TD-def-small-v0", {"difficulty": 2, "allow_multiple_actions": True, **_RICH}),
    ("TD-def-small-v0", {"flat": "bytes", "difficulty": 0, "allow_multiple_actions": True, **_RICH}),
    ("TD-atk-small-v0", {"flat": "bytes", "difficulty": 3, **_RICH}),
    ("TD-atk-v0", {"map_size": 5, "difficulty": 2, "base_LP": 1, **_RICH}),
    ("TD-2p-small-v0", {"flat": True, "max_num_of_roads": 2, **_RICH}),
]
PARALLEL = [partial(gym_td.parallel_env, map_size=8, flat=flat, **_RICH) for flat in (False, True)]
SELF_PLAY = [(make, partial(gym_td.self_play_env, **make.keywords)) for make in PARALLEL]


def tower_defense(rng):
    pick = picker(rng)

    def table(shape, *options):
        return rng.choice(options, shape).tolist()

    enemies, towers = rng.integers(1, 6, 2), rng.integers(1, 6, 2)
    return f"TD-{pick('def', 'atk', '2p')}-v0", {
        "map_size": pick(5, 5, 6, 7, 10, 13),
        "flat": pick(True, "bytes", False),
        "difficulty": pick(0, 1, 2, 3),
        "enemy_LP": table(enemies, 1e-9, 1, 800, 8000, 1e12),
        "enemy_speed": table(enemies, 0, 0.1, 0.25, 1, 3.5, 1e6),
        "enemy_defense": table(enemies, 0, 200, 1e12),
        "enemy_cost": table(enemies, 0, 1, 8, 40, 1e12),
        "enemy_upgrade_at": sorted(table(enemies[1] - 1, 0, 0.5, 2)) or 0,
        "tower_kind": table(towers[0], "arrow", "magic", "bomb", "frost"),
        "tower_attack": table(towers, 0, 1, 500, 1e12),
        "tower_range": table(towers, 0, 1.5, 3, 1e12),
        "tower_splash_range": table(towers, 0, 1, 1e12),
        "tower_cost": table(towers, 0, 10, 23, 1e12),
        "tower_attack_interval": table(towers, 0, 0.3, 4.75, 1e12),
        "tower_destruct_return": pick(0, 0.5, 1),
        "tower_distance": pick(0, 1, 2, 3, 256),
        "frozen_time": pick(0, 2, 10**9),
        "frozen_ratio": pick(0, 1e-320, 0.2, 1),
        "max_cost": pick(1e-9, 100, 100, 1e12),
        **{f"{side}_init_cost": pick(0, 50, 1e12) for side in ("attacker", "defender")},
        **{
            f"{name}_rate": pick(0, 1, 9, 1e12)
            for name in ("attacker_cost_init", "attacker_cost_final", "defender_cost")
        },
        **{f"{side}_action_interval": pick(1, 1, 3, 10**9) for side in ("attacker", "defender")},
        "base_LP": pick(None, 1, 5, 10**12),
        "allow_multiple_actions": pick(False, False, True),
        "max_steps": pick(1, 2, 20, 60),
        "max_cluster_length": pick(1, 2, 8),
        "max_num_of_roads": pick(1, 2, 3),
    }


RANDOM_GAMES = [tower_defense]
