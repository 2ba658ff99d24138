"""An episode in words, figures and key events, and its board as cells, for the replay page."""

from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np

from gym_generals.core.board import sent_by
from gym_generals.core.cells import CITY, ENEMY, GENERAL, OFF_THE_BOARD, STRUCTURE, SURRENDER, VISIBLE, pass_move
from gym_generals.core.custom_map import NOBODY, Terrain
from gym_generals.core.game import GeneralsGame
from gym_generals.core.state import STAYED, State
from gym_generals.view.render import palette, seen_by, tiles
from gym_generals.view.tiles import draw_look
from gym_generals.view.words import DIRECTIONS, why_illegal
from playfield.envs import Outcome
from playfield.render import Canvas, Color, Figures, Grid, Mark, Move, Participant, Story

_UNSTATED = ("names", "ids", "colors", "grid", "departures")


class GeneralsStory(Story):
    game: GeneralsGame
    state: State

    def __init__(self, game: GeneralsGame, state: State) -> None:
        super().__init__(game, state)
        self._met = False
        self._found: set[tuple[int, int]] = set()  # who has seen whose general
        self._eliminations: dict[int, str] = {}  # by the loser: to whom, and when
        self._remember()

    def players(self) -> list[Participant]:
        own = self.game.fogged_players
        seats = [f"{name} {chr(65 + i)}" if own.count(name) > 1 else name for i, name in enumerate(own)]
        seated = ["an agent in Python" if each == "python" else each for each in self.game.opponent_names()]
        bots = [None] * (self.game.players - len(seated)) + seated
        return [Participant(*each) for each in zip(seats, self.game.config.palette, bots, strict=False)]

    def parameters(self) -> dict[str, Any]:
        return {name: value for name, value in super().parameters().items() if name not in _UNSTATED}

    def tell(self, action: list[Any], info: Mapping[str, Any]) -> Iterator[Move | Mark]:
        for seat in np.flatnonzero(~self._before.players["dead"]).tolist():
            move, illegal = self.state.chosen.item(seat), bool(self.state.illegal[seat])
            yield Move(seat, self._words(seat, move, illegal, self.state.sent.item(seat)), illegal, self._places(move))
        yield from self._events()
        self._remember()

    def describe(self, player: int, move: list[Any]) -> Move:
        return Move(player, self._words(player, move[0], False, None), places=self._places(move[0]))

    def outcome(self, player: int) -> Outcome:
        result, reason = super().outcome(player)
        return Outcome(result, reason + self._eliminations.get(player, "") * (result == "loss"))

    def figures(self, info: Mapping[str, Any]) -> Figures:
        return {key.capitalize(): dict(enumerate(self.state.players[key].tolist())) for key in ("land", "army")}

    def grid(self, player: int | None) -> Grid:
        return (self._whole if player is None else seen_by(self.game, self.state, player, self._whole)).as_grid()

    def draw_cell(self, canvas: Canvas, look: int) -> tuple[Color, float]:
        return draw_look(canvas, look, palette(self.game))

    def legend(self) -> dict[str, Hashable]:
        town = "castle" if self.game.builds else "city"
        return {
            "general": VISIBLE | GENERAL,
            town: VISIBLE | STRUCTURE | CITY,
            "mountain": VISIBLE | STRUCTURE,
            "fog": 0,
        }

    def _remember(self) -> None:
        changing = ("players", "terrain", "owner", "army")
        self._before = self.state._replace(**{name: getattr(self.state, name).copy() for name in changing})
        self._whole = tiles(self.game, self.state, None)

    def _places(self, move: int) -> list[list[tuple[int, int]]]:
        idle = pass_move(self.game.shape)
        if not 0 <= move < idle:
            return [[self._place(move - idle - 1)]] if move > idle else []
        (row, col), (down, right) = self._place(move >> 3), [*DIRECTIONS.values()][move >> 1 & 3]
        return [[(row, col), (row + down, col + right)]]

    def _words(self, seat: int, move: int, illegal: bool, sent: int | None) -> str:
        """`sent` is None for a move that is only weighed."""
        idle = pass_move(self.game.shape)
        if plain := {idle: "pass", SURRENDER: "surrender", OFF_THE_BOARD: "an action off the board"}.get(move):
            return plain
        if move > idle:
            return f"build at {self._place(move - idle - 1)}" + ": not allowed" * illegal
        army, way = int(self._before.army[move >> 3]), f"{[*DIRECTIONS][move >> 1 & 3]} from {self._place(move >> 3)}"
        if illegal:
            return f"move {way}: {why_illegal(self._before, seat, move >> 3)}"
        meant = sent_by(self._before, move)
        words = f"move {meant:,} of {army:,} {way}"
        if sent is None or sent == meant:
            return words
        if sent == STAYED:
            return f"{words}: forestalled by an earlier move"
        if sent < meant:
            return f"{words}: attacked first, so only {sent:,} left"
        return f"{words}: reinforced first, so {sent:,} left"

    def _events(self) -> Iterator[Mark]:
        state, before, names = self.state, self._before, self.names
        if not self._met and (state.known & (VISIBLE | ENEMY) == VISIBLE | ENEMY).any():
            self._met = True
            yield Mark("the armies sight each other", "sightings")
        for cell in (state.terrain != before.terrain).nonzero()[0].tolist():
            if before.terrain[cell] == Terrain.PLAIN and state.terrain[cell] == Terrain.CITY:
                builder = before.owner[cell]
                yield Mark(f"{names[builder]} builds a castle at {self._place(cell)}", "castles", [builder])
        for seat in (state.players["departed"] & ~before.players["departed"]).nonzero()[0].tolist():
            yield Mark(f"{names[seat]} {'forfeits' if self.game.builds else 'leaves the game'}", "eliminations", [seat])
        changed = [(cell, before.terrain.item(cell)) for cell in (state.owner != before.owner).nonzero()[0].tolist()]
        if generals := [cell for cell, terrain in changed if terrain == Terrain.GENERAL]:
            yield from map(self._general_lost, generals)  # The cities and the sight that come with one are no news.
        else:
            yield from (self._city_lost(cell) for cell, terrain in changed if terrain == Terrain.CITY)
            yield from self._sightings()

    def _general_lost(self, cell: int) -> Mark:
        """Whoever took it may have fallen in the same step, so the cell's new owner need not be the one."""
        loser, holder, names, teams = (
            self._before.owner.item(cell),
            self.state.owner.item(cell),
            self.names,
            self.game.teams,
        )
        marches = enumerate(map(self._places, self.state.players["last_move"].tolist()))
        attackers = [
            seat for seat, to in marches if to and to[0][-1] == self._place(cell) and teams[seat] != teams[loser]
        ]
        taker = holder if holder in attackers or not attackers else attackers[0]
        if taker == NOBODY or teams[taker] == teams[loser]:
            return Mark(f"{names[loser]}'s land passes on", "eliminations", [loser])
        words = f"{names[taker]} takes {names[loser]}'s general at {self._place(cell)}"
        if self.game.players > 2 and not self._before.players[loser].dead:
            words = f"{names[taker]} eliminates {names[loser]} at {self._place(cell)}"
            self._eliminations[loser] = f", eliminated by {names[taker]} at step {self.state.clock.steps}"
        return Mark(words, "eliminations", [taker, loser])

    def _city_lost(self, cell: int) -> Mark:
        loser, taker, names = self._before.owner.item(cell), self.state.owner.item(cell), self.names
        what, kind = ("castle", "castles") if self.game.builds else ("city", "cities")
        if taker == NOBODY:
            return Mark(f"{names[loser]} loses the {what} at {self._place(cell)}", kind, [loser])
        whose, players = ("the", [taker]) if loser == NOBODY else (f"{names[loser]}'s", [taker, loser])
        return Mark(f"{names[taker]} takes {whose} {what} at {self._place(cell)}", kind, players)

    def _sightings(self) -> Iterator[Mark]:
        homes = self.state.known[:, self.state.players["general"]]
        for seat, other in np.argwhere(homes & (VISIBLE | ENEMY) == VISIBLE | ENEMY).tolist():
            if (seat, other) not in self._found:
                self._found.add((seat, other))
                yield Mark(f"{self.names[seat]} finds {self.names[other]}'s general", "sightings", [seat, other])

    def _place(self, cell: int) -> tuple[int, int]:
        return divmod(cell, self.game.shape[1])
