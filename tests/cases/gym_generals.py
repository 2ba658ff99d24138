from functools import partial

import gym_generals
from cases import picker

_SMALL = {"grid_dims": (3, 4)}  # so that generals fall within the tests' short episodes
VARIANTS = [
    ("gym-generals-v0", {"npc": "expander", "grid_factory": _SMALL, "tie_break": "random"}),
    ("gym-generals-v0", {"npc": "hunter", "grid_factory": {"grid_dims": (7, 9)}, "flat": True}),
]
PARALLEL = [partial(gym_generals.parallel_env, flat=flat, tie_break="random") for flat in (False, True)]
SELF_PLAY = [(make, partial(gym_generals.self_play_env, **make.keywords)) for make in PARALLEL]


def generals(rng):
    pick = picker(rng)
    height, width = pick((3, 3), (3, 128), (17, 4), (10, 10), (23, 19))
    mountains, cities = pick((0, 0), (0.2, 0.05), (0.45, 0), (0, 0.45), (0.2, 0.25))
    corners = [(0, 0), (height - 1, width - 1)]
    positions = pick(None, None, corners, [(1, 1), (1, 2)])
    return "gym-generals-v0", {
        "grid_factory": gym_generals.GridFactory((height, width), mountains, cities, positions),
        "grid": pick(None, None, None, "AB", "A#B", "A\n0\nB"),
        "npc": pick("random", "expander", "hunter", "hunter"),
        "tie_break": pick("first", "random"),
        "max_steps": pick(1, 50, 500, None),
        "flat": pick(False, True, True),
    }


RANDOM_GAMES = [generals]
