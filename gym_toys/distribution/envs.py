"""The API classes."""

from gym_toys.distribution.game import DistributionLearning
from playfield.envs import GameEnv, GameVectorEnv, metadata


class DistributionLearningEnv(GameEnv):
    game_class = DistributionLearning
    metadata = metadata(render_fps=15)


class DistributionLearningVectorEnv(GameVectorEnv):
    game_class = DistributionLearning
    metadata = DistributionLearningEnv.metadata
