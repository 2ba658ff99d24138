"""The API classes of the duel."""

import os
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from gym_generals.agents import Agent
from gym_generals.core.envs import METADATA
from gym_generals.duel.batch import GeneralsBatch
from gym_generals.duel.game import Generals, RewardFn, TwoSeats
from gym_generals.duel.grid_factory import GridFactory
from playfield.envs import ByAgent, GameEnv, GameParallelEnv, GameVectorEnv, OneGameEnvBase, one_caller
from playfield.players import Seat
from playfield.plugin import checked_seed, refused

__all__ = ["PettingZooGenerals"]


class _OneGame(OneGameEnvBase):
    """Its board and spaces take the shape of the map that `reset` is given, and `replay_file` records an episode."""

    batch_class = GeneralsBatch
    batch: Any
    # While on a map of another shape: the parameter `grid`, and its shape.
    _as_made: tuple[str | None, tuple[int, int]] | None = None

    @one_caller
    def _start(self, reset: Callable[..., Any], seed: int | None, options: Any) -> Any:
        name = _replay_file(options)
        self._fit(seed, options)
        if name is None:
            return reset(seed=seed, options=options)
        from playfield.replay import EpisodeRecording

        rest = {key: value for key, value in options.items() if key != "replay_file"}
        return EpisodeRecording(self, name, seed, rest, lambda seed: reset(seed=seed, options=rest)).first

    def _fit(self, seed: int | None, options: Any) -> None:
        game = self.batch.parameters.upcoming(0)
        own_grid, own_shape = own = self._as_made or (game.config.grid, game.shape)
        grid = options.get("grid") if isinstance(options, Mapping) else None
        shape = own_shape if grid is None else game.config.read_map("grid", grid).shape
        if shape == game.shape or game.config.map_numbers:
            return
        if seed is not None:
            checked_seed(seed)  # before the game in progress is lost
        earlier = self._action_spaces()
        self.batch.replace_game(game.with_params({"grid": own_grid if shape == own_shape else grid}))
        self._as_made = None if shape == own_shape else own
        self.attach(self.batch)
        for space, before in zip(self._action_spaces(), earlier, strict=True):
            space.seed(int(before.np_random.integers(2**31)))  # so that `action_space.seed()` still fixes the draws

    def _action_spaces(self) -> list[Any]:
        env: Any = self
        return list(env.action_spaces.values()) if self.game.agents else [env.action_space]


def _replay_file(options: Any) -> Any:
    name = options.get("replay_file") if isinstance(options, Mapping) else None
    if not (name is None or (name and isinstance(name, str | os.PathLike))):
        raise refused("replay_file", "the name of a file", name)
    return name


class GeneralsEnv(_OneGame, GameEnv):
    game_class = Generals
    metadata = METADATA

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        return self._start(super().reset, seed, options)


class GeneralsVectorEnv(GameVectorEnv):
    game_class = Generals
    batch_class = GeneralsBatch
    batch: GeneralsBatch
    metadata = METADATA

    def reset(self, *, seed: Any = None, options: Any = None) -> Any:
        if _replay_file(options) is not None:
            raise ValueError("replay_file records one game, so a batch does not take it")
        return super().reset(seed=seed, options=options)


class PettingZooGenerals(_OneGame, GameParallelEnv):
    """Both generals through PettingZoo's parallel API. `agents` maps two ids to `Agent`s, or lists two ids.

    The first is general A. The seat of an `Agent` with `flat = True` has that agent's observation and action.
    """

    game_class = TwoSeats
    metadata = METADATA | {"name": "gym-generals-v0"}

    def __init__(
        self,
        agents: Mapping[str, Agent] | list[str] | None = None,
        grid_factory: GridFactory | None = None,
        reward_fn: RewardFn | None = None,
        render_mode: str | None = None,
        **params: Any,
    ) -> None:
        super().__init__(render_mode, agents=agents, grid_factory=grid_factory, reward_fn=reward_fn, **params)

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[ByAgent, ByAgent]:
        result = self._start(super().reset, seed, options)
        for player in filter(None, self.batch.game.agent_objects):
            player.reset()
        return result[0], self._with_own_masks(*result)

    def step(self, actions: ByAgent) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        if self._flat_seats and self.agents and isinstance(actions, Mapping):
            flat = {name: seat for name, seat in self._flat_seats.items() if name in actions}
            moves = {name: seat.move_of(actions[name], True).item() for name, seat in flat.items()}
            actions = {**actions, **{name: self.batch.game.action_of(move) for name, move in moves.items()}}
        observations, rewards, terminated, truncated, infos = super().step(actions)
        return observations, rewards, terminated, truncated, self._with_own_masks(observations, infos)

    def _with_own_masks(self, observations: ByAgent, infos: ByAgent) -> ByAgent:
        """A flat agent's seat has the mask of its own action space."""
        for name in self._flat_seats.keys() & infos:
            if "action_mask" in infos[name]:
                infos[name]["action_mask"] = np.copy(observations[name]["action_mask"])
        return infos

    def bind(self) -> None:
        super().bind()
        game = self.batch.game
        flat = [seat for seat, each in enumerate(game.agent_objects) if each and each.flat]
        self._flat_seats = {game.agents[seat]: Seat(self.batch, seat) for seat in flat}
        for name in self._flat_seats:
            self.observation_spaces[name] = spaces.Dict(
                observation=game.seat_observation_space(flat=True), action_mask=spaces.MultiBinary(game.move_count)
            )
            self.action_spaces[name] = game.seat_action_space(flat=True)

    def observations_from(self, buffers: Any) -> ByAgent:
        observations = super().observations_from(buffers)
        for name, seat in self._flat_seats.items():
            if name in observations:
                observations[name] = {"observation": seat.observations(True)[0], "action_mask": seat.masks(True)[0]}
        return observations


class GeneralsSelfPlayEnv(GeneralsVectorEnv):
    game_class = TwoSeats
