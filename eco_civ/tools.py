"""What the game offers to the `playfield` command."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import eco_civ
from eco_civ import offers
from playfield.plugin import Benchmark, Scaling, SuiteTask

SCALING = [
    Scaling("EcoCiv-v0", 512, {"flat": True}, ({"map_size": (15, 30)}, {"map_size": (50, 90)}), player="pragmatist")
]

BENCHMARKS = [
    Benchmark("Civilization, a turn with its observation", "EcoCiv-v0", 0.7, make=eco_civ.env, player="pragmatist"),
    Benchmark("EcoCiv-v0", "EcoCiv-v0", 0.75, player="pragmatist"),
    Benchmark("EcoCiv-v0, 64 games", "EcoCiv-v0", 5, 64, player="pragmatist"),
]
STORIES = [("EcoCiv*-v0", "eco_civ.story:CivilizationStory")]
_NAMES = ("Eco civilization", "Eco commons")
WORDS = [(name, "eco_civ.words:CivilizationWords") for name in _NAMES]
CANDIDATES = [(name, "eco_civ.encoders:OptionEncoder") for name in _NAMES]
CONTROLS = [(env_id, "eco_civ.controls:CivilizationControls") for env_id in ("EcoCiv-v0", "EcoCivCommons-v0")]
TRAINING = [offer for env_id in offers.SELF_PLAY for offer in offers.models(env_id)]
_RIVALS = {"opponents": "pragmatist", "max_steps": 200}
SUITE = [
    SuiteTask(
        "civilization", "investing among other agents", "EcoCiv-v0", _RIVALS, 2**18, "pragmatist", 5839, 31203, 100
    )
]


def _mappo_checkpoint(path: Path) -> Any:
    if find_spec("torch") is None:
        raise ValueError(f'{path} needs PyTorch: in the checkout, run pip install "./eco_civ[train]"')
    from eco_civ.mappo.earlier import read

    return read(path)


CHECKPOINT_READERS = [("checkpoint.pt", _mappo_checkpoint)]
