from functools import partial

import eco_civ

_SMALL = {"map_size": (6, 11), "max_cities": 3, "max_units_per_agent": 6}
VARIANTS = [
    ("EcoCiv-v0", {"flat": True, "opponents": ("green", "polluter", "warlord"), **_SMALL}),
    ("EcoCiv-v0", {"num_agents": 6, "opponents": "warlord", "visibility_range": 2, "max_projects": 8, **_SMALL}),
]
PARALLEL = [
    partial(eco_civ.parallel_env, num_agents=2, **_SMALL),
    partial(eco_civ.parallel_env, num_agents=6, flat=True, **_SMALL),
]
SELF_PLAY = [(make, partial(eco_civ.self_play_env, **make.keywords)) for make in PARALLEL]
