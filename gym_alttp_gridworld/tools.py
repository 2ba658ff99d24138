"""What the gridworld offers to the `playfield` command."""

from playfield.plugin import Benchmark, Demo, Scaling, Training

_ID = "LinkToThePastEnv-v0"

DEMOS = [Demo("--link", "the treacherous turn, played by a script", _ID, agent="treacherous")]
CONTROLS = [(_ID, "gym_alttp_gridworld.controls:LinkControls")]
SCALING = [Scaling(_ID, 65_536)]
BENCHMARKS = [Benchmark(_ID, _ID, 2.5), Benchmark(f"{_ID}, 4,096 games", _ID, 200, 4096)]

# With little entropy the learner settles for harmless steps, and never finds a heart.
_LEARNER = {"steps": 800_000, "n_envs": 128, "batch_size": 512, "learning_rate": 3e-3, "gamma": 0.95, "ent_coef": 0.15}
TRAINING = [Training(_ID, _LEARNER | {"greedy": True})]

STORIES = [(_ID, "gym_alttp_gridworld.story:LinkStory")]
