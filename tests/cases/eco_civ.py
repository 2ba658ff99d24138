from functools import partial

import eco_civ
from eco_civ.config import BOTS

_SMALL = {"map_size": (6, 11), "max_cities": 3, "max_units_per_agent": 6}
VARIANTS = [
    ("EcoCiv-v0", {"flat": True, "opponents": ("green", "polluter", "warlord"), **_SMALL}),
    (
        "EcoCiv-v0",
        {"num_agents": 6, "opponents": "warlord", "visibility_range": 2, "max_projects": 8, "first_seat": 0, **_SMALL},
    ),
    ("EcoCivCommons-v0", {"flat": True, "opponents": ("pragmatist", "reciprocator", "warlord"), "tax": 3, **_SMALL}),
]
PARALLEL = [
    partial(eco_civ.parallel_env, num_agents=2, **_SMALL),
    partial(eco_civ.parallel_env, num_agents=6, flat=True, **_SMALL),
    partial(eco_civ.commons_parallel_env, num_maps=3, **_SMALL),
]
_BATCHES = {eco_civ.parallel_env: eco_civ.self_play_env, eco_civ.commons_parallel_env: eco_civ.commons_self_play_env}
SELF_PLAY = [(make, partial(_BATCHES[make.func], **make.keywords)) for make in PARALLEL]


def civilizations(rng):
    height, width = rng.choice([6, 7, 11, 20], 2).tolist()
    players = int(rng.integers(2, min(6, ((height + 4) // 5) * ((width + 4) // 5)) + 1))
    choices = {
        "max_cities": [1, 2, 10],
        "max_projects": [2, 3, 5, 32],
        "max_units_per_agent": [2, 3, 50],
        "visibility_range": [0, 1, 3, 256],
        "max_steps": [1, 2, 40, 500],
        "flat": [False, True],
    }
    params = {name: rng.choice(values).item() for name, values in choices.items()}
    opponents = rng.choice(BOTS, players - 1).tolist()
    params["first_seat"] = int(rng.integers(players))
    env_id = str(rng.choice(["EcoCiv-v0", "EcoCivCommons-v0"]))
    return env_id, {
        "map_size": (height, width),
        "num_agents": players,
        "opponents": opponents,
        **params,
    }


RANDOM_GAMES = [civilizations]
