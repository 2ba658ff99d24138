"""The parameters of each game of a batch, and the changes that wait for its next reset."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from playfield._engine.game import Game
from playfield._engine.layout import NO_LIMIT, Array
from playfield._engine.loop import RuleTable


def rule_table(game: Game, rows: int = 1) -> RuleTable:
    rules = type(game.rules)(*(np.array([part], part.dtype).repeat(rows, 0) for part in game.rules))
    return RuleTable(rules, np.full(rows, game.max_steps or NO_LIMIT), int(rows > 1))


def write_rules(table: RuleTable, index: int, game: Game) -> None:
    for column, part in zip(table.rules, game.rules, strict=True):
        column[index] = part
    table.max_steps[index] = game.max_steps or NO_LIMIT


class GameParameters:
    """Which `Game` each place of a batch plays now, and which it will play after its next reset."""

    def __init__(self, game: Game, size: int) -> None:
        self.shared, self.size = game, size
        self.own: dict[int, Game] = {}  # for the places that do not play `shared`
        self.pending: dict[int, Game] = {}
        self._waiting = np.zeros(size, np.bool_)

    def current(self, index: int) -> Game:
        return self.own.get(index, self.shared)

    def upcoming(self, index: int) -> Game:
        return self.pending.get(index) or self.current(index)

    def prepare(self, changes: Mapping[int, Mapping[str, Any]]) -> dict[int, Game]:
        """The games that these changes give, by place, or a ValueError. Nothing is changed yet."""
        made: dict[Any, Game] = {}
        games = {}
        for index, params in changes.items():
            before = self.upcoming(index)
            key = (id(before), *((name, id(value)) for name, value in params.items()))
            games[index] = made[key] = made.get(key) or self._changed(before, params)
        return games

    def schedule(self, games: Mapping[int, Game]) -> None:
        self.pending |= games
        self._waiting[list(games)] = True

    def take_due(self, resetting: Array) -> dict[int, Game]:
        due = {index: self.pending.pop(index) for index in np.flatnonzero(self._waiting & resetting).tolist()}
        self._waiting[list(due)] = False
        return due

    def _changed(self, before: Game, params: Mapping[str, Any]) -> Game:
        game, shared = before.with_params(params), self.shared
        spaces = game.observation_space == shared.observation_space and game.action_space == shared.action_space
        fault = "" if spaces and game.kernels.observe is shared.kernels.observe else "it shapes the spaces"
        if not (game.map_source.can_follow(shared.map_source) if game.map_source else not shared.map_source):
            fault = "it sets where the maps come from"
        if not fault and self.size > 1:
            alike = all(np.shape(new) == np.shape(old) for new, old in zip(game.rules, shared.rules, strict=True))
            fault = "" if alike and shared.layout.with_room_for(game.layout) else "it shapes a batch's memory"
        if fault:
            raise ValueError(f"{' with '.join(params)} cannot be changed so, because {fault}: give it to make()")
        game.observation_space, game.action_space = shared.observation_space, shared.action_space
        return game
