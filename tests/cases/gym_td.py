from functools import partial

import gym_td

REQUIRED = {f"TD-{side}-v0": {"map_size": 7} for side in ("def", "atk", "2p")}
_RICH = {"attacker_init_cost": 100, "defender_init_cost": 100}
VARIANTS = [
    ("TD-def-small-v0", {"flat": True, "difficulty": 3, **_RICH}),
    ("TD-def-small-v0", {"difficulty": 2, "allow_multiple_actions": True, **_RICH}),
    ("TD-def-small-v0", {"flat": True, "difficulty": 0, "allow_multiple_actions": True, **_RICH}),
    ("TD-atk-small-v0", {"flat": True, "difficulty": 3, **_RICH}),
    ("TD-atk-v0", {"map_size": 5, "difficulty": 2, "base_LP": 1, **_RICH}),
    ("TD-2p-small-v0", {"flat": True, "max_num_of_roads": 2, **_RICH}),
]
PARALLEL = [partial(gym_td.parallel_env, map_size=8, flat=flat, **_RICH) for flat in (False, True)]
SELF_PLAY = [(make, partial(gym_td.self_play_env, **make.keywords)) for make in PARALLEL]
