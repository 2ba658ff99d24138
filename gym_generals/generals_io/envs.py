"""The API classes."""

from gym_generals.core.envs import METADATA, ManyGames, OneGame
from gym_generals.generals_io.game import GeneralsIO, GeneralsIOEverySeat
from playfield.envs import GameEnv, GameParallelEnv


class GeneralsIOEnv(OneGame, GameEnv):
    game_class = GeneralsIO


class GeneralsIOVectorEnv(ManyGames):
    game_class = GeneralsIO


class GeneralsIOParallelEnv(OneGame, GameParallelEnv):
    game_class = GeneralsIOEverySeat
    metadata = METADATA | {"name": "GeneralsIO-v0"}


class GeneralsIOSelfPlayEnv(ManyGames):
    game_class = GeneralsIOEverySeat
