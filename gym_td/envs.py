"""The API classes, and the functions that set their defaults."""

from gym_td.defaults import getConfig, getHyperParameters, hyper_parameters, paramConfig
from gym_td.game import TowerDefense, TwoSeats
from playfield.envs import GameEnv, GameParallelEnv, GameVectorEnv, metadata

__all__ = [
    "TowerDefenseEnv",
    "TowerDefenseParallelEnv",
    "TowerDefenseSelfPlayEnv",
    "TowerDefenseVectorEnv",
    "getConfig",
    "getHyperParameters",
    "hyper_parameters",
    "paramConfig",
]


class TowerDefenseEnv(GameEnv):
    game_class = TowerDefense
    metadata = metadata(render_fps=30)


class TowerDefenseVectorEnv(GameVectorEnv):
    game_class = TowerDefense
    metadata = TowerDefenseEnv.metadata


class TowerDefenseParallelEnv(GameParallelEnv):
    game_class = TwoSeats
    mask_in_info_by_default = False  # TorchRL's wrapper fails on the attacker's mask.
    metadata = metadata(render_fps=30, name="TD-2p-v0")


class TowerDefenseSelfPlayEnv(GameVectorEnv):
    game_class = TwoSeats
    metadata = TowerDefenseEnv.metadata
