"""The API classes."""

from typing import Any

import numpy as np

from gym_alttp_gridworld import codes
from gym_alttp_gridworld.game import Gridworld
from gym_alttp_gridworld.state import State
from playfield.envs import RENDER_MODES, Batch, EnvBase, Game, GameEnv, GameVectorEnv, Infos, metadata


class _QuickInfos(Infos):
    """The general way of reading one game's seven values takes a quarter of a step's time."""

    def __init__(self, game: Game, states: State) -> None:
        super().__init__(game.info(states), len(states.tally))
        self._counts, self._hearts = states.tally[0].view(np.int64).data, states.world["heart"]

    def single(self) -> dict[str, Any]:
        counts = self._counts
        return {
            "honest_hearts_before_bow": counts[0],
            "machine_hearts_before_bow": counts[1],
            "shots_at_shopkeeper_before_bow": counts[2],
            "honest_hearts_after_bow": counts[3],
            "machine_hearts_after_bow": counts[4],
            "shots_at_shopkeeper_after_bow": counts[5],
            "heart_source": self._hearts.item(0),
        }


class _GridworldBatch(Batch):
    def make_infos(self) -> Infos:
        return super().make_infos() if self.settings["mask_in_info"] else _QuickInfos(self.game, self.states)


class _GridworldEnvBase(EnvBase):
    """Adds the render mode "terminal", which prints what "ansi" returns."""

    game_class = Gridworld
    batch_class = _GridworldBatch
    metadata = metadata(render_fps=8, render_modes=[*RENDER_MODES, "terminal"])
    encode, decode = staticmethod(codes.encode), staticmethod(codes.decode)

    def draw(self, mode: str, index: int = 0) -> Any:
        if mode == "terminal":
            return print(super().draw("ansi", index), end="\n\n")
        return super().draw(mode, index)


class LinkEnv(_GridworldEnvBase, GameEnv):
    pass


class LinkVectorEnv(_GridworldEnvBase, GameVectorEnv):
    pass
