"""A game from generals.io, played through by our rules: as boards, or as a replay for the tools."""

import contextlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from gym_generals.core.cells import NOT_GIVEN, OFF_THE_BOARD, pass_move
from gym_generals.core.state import MAX_STEPS
from gym_generals.generals_io import gior
from gym_generals.generals_io.envs import GeneralsIOParallelEnv
from gym_generals.generals_io.game import GeneralsIOEverySeat
from playfield.envs import Batch
from playfield.kernels import Array
from playfield.plugin import integer
from playfield.replay import Diverged, Replay, record

_VIEW_PARAMETERS = ("flat", "pad_to", "names")


class SiteReplay:
    """A `.gior` or `.gioreplay` file. `SiteReplay.load(path)` reads it, or refuses rules that are not implemented."""

    def __init__(self, stored: gior.SiteGame, **view: Any) -> None:
        self._game = game = GeneralsIOEverySeat.from_params(stored.params | view)
        self.names: list[str] = list(game.fogged_players)
        self.version: int = game.config.version
        self.teams: list[int] = list(game.config.teams or range(game.players))
        clocks = [*stored.moves[:, 4].tolist(), *(clock for _, clock in game.config.departures)]
        self._rows = _action_rows(game, stored, min(max(clocks, default=0) + 1, MAX_STEPS))
        self._batch = Batch(game)
        self._batch.reset((0,))
        self._state = state = self._batch.state()
        self._fault = None  # the first sign that the site played it otherwise
        while not state.clock.terminated:
            self._step()
            if self._fault is None and state.illegal.any():
                self._fault = f"the move of player {state.illegal.argmax()} at clock {state.clock.steps - 1} is illegal"
        self.turns = int(state.clock.steps)  # the clock at the end
        self.winners: list[int] = np.flatnonzero(state.players["won"]).tolist()
        if self.turns != (last := len(self._rows) - 1):
            self._fault = self._fault or f"its last entry leads to clock {last}, and the game ends at {self.turns}"

    @classmethod
    def load(cls, path: str | os.PathLike[str], **view: Any) -> Self:
        """`view` may hold the parameters `flat`, `pad_to` and `names`."""
        if others := view.keys() - _VIEW_PARAMETERS:
            raise ValueError(f"the file sets the rules itself, so it takes no {', '.join(sorted(others))}")
        try:
            return cls(gior.read(path), **view)
        except ValueError as error:
            raise ValueError(f"{path} cannot be played: {error}") from None

    def board(self, clock: int) -> dict[str, Array]:
        """New arrays of each cell's `owner` (-1: nobody) and `army` at a clock from 0 to `turns`."""
        clock = integer(0, self.turns)("clock", clock)
        if clock < self._state.clock.steps:
            self._batch.reset((0,))
        while self._state.clock.steps < clock:
            self._step()
        return self._game.board(self._state)

    def verify(self) -> None:
        """The file stores no boards, but each of its moves must be legal, and its last entry must end the game."""
        if self._fault:
            raise Diverged(f"by these rules the game goes otherwise: {self._fault}")

    def _step(self) -> None:
        self._batch.actions.rows[0] = self._rows[min(self._state.clock.steps, len(self._rows) - 1)]
        self._batch.step()


def _action_rows(game: GeneralsIOEverySeat, stored: gior.SiteGame, turns: int) -> Array:
    """The row of numbers that the rules read at each clock, and one more in which nobody moves."""
    seats, sources, targets, splits, clocks = stored.moves.T
    width = len(stored.params["grid"]["terrain"][0])
    sources, targets = (cells // width * game.shape[1] + cells % width for cells in (sources, targets))
    leads_there = game.rules.neighbours[sources] == targets[:, None]
    moves = np.full((turns + 1, game.players), pass_move(game.shape))
    given = np.full_like(moves, NOT_GIVEN)
    moves[clocks, seats] = sources * 8 + leads_there.argmax(1) * 2 + splits
    given[clocks, seats] = np.where(leads_there.any(1), NOT_GIVEN, OFF_THE_BOARD)
    return np.hstack([game.action_of(moves).reshape(turns + 1, -1), given])


class _ImportedReplay(Replay):
    _source: SiteReplay

    def verify(self) -> None:
        self._source.verify()  # It has played these actions already.

    def save(self, name: str | os.PathLike[str]) -> None:
        """As a replay of our own, which needs checksums, so the game is recorded anew."""
        env = GeneralsIOParallelEnv(**self.params)
        with contextlib.closing(record(env, name, self.players)) as recorded:
            recorded.reset(seed=0)
            for row in self.actions:
                env.batch.actions.rows[0] = row
                env.batch.step()


def read(path: Path, params: Mapping[str, Any]) -> Replay:
    """The file as a replay of `GeneralsIO-v0` with every seat, up to its last entry."""
    source = SiteReplay.load(path, **params)
    actions = source._rows[:-1][: source.turns].tolist()
    identity, params = source._game.identity(), source._game.params()
    replay = _ImportedReplay("GeneralsIO-v0", "parallel", params, identity, 0, None, {}, actions, "", source.names)
    object.__setattr__(replay, "_source", source)
    return replay


def shared_params(paths: Sequence[Path]) -> dict[str, Any]:
    """The padding under which all these files, as far as they can be read, have the same spaces."""
    shapes = []
    for path in paths:
        with contextlib.suppress(ValueError, OSError):
            shapes.append(np.shape(gior.read(path).params["grid"]["terrain"]))
    return {"pad_to": np.max(shapes, 0).tolist()} if shapes else {}
