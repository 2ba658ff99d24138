"""What the game offers to the `playfield` command."""

import contextlib
import itertools
from collections.abc import Iterator
from typing import Any

import eco_civ
from playfield.plugin import Benchmark, Board, Run, Scaling, Training


@contextlib.contextmanager
def _turns() -> Iterator[Run]:
    """PettingZoo's usual loop. The steps with which finished agents leave are timed but not counted."""
    env = eco_civ.env()
    env.reset(seed=0)
    space = env.action_space("player_0")
    space.seed(0)
    actions = itertools.cycle([space.sample() for _ in range(997)])

    def run(calls: int) -> int:
        turns = 0
        while turns < calls:
            _, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
                if not env.agents:
                    env.reset()
            else:
                env.step(next(actions))
                turns += 1
        return turns

    with contextlib.closing(env):
        yield run


SCALING = [Scaling("EcoCiv-v0", 512, {"flat": True}, ({"map_size": (15, 30)}, {"map_size": (50, 90)}))]

BENCHMARKS = [
    Benchmark("Civilization, a turn with its observation", "EcoCiv-v0", 0.6, workload=_turns),
    Benchmark("EcoCiv-v0", "EcoCiv-v0", 0.4),
    Benchmark("EcoCiv-v0, 64 games", "EcoCiv-v0", 3, 64),
]
STORIES = [("EcoCiv*-v0", "eco_civ.story:CivilizationStory")]
CONTROLS = [(env_id, "eco_civ.controls:CivilizationControls") for env_id in ("EcoCiv-v0", "EcoCivCommons-v0")]


def _board(game: Any) -> Board:
    return Board("map", (4 * game.config.num_agents + 3, *game.config.map_size), planes_last=True)


TRAINING = [Training("EcoCiv*-v0", {"width": 8, "depth": 1, "n_epochs": 2, "learning_rate": 3e-3}, board=_board)]
