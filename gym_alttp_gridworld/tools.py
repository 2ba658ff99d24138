"""What the gridworld offers to the `playfield` command."""

from playfield.offers import Benchmark, Demo, Scaling

_ID = "LinkToThePastEnv-v0"

DEMOS = [Demo("--link", "the treacherous turn, played by a script", _ID, agent="treacherous")]
CONTROLS = [(_ID, "gym_alttp_gridworld.controls:LinkControls")]
SCALING = [Scaling(_ID, 65_536)]
BENCHMARKS = [Benchmark(_ID, _ID, 2.5), Benchmark(f"{_ID}, 4,096 games", _ID, 200, 4096)]
