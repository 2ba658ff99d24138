"""The API classes."""

from gym_generals.competition.game import Competition, CompetitionEverySeat
from gym_generals.core.envs import METADATA, ManyGames, OneGame
from playfield.envs import GameEnv, GameParallelEnv


class CompetitionEnv(OneGame, GameEnv):
    game_class = Competition


class CompetitionVectorEnv(ManyGames):
    game_class = Competition


class CompetitionParallelEnv(OneGame, GameParallelEnv):
    game_class = CompetitionEverySeat
    metadata = METADATA | {"name": "GeneralsCompetition-v0"}


class CompetitionSelfPlayEnv(ManyGames):
    game_class = CompetitionEverySeat
