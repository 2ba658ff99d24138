"""What all three games tell the engine: for one caller against opponents, or with the caller in every seat."""

import copy
import functools
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from gymnasium import Space, spaces

from gym_generals.agents import as_opponent
from gym_generals.bots import COMPETITION_CHAMPION_FILE, IDLE_PROB, PLAYERS, SCRIPTS, SITE_CHAMPION_FILE, SPLIT_PROB
from gym_generals.bots.scripts import SCRIPT_NAMED
from gym_generals.core.actions import random_move
from gym_generals.core.cells import SURRENDER, Shape, neighbours, pass_move
from gym_generals.core.config import GameConfig
from gym_generals.core.custom_map import CELL_SIZE
from gym_generals.core.fog import whose_cells
from gym_generals.core.observe import PLANES
from gym_generals.core.play import RuleSet, asked_from_outside, numbered
from gym_generals.core.prospects import prospects
from gym_generals.core.state import OUTSIDE, PARAMS, PLAN, Rules, State, layout
from playfield.envs import NO_SETUP, ActionReader, Game, MaskLayout, Outcome
from playfield.kernels import NO_LIMIT, Array, Kernel, filled
from playfield.players import Form, SearchHints, SeatedGame


class GeneralsGame(SeatedGame):
    """A subclass names its `rule_set`, and gives the forms of one seat's observation and action."""

    config: GameConfig
    rule_set: ClassVar[RuleSet]
    observed_as: ClassVar[Any]  # the named tuple that `rule_set.observe` fills
    planes: ClassVar[int] = PLANES  # of the flat observation
    builds: ClassVar[bool] = False
    turn_word: ClassVar[str] = "turn"
    every_seat: ClassVar[bool] = False  # whether the caller plays them all
    reset_options: ClassVar[tuple[str, ...]] = ("grid",)
    state_version = 4
    bots, scripts, script_memory = PLAYERS, SCRIPTS, PLAN

    def __init__(self, config: GameConfig, objects: Mapping[str, Any] | None = None, every_seat: bool = False) -> None:
        self.players = len(config.seats)
        self.agents = config.seats if self.every_seat or every_seat else ()
        super().__init__(config, objects)
        self.fogged_players = config.shown_names
        self.teams = tuple(map(config.team_numbers.index, config.team_numbers))  # by their first seats
        self.shape: Shape = config.shape
        self.cells = self.shape[0] * self.shape[1]
        self.move_count = pass_move(self.shape) + 1 + self.cells * self.builds
        self.passes_out_of_range = self.builds and not config.flat
        self.return_range = self.return_range if self.objects.get("reward_fn") else (-1.0, 1.0)
        self.layout = layout(self.cells, self.players)
        self.rules = self.make_rules()
        seated = frozenset(player.name for player in self.seated if self.is_script(player))
        self.kernels = self.rule_set.kernels(config.flat, seated)
        self.observation_class = None if config.flat else self.observed_as
        self.observation_space = self._spaces(self.seat_observation_space)
        self.action_space = self._spaces(self.seat_action_space)
        self.choose_maps("grid", config.map_seed, repeats=True)

    def make_rules(self, departures: Sequence[Sequence[int]] = (), **own: float) -> Rules:
        """A subclass adds its `own` parameters."""
        config, grid = self.config, np.zeros(2 + CELL_SIZE * self.cells, np.int64)
        encoded = self.setup({"grid": config.grid})
        grid[: len(encoded)] = encoded
        shared = {
            "height": self.shape[0],
            "width": self.shape[1],
            "cells": self.cells,
            "players": self.players,
            "callers": len(self.agents) or 1,
            "max_steps": self.max_steps or NO_LIMIT,
            "numbered": bool(config.flat),
            "has_teams": len(set(self.teams)) < self.players,
            "builds": self.builds,
            "split_prob": SPLIT_PROB,
            "idle_prob": IDLE_PROB,
        }
        scripts = [SCRIPTS.index(player.name) if self.is_script(player) else OUTSIDE for player in self.seated]
        return Rules(
            filled(PARAMS, **dict.fromkeys(PARAMS.names or (), 0) | shared | own),
            neighbours(*self.shape),
            np.array(self.teams, np.uint8),
            whose_cells(self.teams),
            np.array([OUTSIDE] * (self.players - len(scripts)) + scripts),
            grid,
            np.array(departures, np.int64).reshape(-1, 2),
        )

    def migrate(self, old: Any, state: State, version: int) -> None:
        state.news["army"] = state.players["army"]

    def setup(self, options: Mapping[str, Any]) -> Array:
        if options.get("grid") is None:
            return NO_SETUP
        given = self.config.read_map("grid", options["grid"])
        if len(given.generals) != self.players:
            raise ValueError(f"the grid is for {len(given.generals)} players, and this game has {self.players}")
        self.require_fit(given.shape)
        return given.encoded()

    @abstractmethod
    def require_fit(self, shape: Shape) -> None:
        """Refuse a given map of this shape, unless it can be played on this board."""

    @abstractmethod
    def progress(self, states: State) -> Array:
        """The potential of a learner's shaping, by game and seat."""

    def board(self, state: State) -> dict[str, Array]:
        """The whole map, without its padding."""
        return {key: self.cropped(state, getattr(state, key)).astype(np.int64) for key in ("owner", "army")}

    def cropped(self, state: State, cells: Array) -> Array:
        return cells[:-1].reshape(self.shape)[: state.map.height, : state.map.width]

    def is_out(self, state: State, seat: int) -> bool:
        return self.players > 2 and state.players["out"].item(seat)

    # One seat's observation and action, each flat or not

    @abstractmethod
    def observed_fields(self) -> dict[str, Space[Any]]:
        """The spaces of `observed_as`, but for the mask."""

    @abstractmethod
    def move_space(self) -> Space[Any]:
        """That of an action that is not flat."""

    @abstractmethod
    def spelt_out(self, move: Any) -> Any:
        """A move, or an array of them, as actions of `move_space`."""

    @abstractmethod
    def seat_reader(self) -> ActionReader:
        """It checks one action of one game."""

    def seat_observation_space(self, flat: bool) -> Space[Any]:
        if flat:
            return spaces.Box(0, 1, (self.planes, *self.shape), np.float32)
        mask = spaces.MultiBinary(self._mask_shape)
        return spaces.Dict(observation=spaces.Dict(self.observed_fields()), action_mask=mask)

    def seat_action_space(self, flat: bool) -> Space[Any]:
        return spaces.Discrete(self.move_count) if flat else self.move_space()

    def mask_layout(self) -> MaskLayout:
        return MaskLayout(self.by_seat(lambda seat: (self.move_count,) if self.config.flat else self._mask_shape))

    def action_of(self, move: Any) -> Any:
        """A move, or an array of them, in the form of one player's action space."""
        return move if self.config.flat else self.spelt_out(move)

    def move_width(self, seat: int) -> int:
        return 1

    def move_of(self, action: Any, seat: int) -> int:
        self._reader.read(action)
        numbers = self._reader.rows[0].tolist()
        if numbers[-1] == SURRENDER:
            return SURRENDER
        return numbers[0] if self.config.flat else int(numbered(self.rules.params, numbers))

    def actions_of(self, moves: Array, seat: int) -> Any:
        """A surrender, or an action off the board, lies in no space and becomes the pass."""
        return self.action_of(np.where(moves[:, 0] < 0, pass_move(self.shape), moves[:, 0]))

    def empty_action(self) -> Any:
        return self.by_seat(lambda seat: self.action_of(pass_move(self.shape)))

    def random_action(self, masks: Any, rng: np.random.Generator) -> Any:
        if self.config.flat:
            return super().random_action(masks, rng)
        by_seat = [masks[agent] for agent in self.agents] or [masks]
        return self.by_seat(lambda seat: self.spelt_out(random_move(by_seat[seat], rng)))

    # Players

    @classmethod
    def respelt(cls, params: dict[str, Any]) -> dict[str, Any]:
        if (given := params.get("opponents")) is not None:
            params["opponents"] = [*map(as_opponent, given)] if isinstance(given, list | tuple) else as_opponent(given)
        return params

    @property
    def seat_count(self) -> int:
        return self.players

    def opponents_view(self, seat: int, flat: Form) -> tuple[Game, int]:
        if flat not in self._views:
            self._views[flat] = type(self)(self.config.without_opponents(flat=flat), every_seat=True)
        return self._views[flat], seat

    def can_move(self, states: State, seat: int) -> Array:
        return ~states.players["dead"][:, seat]

    def script(self, name: str, seat: int) -> Kernel | None:
        return asked_from_outside(SCRIPT_NAMED[name]) if name in SCRIPTS else None

    def search_hints(self, seat: int) -> SearchHints:
        return SearchHints("hunter", playouts=256, depth=12, value=prospects)

    def champion_file(self, seat: int) -> Path:
        return COMPETITION_CHAMPION_FILE if self.builds else SITE_CHAMPION_FILE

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
        return "took the enemy's general"

    def why_lost(self, state: State, seat: int) -> str:
        return "lost the general"

    def picture(self, state: State, player: int | None = None) -> Array:
        from gym_generals.view.render import picture

        return picture(self, state, player)

    def text(self, state: State) -> str:
        from gym_generals.view.text import text

        return text(self, state)

    @property
    def _mask_shape(self) -> tuple[int, int, int]:
        return (*self.shape, 4 + self.builds)

    @functools.cached_property
    def _views(self) -> dict[Form, Game]:
        """The game with the caller in every seat, in each form. All opponents share it."""
        return {}

    @functools.cached_property
    def _reader(self) -> ActionReader:
        return self.seat_reader()

    def _spaces(self, make: Callable[[bool], Space[Any]]) -> Space[Any]:
        flat = self.config.flat
        first = make(flat)
        if not self.agents:
            return first
        # Shallow copies share the bounds of the planes, which are 3 MB on 128x128, and each has its own generator.
        return spaces.Dict([(agent, copy.copy(first) if flat else make(flat)) for agent in self.agents])
