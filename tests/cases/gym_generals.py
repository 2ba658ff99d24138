from functools import partial

import gym_generals

_SMALL = {"grid_dims": (3, 4)}  # so that generals fall within the tests' short episodes
VARIANTS = [
    ("gym-generals-v0", {"npc": "expander", "grid_factory": _SMALL, "tie_break": "random"}),
    ("gym-generals-v0", {"npc": "hunter", "grid_factory": {"grid_dims": (7, 9)}, "flat": True}),
]
PARALLEL = [partial(gym_generals.parallel_env, flat=flat, tie_break="random") for flat in (False, True)]
SELF_PLAY = [(make, partial(gym_generals.self_play_env, **make.keywords)) for make in PARALLEL]
