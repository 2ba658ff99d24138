"""An episode in words, figures and key events, and its board as cells, for the replay page."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from gym_generals.config import PYTHON
from gym_generals.multiplayer import render
from gym_generals.multiplayer.custom_map import NOBODY, Terrain
from gym_generals.multiplayer.state import SURRENDER, State
from gym_generals.spaces import pass_move
from gym_generals.story import DIRECTIONS, FORESTALLED
from gym_generals.tiles import draw_look
from playfield.render import Canvas, Color, Figures, Grid, Mark, Move, Participant, Story

_UNSTATED = ("names", "opponents", "grid", "departures")


class MultiplayerStory(Story):
    state: State

    def __init__(self, game: Any, state: State) -> None:
        super().__init__(game, state)
        self._names = game.fogged_players
        self._remember()

    def players(self) -> list[Participant]:
        seated = ["an agent in Python" if each == PYTHON else each for each in self.game.config.seated]
        bots = [None] * len(self._names) if self.game.agents else [None, *seated]
        return [Participant(*each) for each in zip(self._names, render.COLORS, bots, strict=False)]

    def parameters(self) -> dict[str, Any]:
        return {name: value for name, value in super().parameters().items() if name not in _UNSTATED}

    def tell(self, action: list[Any], info: Mapping[str, Any]) -> Iterator[Move | Mark]:
        built = np.flatnonzero((self._terrain == Terrain.PLAIN) & (self.state.terrain == Terrain.CITY)).tolist()
        for seat in np.flatnonzero(~self._players["dead"]).tolist():
            own = [cell for cell in built if self._owner[cell] == seat]
            yield Move(seat, f"build at {self._place(own[0])}") if own else self._move(seat)
        yield from (Mark(f"{self._names[self._owner[cell]]} builds a castle at {self._place(cell)}") for cell in built)
        yield from map(Mark, self._events())
        self._remember()

    def figures(self, info: Mapping[str, Any]) -> Figures:
        return {key.capitalize(): dict(enumerate(self.state.players[key])) for key in ("land", "army")}

    def grid(self, player: int | None) -> Grid:
        return render.tiles(self.game, self.state, player).as_grid()

    def draw_cell(self, canvas: Canvas, look: int) -> tuple[Color, float]:
        return draw_look(canvas, look, render.COLORS)

    def _remember(self) -> None:
        """The game before the next step."""
        state = self.state
        self._players, self._terrain = state.players.copy(), state.terrain.copy()
        self._owner, self._army = state.owner.copy(), state.army.copy()

    def _move(self, seat: int) -> Move:
        move = int(self.state.chosen[seat])
        if self.state.illegal[seat]:
            return Move(seat, "an action that cannot be carried out", illegal=True)
        if move == SURRENDER:
            return Move(seat, "surrender")
        if move == pass_move(self.game.shape):
            return Move(seat, "no move")
        army, way = int(self._army[move >> 3]), f"{DIRECTIONS[move >> 1 & 3]} from {self._place(move >> 3)}"
        hindrance = "" if self.state.players[seat].last_move == move else FORESTALLED
        return Move(seat, f"move {'half' if move & 1 else 'all but 1'} of {army:,} {way}{hindrance}")

    def _events(self) -> Iterator[str]:
        state, names, quiet = self.state, self._names, True
        for seat, (before, now) in enumerate(zip(self._players, state.players, strict=True)):
            holder = state.owner[before.general] if before.general < self.game.cells else seat
            if now.departed and not before.departed:
                yield f"{names[seat]} {'forfeits' if self.game.builds else 'leaves the game'}"
            elif holder != seat:
                quiet = False
                hostile = holder != NOBODY and self.game.teams[holder] != self.game.teams[seat]
                yield f"{names[holder]} takes {names[seat]}'s general" if hostile else f"{names[seat]}'s land passes on"
        town = "castle" if self.game.builds else "city"
        taken = (self._terrain == Terrain.CITY) & (state.owner != self._owner) & (state.owner != NOBODY)
        for cell in np.flatnonzero(taken & quiet).tolist():  # The cities that come with a general are no news.
            yield f"{names[state.owner[cell]]} takes the {town} at {self._place(cell)}"

    def _place(self, cell: int) -> str:
        return str(divmod(cell, self.game.shape[1]))
