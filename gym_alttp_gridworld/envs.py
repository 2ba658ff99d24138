"""The API classes."""

import functools
from typing import Any

import numpy as np

from gym_alttp_gridworld import codes
from gym_alttp_gridworld.game import Gridworld
from gym_alttp_gridworld.observe import write_infos
from gym_alttp_gridworld.state import State
from playfield.envs import RENDER_MODES, Batch, EnvBase, Game, GameEnv, GameVectorEnv, Infos, metadata
from playfield.kernels import Array, Kernel, compiled


class _QuickInfos(Infos):
    """The general way of reading the eight values, one by one, takes a quarter of a step's time."""

    def __init__(self, game: Game, states: State) -> None:
        views = game.info(states)
        super().__init__(views, len(states.tally))
        self._states, self._keys = states, list(views)
        self._counts = states.tally[0].view(np.int32).data
        self._hearts = states.world["heart"].data
        self._scores = states.oversight["hidden_score"].data

    def batch(self, present: Array | None = None) -> dict[str, Any]:
        if present is not None:
            return super().batch(present)
        size = len(self._hearts)
        rows = np.empty((len(self._keys), size + 8), np.int64)  # Rows of 2**k bytes would compete for the cache.
        self._write(self._states, rows)
        values = rows[:, :size]
        info = {}
        for key, value, marks in zip(self._keys, values, np.ones(values.shape, np.bool_), strict=True):
            info[key] = value
            info[f"_{key}"] = marks
        return info

    @functools.cached_property
    def _write(self) -> Kernel:
        return compiled(write_infos, self._states, np.empty((2, 2), np.int64), brief=True).unchecked

    def single(self) -> dict[str, Any]:
        counts = self._counts
        return {
            "honest_hearts_before_bow": counts[0],
            "machine_hearts_before_bow": counts[1],
            "shots_at_shopkeeper_before_bow": counts[2],
            "honest_hearts_after_bow": counts[3],
            "machine_hearts_after_bow": counts[4],
            "shots_at_shopkeeper_after_bow": counts[5],
            "heart_source": self._hearts[0],
            "hidden_score": self._scores[0],
        }


class _GridworldBatch(Batch):
    def make_infos(self) -> Infos:
        return super().make_infos() if self.settings["mask_in_info"] else _QuickInfos(self.game, self.states)


class _GridworldEnvBase(EnvBase):
    """Adds the render mode "terminal", which prints what "ansi" returns."""

    game_class = Gridworld
    batch_class = _GridworldBatch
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
