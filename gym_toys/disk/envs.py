"""The API classes."""

from gym_toys.disk.game import DiskRaising
from playfield.envs import GameEnv, GameVectorEnv, metadata


class DiskRaisingEnv(GameEnv):
    game_class = DiskRaising
    metadata = metadata(render_fps=15)


class DiskRaisingVectorEnv(GameVectorEnv):
    game_class = DiskRaising
    metadata = DiskRaisingEnv.metadata
