"""What generals offers to the `playfield` command."""

from functools import partial
from typing import Any

from gym_generals import parallel_env, self_play_env
from playfield.offers import Benchmark, Board, Contest, Training

_ID, _NPC = "gym-generals-v0", {"npc": "expander"}

BENCHMARKS = [
    Benchmark(f"{_ID} against Expander", _ID, 0.5, params=_NPC),
    Benchmark(f"{_ID} against Expander, 256 games", _ID, 15, 256, _NPC),
    Benchmark(f"{_ID}, both seats, 256 games", _ID, 15, 256, make=partial(self_play_env, 256)),
]
CONTROLS = [("gym-generals-v0", "gym_generals.controls:ArmyControls")]


def _board(game: Any) -> Board:
    from gym_generals.observe import PLANES

    return Board(None, (len(PLANES), game.shape[0], game.shape[1]), moves=8, by_cell=True)


def _lead_in_land(states: Any) -> Any:
    """As a share of the board. Wins alone are too rare to start learning from."""
    land = states.players["land"]
    return (land[:, 0] - land[:, 1]) / states.exits.shape[1]


_LEARNER = {"steps": 400_000, "width": 16, "n_epochs": 1, "learning_rate": 3e-3, "shaping": 2}
TRAINING = [Training(_ID, _LEARNER, board=_board, progress=_lead_in_land)]

CONTESTS = [Contest(_ID, parallel_env, lambda game, agent, move: game.action_of(move), {"tie_break": "random"})]
