"""What the game offers to the `playfield` command."""

import contextlib
import itertools
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import eco_civ
from eco_civ import offers
from playfield.plugin import Benchmark, Run, Scaling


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
TRAINING = [offer for env_id in offers.SELF_PLAY for offer in offers.models(env_id).values()]


def _mappo_checkpoint(path: Path) -> Any:
    if find_spec("torch") is None:
        raise ValueError(f'{path} needs PyTorch: in the checkout, run pip install "./eco_civ[train]"')
    from eco_civ.mappo.checkpoint import as_player

    return as_player(path)


CHECKPOINT_READERS = [("checkpoint.pt", _mappo_checkpoint)]
