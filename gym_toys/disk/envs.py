"""The API classes."""

from gym_toys.disk.game import DiskRaising
from playfield.face import metadata
from playfield.single import GameEnv
from playfield.vector import GameVectorEnv


class DiskRaisingEnv(GameEnv):
    game_class = DiskRaising
    metadata = metadata(render_fps=15)


class DiskRaisingVectorEnv(GameVectorEnv):
    game_class = DiskRaising
    metadata = DiskRaisingEnv.metadata
