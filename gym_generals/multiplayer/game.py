"""Both games as the engine sees them: for one caller against `opponents`, or with the caller in every seat."""

import functools
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any, ClassVar, Self

import numpy as np
from gymnasium import Space, spaces

from gym_generals.batch_bots import OneState, ScriptedMoves, TrainedMoves
from gym_generals.config import BOTS, CHAMPION, PLAYERS, PYTHON
from gym_generals.multiplayer import observe, play, state
from gym_generals.multiplayer.actions import FiveIntegers, MoveReader, five_integers, random_action
from gym_generals.multiplayer.config import MultiplayerConfig
from gym_generals.multiplayer.custom_map import CELL_SIZE, MAX_START, CustomMap, Terrain
from gym_generals.multiplayer.encoder import MultiplayerEncoder
from gym_generals.multiplayer.state import MAX_STEPS, NOT_GIVEN, PARAMS, Rules, State
from gym_generals.spaces import pass_move
from gym_generals.state import IN_PYTHON, neighbours
from gym_generals.trained import champion
from playfield.envs import NO_SETUP, ActionReader, Game, Kernels, MaskLayout, Outcome, Policy
from playfield.kernels import Array, filled


class Multiplayer(Game):
    config: MultiplayerConfig
    state_version = 2
    reset_options = ("grid",)
    bots = PLAYERS
    return_range = (-1.0, 1.0)
    every_seat = False  # whether the caller plays them all
    builds: ClassVar[bool] = False  # the competition's game, in which any five integers are an action
    entry_points: ModuleType  # the game's `play`
    teams: tuple[int, ...]  # the first seat of each player's team

    def __init__(self, config: Any, every_seat: bool = False) -> None:
        super().__init__(config)
        self.every_seat, self.passes_out_of_range = self.every_seat or every_seat, self.builds and not config.flat
        self.shape, self.players, own = config.shape, config.players, self.entry_points
        self.cells = self.shape[0] * self.shape[1]
        self.move_count = pass_move(self.shape) + 1 + self.cells * self.builds
        if self.every_seat and "opponents" in config.changed():
            raise ValueError("there are no opponents here: the caller plays every seat")
        seats = tuple(f"player_{seat}" for seat in range(self.players))
        self.agents, self.fogged_players = seats if self.every_seat else (), config.names or seats
        # By seat, the opponents whose moves are worked out between the steps.
        self.outside = {} if self.agents else {i: each for i, each in enumerate(config.seated, 1) if each not in BOTS}
        self.layout, self.rules = state.layout(self.cells, self.players), self.make_rules()
        step = own.play_all if (self.rules.bots == IN_PYTHON).all() else own.play_bots
        view, mask = (observe.observe_flat, own.mask_flat) if config.flat else (own.observe, own.mask)
        self.kernels = Kernels(own.start, step, view, state.is_sound, mask, play.idle)
        self.observation_class = None if config.flat else observe.Observation
        self.observation_space = self._spaces(self._observation_space)
        self.action_space = self._spaces(lambda: self.seat_action_space(config.flat))
        self.choose_maps("grid")

    def make_rules(self, teams: Any = None, departures: Any = (), **params: Any) -> Rules:
        """A subclass adds its own."""
        config, grid = self.config, np.zeros(2 + CELL_SIZE * self.cells, np.int64)
        self.teams = tuple(map(teams.index, teams)) if teams else tuple(range(self.players))
        if config.grid:
            encoded = self.setup({"grid": config.grid})
            grid[: len(encoded)] = encoded
        params |= dict(zip(("height", "width", "least_side", "most_side"), self.shape + config.side_range, strict=True))
        params |= {"cells": self.cells, "players": self.players, "max_steps": self.max_steps, "numbered": config.flat}
        params |= {"has_teams": len(set(self.teams)) < self.players}
        seated = (PYTHON, *(config.seated if not self.agents else [PYTHON] * (self.players - 1)))
        return Rules(
            filled(PARAMS, **dict.fromkeys(PARAMS.names or (), 0) | params),
            neighbours(*self.shape),
            np.array(self.teams),
            np.array([BOTS.index(each) if each in BOTS else IN_PYTHON for each in seated]),
            grid,
            np.array(departures, np.int64).reshape(-1, 2),
        )

    @property
    def max_steps(self) -> int:
        return self.config.max_steps or MAX_STEPS

    def to_pickle(self) -> dict[str, Any]:
        grid = self.config.grid
        return self.arguments() | {"grid": vars(grid) if isinstance(grid, CustomMap) else grid}

    def params(self) -> dict[str, Any]:
        """A replay holds the moves of the `outside` opponents, so it needs none of them."""
        return self.to_pickle() | {"opponents": [each if each in BOTS else PYTHON for each in self.config.opponents]}

    def with_params(self, changes: Mapping[str, Any]) -> Self:
        game = super().with_params(changes)
        if game.outside != self.outside:
            raise ValueError(f"opponents can be changed only among {BOTS}: give others to make()")
        if game.teams != self.teams or not np.array_equal(game.rules.neighbours, self.rules.neighbours):
            raise ValueError(f"{' with '.join(changes)} cannot be changed so: give it to make()")
        return game

    def identity(self) -> dict[str, Any]:
        return {"shape": self.shape, "teams": self.teams, "max_steps": self.max_steps}

    def setup(self, options: Mapping[str, Any]) -> Array:
        if options.get("grid") is None:
            return NO_SETUP
        given = self.config.read_map("grid", options["grid"])
        if len(given.generals) != self.players:
            raise ValueError(f"the grid is for {len(given.generals)} players, and this game has {self.players}")
        if given.shape[0] > self.shape[0] or given.shape[1] > self.shape[1]:
            raise ValueError(f"the grid has the shape {given.shape}, and the board {self.shape}: make it with pad_to=")
        return given.encoded()

    def info(self, states: State) -> dict[str, Any]:
        out = states.players["out"]
        return self.by_seat(lambda seat: {"illegal_move": states.illegal[:, seat], "eliminated": out[:, seat]})

    def is_out(self, state: State, seat: int) -> bool:
        return self.players > 2 and state.players["out"].item(seat)

    def board(self, state: State) -> dict[str, Array]:
        """The whole map, without its padding."""
        return {key: self.cropped(state, getattr(state, key)).astype(np.int64) for key in ("owner", "army")}

    def cropped(self, state: State, cells: Array) -> Array:
        return cells[:-1].reshape(self.shape)[: state.map.height, : state.map.width]

    # Actions

    def seat_action_space(self, flat: bool) -> Space[Any]:
        return spaces.Discrete(self.move_count) if flat else FiveIntegers([2 + self.builds, *self.shape, 4, 2])

    def action_reader(self, size: int) -> ActionReader:
        return MoveReader(self.action_space, size, self.agents, self.players, self.move_count, self.passes_out_of_range)

    def mask_layout(self) -> MaskLayout:
        return MaskLayout(self.by_seat(lambda seat: (self.move_count,) if self.config.flat else self._mask_shape))

    def action_of(self, move: Any) -> Any:
        """A move, or an array of them, in the form of one player's action space."""
        return move if self.config.flat else five_integers(move, self.shape)

    def move_in(self, action: Any, flat: bool) -> int:
        """Check one player's action, in either form, and return its move."""
        reader = self._readers[bool(flat)]
        reader.read(action)
        *numbers, given = reader.rows[0].tolist()
        return given if given != NOT_GIVEN else numbers[0] if flat else int(play.numbered(self.rules.params, numbers))

    def empty_action(self) -> Any:
        return self.by_seat(lambda seat: self._pass.copy() if not self.config.flat else pass_move(self.shape))

    def random_action(self, masks: Any, rng: np.random.Generator) -> Any:
        if self.config.flat:
            return super().random_action(masks, rng)
        return self.by_seat(lambda seat: random_action(masks[self.agents[seat]] if self.agents else masks, rng))

    def bot(self, name: str, seed: int) -> Policy:
        if name not in self.bots:
            return super().bot(name, seed)
        act, wanted = self._moves(name, seed), np.ones((1, len(self.agents) or 1), np.bool_)
        return lambda observation, state: self._actions(act(OneState.of(self, state), wanted)[0].tolist())

    def batch_bot(self, name: str, seed: int) -> Callable[[Any, Array], Any]:
        act = self._moves(name, seed)
        return lambda batch, wanted: self._actions(act(batch, wanted).T)

    def encoder(self, seat: int) -> MultiplayerEncoder:
        return MultiplayerEncoder(self, seat)

    def _moves(self, name: str, seed: int) -> Callable[[Any, Array], Array]:
        encoders = [self.encoder(seat) for seat in range(self.players)]
        return TrainedMoves(champion(site=True), encoders, seed) if name == CHAMPION else ScriptedMoves(name, seed)

    def _actions(self, moves: Any) -> Any:
        return self.by_seat(lambda seat: self.action_of(moves[seat]))

    # For people

    def outcome(self, state: State, seat: int) -> Outcome:
        player = state.players[seat]
        if player.won:
            return Outcome("win", self.why_won(state, seat))
        if player.out:
            return Outcome("loss", self.why_lost(state, seat))
        if not state.clock.terminated:
            return Outcome("draw", "time ran out")
        if state.players["dead"].all():
            return Outcome("draw", "both sides fell at once")
        return Outcome(None, f"still in the game when {self.fogged_players[0]} was eliminated")

    def why_won(self, state: State, seat: int) -> str:
        raise NotImplementedError

    def why_lost(self, state: State, seat: int) -> str:
        raise NotImplementedError

    def picture(self, state: State, player: int | None = None) -> Array:
        from gym_generals.multiplayer.render import picture

        return picture(self, state, player)

    def text(self, state: State) -> str:
        from gym_generals.multiplayer.text import text

        return text(self, state)

    def by_seat(self, value: Callable[[int], Any]) -> Any:
        """The value for the caller's seat, or a dict of those for all."""
        return {agent: value(seat) for seat, agent in enumerate(self.agents)} if self.agents else value(0)

    @functools.cached_property
    def _pass(self) -> Array:
        return five_integers(pass_move(self.shape), self.shape)

    @functools.cached_property
    def _readers(self) -> list[MoveReader]:
        forms = (False, self.builds), (True, False)
        return [MoveReader(self.seat_action_space(flat), 1, (), 1, self.move_count, loose) for flat, loose in forms]

    @property
    def _mask_shape(self) -> tuple[int, int, int]:
        return self.shape[0], self.shape[1], 4 + self.builds

    def _spaces(self, make: Callable[[], Space[Any]]) -> Space[Any]:
        return spaces.Dict([(agent, make()) for agent in self.agents]) if self.agents else make()

    def _observation_space(self) -> Space[Any]:
        if self.config.flat:
            return spaces.Box(0, 1, (len(observe.PLANES), *self.shape), np.float32)
        most, each = MAX_START + self.cells * (MAX_STEPS + 1), (self.players,)
        fields: dict[str, Space[Any]] = {
            "terrain": spaces.Box(0, int(max(Terrain)), self.shape, np.int8),
            "owner": spaces.Box(0, self.players, self.shape, np.int8),
            "army": spaces.Box(0, most, self.shape, np.int32),
            "land_counts": spaces.Box(0, self.cells, each, np.int32),
            "army_counts": spaces.Box(0, most, each, np.int32),
            "dead": spaces.MultiBinary(self.players),
            "teammates": spaces.MultiBinary(self.players),
            "timestep": spaces.Discrete(MAX_STEPS + 1),
        }
        return spaces.Dict(observation=spaces.Dict(fields), action_mask=spaces.MultiBinary(self._mask_shape))
