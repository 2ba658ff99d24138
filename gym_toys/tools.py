"""What the toys offer to the `playfield` command."""

from playfield.offers import Benchmark, Demo, Scaling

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
    Benchmark(_DISK, _DISK, 2.5),
    Benchmark(f"{_DISK}, 4,096 games", _DISK, 200, 4096),
    Benchmark(_DISTRIBUTION, _DISTRIBUTION, 1),
    Benchmark(f"{_DISTRIBUTION}, 1,024 games", _DISTRIBUTION, 25, 1024),
]
