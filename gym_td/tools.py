"""What tower defense offers to the `playfield` command."""

from playfield.offers import Benchmark, Demo, Scaling
from playfield.registry import IDS

_RICH = {
    "attacker_action_interval": 16,
    "base_LP": 100,
    "max_cost": 200,
    "attacker_init_cost": 200,
    "attacker_cost_init_rate": 4,
    "attacker_cost_final_rate": 7,
    "defender_init_cost": 200,
    "defender_cost_rate": 3,
}

DEMOS = [
    Demo(None, "a game with every enemy and tower type", "TD-def-middle-v0", _RICH, agent="level1"),
    Demo("-d", "tower defense with a random defender", "TD-def-middle-v0"),
    Demo("-a", "tower defense with a random attacker", "TD-atk-middle-v0"),
    Demo("-m", "tower defense with both sides at random", "TD-2p-middle-v0"),
]

CONTROLS = [(env_id, "gym_td.controls:TowerControls") for env_id, package in IDS.items() if package == "gym_td"]

SCALING = [Scaling("TD-def-v0", 512, {"map_size": 20, "flat": True}, ({"map_size": 19}, {"map_size": 60}))]

BENCHMARKS = [
    row
    for env_id, target in (("TD-def-middle-v0", 0.8), ("TD-atk-middle-v0", 0.7))
    for row in (
        Benchmark(env_id, env_id, target),
        Benchmark(f"{env_id}, 64 games", env_id, 2.5, 64),
        Benchmark(f"{env_id}, flat with masks", env_id, 0.8, params={"flat": True}, masks=True),
        Benchmark(f"{env_id}, flat with masks, 256 games", env_id, 6, 256, {"flat": True}, masks=True),
    )
]
