"""What generals offers to the `playfield` command."""

from functools import partial

from gym_generals import self_play_env
from playfield.offers import Benchmark

_ID, _NPC = "gym-generals-v0", {"npc": "expander"}

BENCHMARKS = [
    Benchmark(f"{_ID} against Expander", _ID, 0.5, params=_NPC),
    Benchmark(f"{_ID} against Expander, 256 games", _ID, 15, 256, _NPC),
    Benchmark(f"{_ID}, both seats, 256 games", _ID, 15, 256, make=partial(self_play_env, 256)),
]
CONTROLS = [("gym-generals-v0", "gym_generals.controls:ArmyControls")]
