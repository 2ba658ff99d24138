"""A self-play batch as an ordinary vector environment, in which each seat of each game is a row."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv
from gymnasium.vector.utils import batch_space

from playfield._engine.actions import row_of
from playfield._engine.layout import Array
from playfield._util.params import refused
from playfield.envs.vector import GameVectorEnv


class SeatsAsRows(VectorEnv[Any, Any, Any]):
    """A self-play batch of n games as an ordinary vector environment. Row `seat * n + game` is that seat.

    Where the seats act in unlike spaces, a row's action and its mask are dicts with a part for each seat, and only the
    row's own part is played. `info` has the entries that all seats have in the same shape.
    """

    def __init__(self, envs: GameVectorEnv) -> None:
        if not (isinstance(envs, GameVectorEnv) and envs.agents):
            raise refused("envs", "the batch that a game's self_play_env returns", envs)
        self.envs, self.agents = envs, envs.agents
        observations: Any = envs.single_observation_space
        actions: Any = envs.single_action_space
        self._alike = all(space == actions[self.agents[0]] for space in actions.values())
        self.num_envs = envs.num_envs * len(self.agents)
        self.metadata, self.render_mode = envs.metadata, envs.render_mode
        self.single_observation_space = observations[self.agents[0]]
        self.single_action_space = actions[self.agents[0]] if self._alike else actions
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """`seed` seeds the games. A game is reset if `reset_mask` has any of its rows."""
        if isinstance(options, Mapping) and np.shape(options.get("reset_mask", ())) == (self.num_envs,):
            options = {**options, "reset_mask": np.reshape(options["reset_mask"], (len(self.agents), -1)).any(0)}
        observations, infos = self.envs.reset(seed=seed, options=options)
        return self._rows(observations), self._infos(infos)

    def step(self, actions: Any) -> tuple[Any, Array, Array, Array, dict[str, Any]]:
        by_seat = {agent: self._own(actions, seat) for seat, agent in enumerate(self.agents)}
        observations, rewards, terminated, truncated, infos = self.envs.step(by_seat)
        return (
            self._rows(observations),
            self._rows(rewards),
            self._tiled(terminated),
            self._tiled(truncated),
            self._infos(infos),
        )

    def action_masks(self) -> Any:
        return self._as_actions(self.envs.action_masks())

    def random_action(self) -> Any:
        """For each row, an action drawn among the legal ones. `action_space.seed()` seeds the draws."""
        self.envs.action_space.seed(int(self.action_space.np_random.integers(2**31)))
        return self._as_actions(self.envs.random_action())

    def render(self) -> Any:
        frames = self.envs.render()
        return frames and frames * len(self.agents)

    def close_extras(self, **kwargs: Any) -> None:
        if hasattr(self, "envs"):
            self.envs.close()

    def _own(self, actions: Any, seat: int) -> Any:
        """One seat's actions, for each game."""
        games = self.envs.num_envs
        end = (seat + 1) * games if seat + 1 < len(self.agents) else None  # so that rows too many are refused
        try:
            return row_of(actions if self._alike else actions[self.agents[seat]], slice(seat * games, end))
        except (LookupError, TypeError):
            wanted = "" if self._alike else f"a dict with the keys {self.agents}, each with "
            raise refused("action", f"{wanted}one for each of the {self.num_envs} rows", actions) from None

    def _as_actions(self, by_seat: Mapping[str, Any]) -> Any:
        return self._rows(by_seat) if self._alike else self._tiled(by_seat)

    def _rows(self, by_seat: Mapping[str, Any]) -> Any:
        return _joined([by_seat[agent] for agent in self.agents])

    def _tiled(self, by_game: Any) -> Any:
        return _joined([by_game] * len(self.agents))

    def _infos(self, infos: dict[str, Any]) -> dict[str, Any]:
        rows = self._rows(infos) if self.agents[0] in infos else {}
        if not self._alike and "action_mask" in infos.get(self.agents[0], ()):
            masks = {agent: infos[agent]["action_mask"] for agent in self.agents}
            marks = {f"_{agent}": infos[agent]["_action_mask"] for agent in self.agents}
            rows |= self._tiled({"action_mask": masks | marks, "_action_mask": marks[f"_{self.agents[0]}"]})
        if "final_obs" in infos:
            last = (each and each[agent] for agent in self.agents for each in infos["final_obs"])
            over = self._tiled(infos["_final_obs"])
            rows |= {"final_obs": np.fromiter(last, object), "final_info": self._infos(infos["final_info"])}
            rows |= {"_final_obs": over, "_final_info": over.copy()}
        return rows


def _joined(parts: Sequence[Any]) -> Any:
    if not isinstance(parts[0], dict):
        return np.concatenate(parts)
    unlike = {key for key in parts[0] if len({_form(part.get(key)) for part in parts}) > 1}
    return {
        key: _joined([part[key] for part in parts]) for key in parts[0] if not {key, key.removeprefix("_")} & unlike
    }


def _form(value: Any) -> Any:
    return getattr(value, "shape", type(value))
