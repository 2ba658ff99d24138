from functools import partial

import gym_generals
from cases import picker

_SMALL = {"grid_dims": (3, 4)}  # so that generals fall within the tests' short episodes
VARIANTS = [
    ("gym-generals-v0", {"npc": "expander", "grid_factory": _SMALL, "tie_break": "random"}),
    ("gym-generals-v0", {"npc": "hunter", "grid_factory": {"grid_dims": (7, 9)}, "flat": True}),
    ("GeneralsIO-v0", {"teams": (1, 2, 1, 2), "opponents": ("hunter", "expander", "random"), "sides": (4, 6)}),
]
REQUIRED = {
    "GeneralsIO-v0": {"sides": (6, 9)},
    "GeneralsCompetition-v0": {"grid": "A..#\n.#..\n...B", "pad_to": (4, 5)},
}
PARALLEL = [partial(gym_generals.parallel_env, flat=flat, tie_break="random") for flat in (False, True)]
SELF_PLAY = [(make, partial(gym_generals.self_play_env, **make.keywords)) for make in PARALLEL]
for _make, _make_batch, _params in (
    (gym_generals.site_env, gym_generals.site_self_play_env, {"num_players": 3, "sides": (7, 8)}),
    (gym_generals.competition_env, gym_generals.competition_self_play_env, {}),
):
    PARALLEL.append(partial(_make, **_params))
    SELF_PLAY.append((PARALLEL[-1], partial(_make_batch, **_params)))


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


def generals_io(rng):
    pick = picker(rng)
    players, sides = pick((2, (4, 9)), (3, 4), (5, 7), (16, 4), (16, (9, 14)), (2, None))
    return "GeneralsIO-v0", {
        "teams": pick([*range(players)], [seat % 2 for seat in range(players)], [0] + [1] * (players - 1)),
        "sides": sides,
        "mountain_density": pick(0, (0.17, 0.26), 0.4),
        "opponents": [pick("random", "expander", "hunter") for _ in range(players - 1)],
        "version": pick(5, 15, 18),
        "torus": isinstance(sides, int) and pick(False, True),
        "leapfrog": pick(False, True),
        "departures": pick((), [(1, 3), (1, 53)]),
        "max_steps": pick(1, 150, None),
        "flat": pick(False, True),
    }


def competition(rng):
    pick = picker(rng)
    params = {
        "grid": pick(None, None, "AB", "A#B", "A\n.\nB"),
        "pad_to": pick(None, (21, 30)),
        "flat": pick(False, True),
    }
    return "GeneralsCompetition-v0", {"opponents": pick("random", "expander", "hunter"), **params}


RANDOM_GAMES = [generals, generals_io, competition]
