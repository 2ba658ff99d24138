"""The API classes."""

from collections.abc import Mapping
from typing import Any

from gym_generals.agents import Agent
from gym_generals.batch import GeneralsBatch
from gym_generals.config import GridFactory, checked_grid, shape_of
from gym_generals.game import Generals, RewardFn, TwoSeats
from gym_generals.recording import CannotRecord, RecordsOnRequest
from gym_generals.spaces import action_space, flat_agent_space
from playfield.face import metadata
from playfield.parallel import ByAgent, GameParallelEnv
from playfield.params import checked_seed
from playfield.single import GameEnv

__all__ = ["PettingZooGenerals"]

_METADATA = metadata(render_fps=12)


class _FollowsGrid(RecordsOnRequest):
    """A single game, whose board and spaces take the shape of the map that `reset` is given."""

    batch_class = GeneralsBatch
    batch: Any
    _as_made: tuple[str | None, tuple[int, int]] | None = None  # the parameter `grid`, and the shape

    def _fit(self, seed: int | None, options: Any) -> None:
        old = self.batch
        own_grid, own_shape = self._as_made = self._as_made or (old.game.config.grid, old.game.shape)
        grid = options.get("grid") if isinstance(options, Mapping) else None
        shape = own_shape if grid is None else shape_of(checked_grid("grid", grid))
        if shape == old.game.shape:
            return
        if seed is not None:
            checked_seed(seed)  # before the game in progress is lost
        old.close()
        self.batch = self.batch_class(old.game.on_grid(own_grid if shape == own_shape else grid), *old._arguments[1:])
        self.batch.npcs, self.batch.started = old.npcs, old.started
        self.batch.states.rng[:] = old.states.rng
        earlier = self._action_spaces()
        self._take_spaces()
        for space, before in zip(self._action_spaces(), earlier, strict=True):
            space.seed(int(before.np_random.integers(2**31)))  # so that `action_space.seed()` still fixes the draws

    def _action_spaces(self) -> list[Any]:
        face: Any = self
        return list(face.action_spaces.values()) if self.game.agents else [face.action_space]

    def _take_spaces(self) -> None:
        raise NotImplementedError


class GeneralsEnv(_FollowsGrid, GameEnv):
    game_class = Generals
    metadata = _METADATA

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        self._fit(seed, options)
        return super().reset(seed=seed, options=options)

    def step(self, action: Any) -> Any:
        result, paid = super().step(action), self.batch.paid
        return result if paid is None else (result[0], paid.item(), *result[2:])

    def _take_spaces(self) -> None:
        self.observation_space, self.action_space = self.game.observation_space, self.game.action_space


class GeneralsVectorEnv(CannotRecord):
    game_class = Generals
    batch_class = GeneralsBatch
    batch: GeneralsBatch
    metadata = _METADATA

    def step(self, actions: Any) -> Any:
        result, paid = super().step(actions), self.batch.paid
        if paid is None:
            return result
        return result[0], dict(zip(self.agents, paid, strict=True)) if self.agents else paid[0], *result[2:]


class PettingZooGenerals(_FollowsGrid, GameParallelEnv):
    """Both generals through PettingZoo's parallel API. `agents` maps two ids to `Agent`s, or lists two ids.

    The first is general A. The seat of an `Agent` with `flat = True` has that agent's observation and action.
    """

    game_class = TwoSeats
    metadata = _METADATA | {"name": "gym-generals-v0"}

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
        self._fit(seed, options)
        result = super().reset(seed, options)
        for player in filter(None, self.batch.game.players):
            player.reset()
        return result

    def step(self, actions: ByAgent) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        if self._flat_seats and self.agents and isinstance(actions, Mapping):
            moves = {name: self.batch.move_in(actions[name], flat=True) for name in self._flat_seats.keys() & actions}
            actions = {**actions, **{name: self.batch.game.action_of(move) for name, move in moves.items()}}
        result, paid = super().step(actions), self.batch.paid
        if paid is None:
            return result
        observations, rewards, terminated, truncated, infos = result
        rewards = {name: paid.item(self.possible_agents.index(name)) for name in rewards}
        return observations, rewards, terminated, truncated, infos

    def _take_spaces(self) -> None:
        GameParallelEnv._take_spaces(self)
        game = self.batch.game
        self._flat_seats = {game.agents[seat]: seat for seat, each in enumerate(game.players) if each and each.flat}
        for name in self._flat_seats:
            self.observation_spaces[name] = flat_agent_space(game.shape)
            self.action_spaces[name] = action_space(game.shape, flat=True)

    def _observations(self, buffers: Any) -> ByAgent:
        observations, game = super()._observations(buffers), self.batch.game
        for name, seat in self._flat_seats.items():
            if name in observations:
                observations[name] = game.observation_for(game.players[seat], self.batch.state(), seat)
        return observations


class GeneralsSelfPlayEnv(GeneralsVectorEnv):
    game_class = TwoSeats
