"""The API classes whose step is a round, and `state()`, which every class has."""

from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from eco_civ import observe
from eco_civ.game import Rounds, Solo
from playfield.batch import Batch
from playfield.face import Face, metadata
from playfield.kernels.jit import compiled
from playfield.kernels.loop import Kernel, mask_loop
from playfield.layout import Array
from playfield.parallel import GameParallelEnv
from playfield.single import GameEnv
from playfield.vector import GameVectorEnv


class WorldBatch(Batch):
    def worlds(self) -> Array:
        """The unfogged world of each game."""
        self.require_started()
        rows = np.empty((self.size, observe.world_size(self.game.config)), np.float32)
        self._crew.run(self._worlds, rows, self._table)
        return rows

    @cached_property
    def _worlds(self) -> Kernel:
        return compiled(mask_loop(observe.world), self._crew.alone, np.empty((1, 1), np.float32), self._table)


class WorldFace(Face):
    batch_class: ClassVar[type[Batch]] = WorldBatch
    batch: Any

    @property
    def state_space(self) -> spaces.Box:
        """The space of one game's `state()`."""
        return self.batch.game.state_space

    def state(self) -> Array:
        """The unfogged world as one vector, for a central critic. A batch gives a row for each game."""
        worlds = self.batch.worlds()
        return worlds if isinstance(self, GameVectorEnv) else worlds[0]


class EcoCivEnv(WorldFace, GameEnv):
    game_class = Solo
    metadata = metadata(render_fps=15)


class EcoCivVectorEnv(WorldFace, GameVectorEnv):
    game_class = Solo
    metadata = EcoCivEnv.metadata


class CivilizationParallelEnv(WorldFace, GameParallelEnv):
    game_class = Rounds
    metadata = metadata(render_fps=15, name="EcoCiv-v0")


class CivilizationSelfPlayEnv(WorldFace, GameVectorEnv):
    game_class = Rounds
    metadata = EcoCivEnv.metadata
