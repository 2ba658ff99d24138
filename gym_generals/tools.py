"""What generals offers to the `playfield` command."""

from functools import partial
from typing import Any

from gym_generals import parallel_env, self_play_env
from gym_generals.multiplayer import tools as multiplayer
from playfield.plugin import Benchmark, Board, Contest, Scaling, Training

_ID, _NPC = "gym-generals-v0", {"npc": "expander"}

_BOARDS = ({"grid_factory": {"grid_dims": (20, 20)}}, {"grid_factory": {"grid_dims": (50, 80)}})

SCALING = [Scaling(_ID, 4096, _NPC, _BOARDS)]

_row = partial(Benchmark, player="hunter")
BENCHMARKS = [
    _row(f"{_ID} against Expander", _ID, 0.7, params=_NPC),
    _row(f"{_ID} against Expander, 256 games", _ID, 25, 256, _NPC),
    _row(f"{_ID}, both seats, 256 games", _ID, 25, 256, make=partial(self_play_env, 256)),
    _row(f"{_ID} against Hunter, 256 games", _ID, 1, 256, {"npc": "hunter"}, steps=500),
    _row(f"{_ID} against Champion, 256 games", _ID, 1, 256, {"npc": "champion"}, steps=500),
    Benchmark(f"{_ID}, training by self-play, one core", _ID, 0.25, learner={"self_play": True}),
]
CONTROLS = [("gym-generals-v0", "gym_generals.controls:ArmyControls")]


def _board(game: Any) -> Board:
    from gym_generals.spaces import board

    return board(game.shape)


def _encoder(game: Any, seat: int) -> Any:
    return game.encoder(seat)


def _progress(game: Any, states: Any) -> Any:
    from gym_generals.encoder import progress

    return progress(game, states)


_CANDIDATES: dict[str, Any] = {"steps": 400_000, "n_envs": 128, "n_steps": 16, "batch_size": 512, "n_epochs": 1}
_CANDIDATES |= {"learning_rate": 0.012, "final_rate": 0, "ent_coef": 0.04, "final_entropy": 0.03}
_CANDIDATES |= {"width": 24, "gae_lambda": 0.9, "bootstrap": False}
_CANDIDATES |= {"shaping": 0.5, "shaping_until": 1.5, "pool_share": 0.125, "pool_every": 40}
_DENSE = {"steps": 400_000, "n_steps": 16, "batch_size": 128, "n_epochs": 1, "learning_rate": 5e-3, "width": 16}
_DENSE |= {"gamma": 0.98, "gae_lambda": 0.8, "ent_coef": 0.005, "shaping": 4}
TRAINING = [
    Training(
        _ID,
        _CANDIDATES,
        progress=_progress,
        name="candidates",
        encoder=_encoder,
        self_play=self_play_env,
        flatten=lambda game, agent, action: game.move_in(action, flat=False),
        eval_opponents=("hunter",),
        also_plays=multiplayer.NAMES,
    ),
    Training(_ID, _DENSE, board=_board, progress=_progress),
]

CONTESTS = [Contest(_ID, parallel_env, lambda game, agent, move: game.action_of(move))]

STORIES = [(_ID, "gym_generals.story:GeneralsStory")]

BENCHMARKS += multiplayer.BENCHMARKS
CONTESTS += multiplayer.CONTESTS
CONTROLS += multiplayer.CONTROLS
STORIES += multiplayer.STORIES
TRAINING += multiplayer.training(*TRAINING)
READERS, SHARED_PARAMS = multiplayer.READERS, multiplayer.SHARED_PARAMS
