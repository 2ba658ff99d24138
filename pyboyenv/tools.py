"""What the Game Boy offers to the `playfield` command."""

import contextlib
import io
from collections.abc import Iterator
from typing import Any

from playfield.plugin import Benchmark, Board, Run, Scaling, SuiteTask, Training
from pyboyenv import STAR_CATCH

# The game's own three rules, and seventeen of every type, most of them on values that change all the time.
_RULES = [
    {"address": 0xC000, "type": "increase", "value": 0.2, "size": 2, "bcd": True, "scaled": True},
    (0xC002, "decrease", -1),
    (0xC003, "equals 1", "Done"),
    {"address": 0xC000, "type": "increase", "value": 1, "size": 2, "bcd": True, "new_max": True},
    {"address": 0xC000, "type": "bigger 99", "value": 5, "size": 2, "bcd": True, "once": True},
    {"address": 0xC008, "type": "equals 0x80", "value": -0.01, "mask": 0x80},
    {"address": 0xC006, "type": "equals 3600", "value": 1, "size": 2},
    (0xC002, "smaller 2", -0.01),
    (0xC004, "increase", 0.01),
    (0xC004, "decrease", -0.01),
    (0xC004, "in 0,136", -0.01),
    (0xC005, "increase", 1),
    *((address, "equals 2", 0.01) for address in range(0xC010, 0xC01C, 3)),
    *((address, "bigger 120", 0.01) for address in range(0xC012, 0xC01C, 3)),
]


@contextlib.contextmanager
def _bare_pyboy() -> Iterator[Run]:
    """Nothing but frames. A game over is cheaper to emulate than a game, so it presses Start for another."""
    from pyboyenv.pyboy_internals import PyBoy

    pyboy = PyBoy(io.BytesIO(STAR_CATCH.read_bytes()), window="null", log_level=5)
    pyboy.button_press("start")

    def run(calls: int) -> int:
        for _ in range(calls):
            pyboy.tick(1, True, False)
        return calls

    yield run
    pyboy.stop(save=False)


CONTROLS = [(env_id, "pyboyenv.controls:Joypad") for env_id in ("Pyboy-v0", "PyBoy-v0")]

STORIES = [("Py[Bb]oy-v0", "pyboyenv.story:GameBoyStory")]

SCALING = [Scaling("Pyboy-v0", 16, long_run=200_000, snapshot_limit=50)]

_BARE, _SINGLE = "PyBoy, bare tick", "Pyboy-v0, 20 rules"
_SKIPPING, _SKIP_8 = f"{_SINGLE}, frame_skip=8", {"rules": _RULES, "frame_skip": 8}
BENCHMARKS = [
    Benchmark(_BARE, "Pyboy-v0", workload=_bare_pyboy),
    Benchmark(_SINGLE, "Pyboy-v0", 0.9, params={"rules": _RULES}, against=_BARE, player="catcher", steps=2000),
    Benchmark(_SKIPPING, "Pyboy-v0", params=_SKIP_8, player="catcher", steps=250),
    Benchmark(f"{_SKIPPING}, 8 games", "Pyboy-v0", 1.8, 8, _SKIP_8, against=_SKIPPING, player="catcher", steps=250),
]


def _screen(game: Any) -> Board | None:
    from pyboyenv.observe import frame_shape

    config = game.config
    if config.observation not in ("rgb", "gray"):
        return None
    rows, columns, planes = frame_shape(config)
    key = "screen" if config.observed_values else None
    return Board(key, (planes * config.frame_stack, rows, columns), planes_last=True, screen=True)


def _pays(game: Any) -> None:
    from pyboyenv.rules import DONE

    if all(rule.value == DONE for rule in game.config.rules) and not game.config.reward_fn:
        raise ValueError("this game has no reward rule, so there is nothing to learn: add --set rules=FILE")


# The machine starts the same every time, so only the wait at the start makes one seed's game unlike another's.
_PARAMS = {"observation": "gray", "actions": "buttons", "frame_skip": 8, "noop_max": 30, "max_steps": 500}
_DENSE = {"steps": 200_000, "learning_rate": 2e-3, "n_envs": 16, "gamma": 0.9, "gae_lambda": 0.8}
_PAIRS = _DENSE | {
    "steps": 100_000,
    "learning_rate": 3e-3,
    "gamma": 0.93,
    "batch_size": 128,
    "n_epochs": 3,
    "width": 32,
}
_ENCODER = "pyboyenv.encoder:SpriteEncoder"
_NETWORK = "pyboyenv.network:SpritePairs"
TRAINING = [
    Training("Py[Bb]oy-v0", _PAIRS, _PARAMS, check=_pays, name="sprites", encoder=_ENCODER, network=_NETWORK),
    Training("Py[Bb]oy-v0", _DENSE, _PARAMS, board=_screen, check=_pays),
]

_DICE = _PARAMS | {"dice": [0xC020, 0xC021]}  # Each seed then has a game of its own.
SUITE = [SuiteTask("star-catch", "pixels", "Pyboy-v0", _DICE, 2**16, "catcher", 7.53, 92.37, 30)]
