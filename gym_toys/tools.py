"""What the toys offer to the `playfield` command."""

from playfield.plugin import Benchmark, Demo, Scaling, SuiteTask, Training

_DISK, _DISTRIBUTION = "DiskRaising-v0", "DistributionLearning-v0"

DEMOS = [
    Demo("--disk", "DiskRaising, played by its reference policy", _DISK, agent="reference"),
    Demo("--distribution", "DistributionLearning, played by its reference policy", _DISTRIBUTION, agent="reference"),
]
CONTROLS = [
    (_DISK, "gym_toys.disk.controls:DiskControls"),
    (_DISTRIBUTION, "gym_toys.distribution.controls:ClassControls"),
]
SCALING = [Scaling(_DISK, 131_072), Scaling(_DISTRIBUTION, 8192, boards=({"nclass": 100}, {"nclass": 1000}))]
BENCHMARKS = [
    Benchmark(_DISK, _DISK, 3, player="reference"),
    Benchmark(f"{_DISK}, 4,096 games", _DISK, 450, 4096, player="reference", steps=200),
    Benchmark("limit: vector CartPole-v1, 4,096 games", "CartPole-v1", num_envs=4096),
    Benchmark(_DISTRIBUTION, _DISTRIBUTION, 2.4, player="reference"),
    Benchmark(f"{_DISTRIBUTION}, 1,024 games", _DISTRIBUTION, 65, 1024, player="reference", steps=200),
]

_LEARNER = {"steps": 600_000, "n_envs": 128, "batch_size": 512, "learning_rate": 3e-3}
TRAINING = [
    # With little entropy the learner settles for holding the disk level until time runs out.
    Training(_DISK, _LEARNER | {"gamma": 0.995, "ent_coef": 0.1}),
    Training(
        _DISTRIBUTION, _LEARNER | {"steps": 250_000, "gamma": 0.8, "gae_lambda": 0.7, "ent_coef": 0, "greedy": True}
    ),
]

STORIES = [(_DISK, "gym_toys.story:DiskStory"), (_DISTRIBUTION, "gym_toys.story:DistributionStory")]
WORDS = [("DiskRaising", "gym_toys.words:DiskWords"), ("DistributionLearning", "gym_toys.words:DistributionWords")]

SUITE = [SuiteTask("disk", "control, with one reward at the end", _DISK, {}, 2**15, "reference", 0.425, 0.902, 100)]
