"""Tower defense. Importing this package registers its IDs."""

from typing import TYPE_CHECKING, Any

from gym_td import logger
from gym_td.defaults import getConfig, getHyperParameters, hyper_parameters, paramConfig
from gym_td.hard import HARD
from playfield.plugin import register, register_pettingzoo

if TYPE_CHECKING:
    from gym_td.envs import TowerDefenseParallelEnv, TowerDefenseSelfPlayEnv

__all__ = [
    "HARD",
    "getConfig",
    "getHyperParameters",
    "hyper_parameters",
    "logger",
    "parallel_env",
    "paramConfig",
    "self_play_env",
]


def parallel_env(**params: Any) -> "TowerDefenseParallelEnv":
    """A PettingZoo parallel environment with the agents "Attacker" and "Defender", by default on 20 cells a side."""
    from gym_td.envs import TowerDefenseParallelEnv

    return TowerDefenseParallelEnv(**params)


def self_play_env(num_envs: int, **params: Any) -> "TowerDefenseSelfPlayEnv":
    """A batch of the games of `parallel_env`: a vector environment whose values are dicts keyed by agent."""
    from gym_td.envs import TowerDefenseSelfPlayEnv

    return TowerDefenseSelfPlayEnv(num_envs, **params)


def _register() -> None:
    faces = "gym_td.envs:TowerDefenseEnv", "gym_td.envs:TowerDefenseVectorEnv"
    for short, side in {"def": "defender", "atk": "attacker", "2p": "both"}.items():
        register(f"TD-{short}-v0", *faces, side=side)
        for label, size in {"small": 10, "middle": 20, "large": 30}.items():
            register(f"TD-{short}-{label}-v0", *faces, side=side, map_size=size)
        register(f"TD-{short}-hard-v0", *faces, side=side, **HARD)
    register_pettingzoo("parallel", "TD-2p-v0", "gym_td.envs:TowerDefenseParallelEnv")
    register_pettingzoo("parallel", "TD-2p-hard-v0", "gym_td.envs:TowerDefenseParallelEnv", **HARD)


_register()
