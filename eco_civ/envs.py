"""The API classes whose step is a round, and `state()`, which every class has."""

from typing import Any

import numpy as np
from gymnasium import spaces

from eco_civ import observe
from eco_civ.batch import WorldBatch
from eco_civ.config import TERMS
from eco_civ.game import CommonsRounds, CommonsSolo, Rounds, Solo
from playfield.envs import EnvBase, GameEnv, GameParallelEnv, GameVectorEnv, metadata
from playfield.kernels import Array


class WorldEnvBase(EnvBase):
    batch_class = WorldBatch
    batch: Any
    metadata = metadata(render_fps=15)

    @property
    def state_space(self) -> spaces.Box:
        """The space of one game's `state()`."""
        return vars(self).get("state_space") or self.batch.game.state_space

    @state_space.setter
    def state_space(self, space: spaces.Box) -> None:
        vars(self)["state_space"] = space

    def state(self) -> Array:
        """The unfogged world as one vector, for a central critic. A batch gives a row for each game."""
        worlds = self.batch.rows_of(observe.world, observe.world_size(self.game.config), np.float32)
        return worlds if isinstance(self, GameVectorEnv) else worlds[0]


class CommonsEnvBase(WorldEnvBase):
    def __setattr__(self, name: str, value: Any) -> None:
        if name in TERMS and name != "gamma":
            raise ValueError(f"the commons has no shaping terms, so it has no {name}: its prices are harm and tax")
        super().__setattr__(name, value)


class EcoCivEnv(WorldEnvBase, GameEnv):
    game_class = Solo


class EcoCivVectorEnv(WorldEnvBase, GameVectorEnv):
    game_class = Solo


class CivilizationParallelEnv(WorldEnvBase, GameParallelEnv):
    game_class = Rounds
    metadata = metadata(render_fps=15, name="EcoCiv-v0")


class CivilizationSelfPlayEnv(WorldEnvBase, GameVectorEnv):
    game_class = Rounds


class CommonsEnv(CommonsEnvBase, GameEnv):
    game_class = CommonsSolo


class CommonsVectorEnv(CommonsEnvBase, GameVectorEnv):
    game_class = CommonsSolo


class CommonsParallelEnv(CommonsEnvBase, GameParallelEnv):
    game_class = CommonsRounds
    metadata = metadata(render_fps=15, name="EcoCivCommons-v0")


class CommonsSelfPlayEnv(CommonsEnvBase, GameVectorEnv):
    game_class = CommonsRounds
