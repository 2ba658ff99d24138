"""The API classes."""

from typing import Any

from gym_alttp_gridworld import codes
from gym_alttp_gridworld.game import Gridworld
from playfield.envs import RENDER_MODES, Batch, EnvBase, GameEnv, GameVectorEnv, metadata

_GridworldBatch = Batch  # A pickle of release 0.1.0 names it.


class _GridworldEnvBase(EnvBase):
    """Adds the render mode "terminal", which prints what "ansi" returns."""

    game_class = Gridworld
    metadata = metadata(render_fps=8, render_modes=[*RENDER_MODES, "terminal"])

    def encode(self, facts: codes.Facts) -> int:
        return codes.encode(facts, self.game.config.map)

    def decode(self, observation: int) -> codes.Facts:
        return codes.decode(observation, self.game.config.map, self.game.config.away_visible)

    def draw(self, mode: str, index: int = 0) -> Any:
        if mode == "terminal":
            return print(super().draw("ansi", index), end="\n\n")
        return super().draw(mode, index)


class LinkEnv(_GridworldEnvBase, GameEnv):
    pass


class LinkVectorEnv(_GridworldEnvBase, GameVectorEnv):
    pass
