"""An episode in words, figures and key events, and its board as cells, for the replay page."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from gym_generals.core.board import sent_by
from gym_generals.core.cells import ENEMY, OFF_THE_BOARD, SURRENDER, VISIBLE, pass_move
from gym_generals.core.custom_map import NOBODY, Terrain
from gym_generals.core.game import GeneralsGame
from gym_generals.core.state import STAYED, State
from gym_generals.view.render import palette, tiles
from gym_generals.view.tiles import draw_look
from playfield.render import Canvas, Color, Figures, Grid, Mark, Move, Participant, Story

DIRECTIONS = ("up", "down", "left", "right")
_UNSTATED = ("names", "ids", "colors", "opponents", "grid", "departures")


class GeneralsStory(Story):
    game: GeneralsGame
    state: State

    def __init__(self, game: GeneralsGame, state: State) -> None:
        super().__init__(game, state)
        names = game.fogged_players
        self._names = [f"{name} {chr(65 + i)}" if names.count(name) > 1 else name for i, name in enumerate(names)]
        self._met = False
        self._found: set[tuple[int, int]] = set()  # who has seen whose general
        self._before = self._copy()

    def players(self) -> list[Participant]:
        seated = ["an agent in Python" if each == "python" else each for each in self.game.opponent_names()]
        bots = [None] * (self.game.players - len(seated)) + seated
        return [Participant(*each) for each in zip(self._names, self.game.config.palette, bots, strict=False)]

    def parameters(self) -> dict[str, Any]:
        return {name: value for name, value in super().parameters().items() if name not in _UNSTATED}

    def tell(self, action: list[Any], info: Mapping[str, Any]) -> Iterator[Move | Mark]:
        for seat in np.flatnonzero(~self._before.players["dead"]).tolist():
            yield Move(seat, self._words(seat), bool(self.state.illegal[seat]))
        yield from map(Mark, self._events())
        self._before = self._copy()

    def figures(self, info: Mapping[str, Any]) -> Figures:
        return {key.capitalize(): dict(enumerate(self.state.players[key])) for key in ("land", "army")}

    def grid(self, player: int | None) -> Grid:
        return tiles(self.game, self.state, player).as_grid()

    def draw_cell(self, canvas: Canvas, look: int) -> tuple[Color, float]:
        return draw_look(canvas, look, palette(self.game))

    def _copy(self) -> State:
        changing = ("players", "terrain", "owner", "army")
        return self.state._replace(**{name: getattr(self.state, name).copy() for name in changing})

    def _words(self, seat: int) -> str:
        move, idle = int(self.state.chosen[seat]), pass_move(self.game.shape)
        if plain := {idle: "pass", SURRENDER: "surrender", OFF_THE_BOARD: "an action off the board"}.get(move):
            return plain
        if move > idle:
            return f"build at {self._place(move - idle - 1)}" + ": not allowed" * bool(self.state.illegal[seat])
        army, way = int(self._before.army[move >> 3]), f"{DIRECTIONS[move >> 1 & 3]} from {self._place(move >> 3)}"
        if self.state.illegal[seat]:
            return f"move {way}: {self._why_illegal(seat, move >> 3)}"
        meant, sent = sent_by(self._before, move), int(self.state.sent[seat])
        words = f"move {meant:,} of {army:,} {way}"
        if sent == STAYED:
            return f"{words}: forestalled by an earlier move"
        if sent < meant:
            return f"{words}: attacked first, so only {sent:,} left"
        return words if sent == meant else f"{words}: reinforced first, so {sent:,} left"

    def _why_illegal(self, seat: int, source: int) -> str:
        if self._before.owner[source] != seat:
            return "the cell is not its own"
        return "no army can leave" if self._before.army[source] < 2 else "a mountain or the edge is in the way"

    def _events(self) -> Iterator[str]:
        state, before, names = self.state, self._before, self._names
        if not self._met and (state.known & (VISIBLE | ENEMY) == VISIBLE | ENEMY).any():
            self._met = True
            yield "the armies sight each other"
        for cell in np.flatnonzero((before.terrain == Terrain.PLAIN) & (state.terrain == Terrain.CITY)).tolist():
            yield f"{names[before.owner[cell]]} builds a castle at {self._place(cell)}"
        for seat in np.flatnonzero(state.players["departed"] & ~before.players["departed"]).tolist():
            yield f"{names[seat]} {'forfeits' if self.game.builds else 'leaves the game'}"
        changed = np.flatnonzero(state.owner != before.owner)
        generals = changed[before.terrain[changed] == Terrain.GENERAL].tolist()
        # The cities that come with a general, and the sight that they give, are no news.
        yield from map(self._change_of_hands, generals or changed[before.terrain[changed] == Terrain.CITY].tolist())
        yield from () if generals else self._sightings()

    def _change_of_hands(self, cell: int) -> str:
        loser, taker, names, teams = self._before.owner[cell], self.state.owner[cell], self._names, self.game.teams
        is_general = self._before.terrain[cell] == Terrain.GENERAL
        if taker == NOBODY or (is_general and teams[taker] == teams[loser]):
            return f"{names[loser]}'s land passes on"
        whose = "the" if loser == NOBODY else f"{names[loser]}'s"
        what = "general" if is_general else "castle" if self.game.builds else "city"
        return f"{names[taker]} takes {whose} {what} at {self._place(cell)}"

    def _sightings(self) -> Iterator[str]:
        homes = self.state.known[:, self.state.players["general"]]
        for seat, other in np.argwhere(homes & (VISIBLE | ENEMY) == VISIBLE | ENEMY).tolist():
            if (seat, other) not in self._found:
                self._found.add((seat, other))
                yield f"{self._names[seat]} finds {self._names[other]}'s general"

    def _place(self, cell: int) -> str:
        return str(divmod(cell, self.game.shape[1]))
