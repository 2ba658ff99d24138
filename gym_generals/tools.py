"""What generals offers to the `playfield` command."""

import contextlib
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from gym_generals import (
    competition_env,
    competition_self_play_env,
    parallel_env,
    self_play_env,
    site_env,
    site_self_play_env,
)
from gym_generals.bots import CHAMPION_FILE
from gym_generals.core.cells import CITY, OWN
from playfield.plugin import Array, Benchmark, Board, Contest, Run, Scaling, SuiteTask, Training

if TYPE_CHECKING:
    from gym_generals.core.game import GeneralsGame
    from gym_generals.core.state import State

_ID, _SITE, _COMPETITION = _IDS = "gym-generals-v0", "GeneralsIO-v0", "GeneralsCompetition-v0"
_NAMES = ("Generals", "Generals.io", "Generals competition")  # of the games that one checkpoint can play
_CITY_WORTH = 100
_NPC = {"npc": "expander"}
_BOARDS = ({"grid_factory": {"grid_dims": (20, 20)}}, {"grid_factory": {"grid_dims": (50, 80)}})

SCALING = [Scaling(_ID, 4096, _NPC, _BOARDS, player="expander")]


@contextlib.contextmanager
def _scoring() -> Iterator[Run]:
    """A step against Champion cannot take less than its network does, once the candidates have been described."""
    from playfield import make_vec
    from playfield.learn import TrainedPolicy, checkpoints

    with contextlib.closing(make_vec(_ID, 256, flat=True, npc="hunter", autoreset_mode="Disabled")) as envs:
        envs.reset(seed=0)
        envs.playout("hunter", 75)  # At the start there is only the pass to score.
        policy, rng = TrainedPolicy(checkpoints.load(CHAMPION_FILE), envs.game), np.random.default_rng(0)
        encoded = policy.encoder.encode(envs.batch, None)
    yield lambda calls: sum(len(policy.choose(encoded, rng)) for _ in range(calls))


_row = partial(Benchmark, player="hunter")
_BATCH = f"{_ID} against Expander, 256 games"
_plan = partial(Benchmark, num_envs=256, params=_NPC, player="expander", steps=75)
BENCHMARKS = [
    _row(f"{_ID} against Expander", _ID, 0.7, params=_NPC),
    _row(_BATCH, _ID, 25, 256, _NPC),
    _row(f"{_ID} against Expander, candidates, 256 games", _ID, 1.2, 256, _NPC | {"flat": "candidates"}, steps=300),
    _row(f"{_ID}, both seats, 256 games", _ID, 25, 256, make=partial(self_play_env, 256)),
    _row(f"{_ID} against Hunter, 256 games", _ID, 3, 256, {"npc": "hunter"}, steps=500),
    _row(f"{_ID} against Champion, 256 games", _ID, 1, 256, {"npc": "champion"}, steps=500),
    Benchmark("limit: Champion's network alone, 256 games", _ID, workload=_scoring),
    _plan(f"{_ID}, fair forks, 256 copies", _ID, 5, planning="fork"),
    _plan(f"{_ID}, revealed forks, 256 copies", _ID, 25, planning="reveal"),
    _plan(f"{_ID}, playouts of Expander, 256 games", _ID, 1.3, planning="playout", against=_BATCH),
    Benchmark(f"{_ID}, training by self-play, one core", _ID, 0.35, learner={"self_play": True}),
    Benchmark(f"{_ID}, training the model candidates", _ID, 0.35, learner={"self_play": True, "model": "candidates"}),
    Benchmark(f"{_ID} against Expander, as text", _ID, 0.05, params=_NPC, player="hunter", steps=2000, text=True),
]
BENCHMARKS += [
    _row(f"{_SITE}, {name}", _SITE, target, make=make, steps=steps)
    for name, target, make, steps in (
        ("both seats, 20x20", 0.45, partial(site_env, sides=20), None),
        ("both seats, 20x20, 256 games", 14, partial(site_self_play_env, 256, sides=20), 600),
        ("eight seats, 30x30, 64 games", 1.6, partial(site_self_play_env, 64, sides=30, num_players=8), 600),
    )
]
CONTROLS = [(env_id, "gym_generals.view.controls:ArmyControls") for env_id in _IDS]
STORIES = [(env_id, "gym_generals.view.story:GeneralsStory") for env_id in _IDS]
WORDS = [(name, "gym_generals.view.words:GeneralsWords") for name in _NAMES]
_ENCODER = "gym_generals.bots.encoder:CandidateEncoder"
CANDIDATES = [(name, _ENCODER) for name in _NAMES]
_SITE_FILES = ".gior", ".gioreplay"
READERS = [(suffix, "gym_generals.generals_io.replays:read") for suffix in _SITE_FILES]
SHARED_PARAMS = [(suffix, "gym_generals.generals_io.replays:shared_params") for suffix in _SITE_FILES]


def _board(game: "GeneralsGame") -> Board:
    return Board(None, (game.planes, *game.shape), moves=8, by_cell=True, compass=True)


def _progress(game: "GeneralsGame", states: "State") -> Array:
    return game.progress(states)


def _progress_with_cities(game: "GeneralsGame", states: "State") -> Array:
    """A city counts for more army than it costs. Otherwise a learner gives them up before it has seen them pay."""
    cities = np.count_nonzero(states.known & (OWN | CITY) == OWN | CITY, 2)
    worth = np.log1p(_CITY_WORTH * cities / (states.players["army"] + 10))
    lead = 2 * (worth - worth.mean(1, keepdims=True))
    return game.progress(states) + lead * ~(states.players["out"] | states.clock["terminated"][:, None])


def _duel_on_the_site(**params: Any) -> Any:
    env = site_env(**params)
    if len(env.possible_agents) > 2:
        raise ValueError("this is for two players: to score an agent among more, use eval with --set opponents=...")
    return env


_CANDIDATES: dict[str, Any] = {"steps": 400_000, "n_envs": 128, "n_steps": 16, "batch_size": 512, "n_epochs": 1}
_CANDIDATES |= {"learning_rate": 0.012, "final_rate": 0, "ent_coef": 0.04, "final_entropy": 0.03}
_CANDIDATES |= {"width": 24, "gae_lambda": 0.9, "bootstrap": False, "free_losses": 0.25}
_CANDIDATES |= {"shaping": 0.5, "shaping_until": 1.5, "pool_share": 0.125, "pool_every": 40}
_TACTICS = _CANDIDATES | {"width": 64, "learning_rate": 0.005}
_DENSE = {"steps": 400_000, "n_steps": 16, "batch_size": 128, "n_epochs": 1, "learning_rate": 5e-3, "width": 16}
_DENSE |= {"gamma": 0.98, "gae_lambda": 0.8, "ent_coef": 0.005, "shaping": 4}
TRAINING = [
    offer
    for env_id, self_play in zip(_IDS, (self_play_env, site_self_play_env, competition_self_play_env), strict=True)
    for offer in (
        Training(
            env_id,
            _TACTICS,
            progress=_progress_with_cities,
            name="tactics",
            encoder="gym_generals.bots.encoder:TacticsEncoder",
            self_play=self_play,
            eval_opponents=("hunter",),
            also_plays=_NAMES,
        ),
        Training(env_id, _CANDIDATES, progress=_progress, name="candidates", encoder=_ENCODER, also_plays=_NAMES),
        Training(env_id, _DENSE, board=_board, progress=_progress),
    )
]

_OUTSIDE, _EXPORT = "gym_generals.competition.outside:OutsideBot", "gym_generals.competition.export:export"
CONTESTS = [
    Contest(_ID, parallel_env),
    Contest(_SITE, _duel_on_the_site, outside=_OUTSIDE),
    Contest(_COMPETITION, competition_env, outside=_OUTSIDE, export=_EXPORT),
]

_DUEL = {"opponents": "hunter", "tie_break": "random"}
_FOUR_MAPS = {"opponents": "expander", "tie_break": "random", "max_steps": 100, "num_maps": 4}
_OTHERS = {"first_map": 4, "num_maps": 0}
SUITE = [
    SuiteTask("duel", "fog, and an opponent who attacks", _ID, _DUEL, 2**19, "raider", -0.99, 0.15),
    SuiteTask("duel-maps", "unseen maps", _ID, _FOUR_MAPS, 2**18, "hunter", -0.015, 0.69, held_out=_OTHERS),
]
