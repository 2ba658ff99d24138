"""An episode in words, figures and key events, and its board as cells, for the replay page."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from gym_generals import render
from gym_generals.config import PYTHON
from gym_generals.play import ACTION_SIZE
from gym_generals.spaces import as_move, pass_move
from gym_generals.state import CITY, ENEMY, GENERAL, OWNED, VISIBLE, State
from gym_generals.tiles import draw_look
from playfield.render import Canvas, Color, Figures, Grid, Mark, Move, Participant, Story

DIRECTIONS = ("up", "down", "left", "right")
FORESTALLED = ": forestalled by an earlier move"


class GeneralsStory(Story):
    state: State

    def __init__(self, game: Any, state: State) -> None:
        super().__init__(game, state)
        self._config = game.config
        self._names = [
            f"{name} {letter}" if len(set(game.config.ids)) == 1 else name
            for name, letter in zip(game.config.ids, "AB", strict=True)
        ]
        self._board, self._army = state.board.copy(), state.army.copy()  # before the step
        self._met, self._found = False, [False, False]

    def players(self) -> list[Participant]:
        npc = "an agent in Python" if self._config.npc == PYTHON else self._config.npc
        bots = None, None if self.game.agents else npc
        return [Participant(*each) for each in zip(self._names, self._config.colors, bots, strict=True)]

    def parameters(self) -> dict[str, Any]:
        return {name: value for name, value in super().parameters().items() if name not in ("ids", "colors", "npc")}

    def tell(self, action: list[Any], info: Mapping[str, Any]) -> Iterator[Move | Mark]:
        size = 1 if self._config.flat else ACTION_SIZE
        for seat in range(2):
            if given := action[seat * size : (seat + 1) * size]:  # A built-in npc's move is not in the row.
                yield self._move(seat, as_move(given, self.game.shape))
        yield from map(Mark, self._events())
        self._board[:], self._army[:] = self.state.board, self.state.army

    def figures(self, info: Mapping[str, Any]) -> Figures:
        return {key.capitalize(): dict(enumerate(self.state.players[key])) for key in ("land", "army")}

    def grid(self, player: int | None) -> Grid:
        return render.tiles(self.state, self.game.shape, player).as_grid()

    def draw_cell(self, canvas: Canvas, look: int) -> tuple[Color, float]:
        return draw_look(canvas, look, self._config.colors)

    def _move(self, seat: int, move: int) -> Move:
        if move == pass_move(self.game.shape):
            return Move(seat, "pass")
        cell, direction, split = move >> 3, move >> 1 & 3, move & 1
        army, way = int(self._army[cell]), f"{DIRECTIONS[direction]} from {self._place(cell)}"
        if not self.state.illegal[seat]:
            meant, sent = army // 2 if split else army - 1, int(self.state.sent[seat])
            hindrance = "" if sent == meant else f": attacked first, so only {sent:,} left" if sent else FORESTALLED
            return Move(seat, f"move {meant:,} of {army:,} {way}{hindrance}")
        if not self._board[cell] >> seat & 1:
            why = "the cell is not its own"
        else:
            why = "no army can leave" if army < 2 else "a mountain or the edge is in the way"
        return Move(seat, f"move {way}: {why}", illegal=True)

    def _events(self) -> Iterator[str]:
        board, known, names = self.state.board, self.state.known, self._names
        if not self._met and (known & (VISIBLE | ENEMY) == VISIBLE | ENEMY).any():
            self._met = True
            yield "the armies sight each other"
        taken = np.flatnonzero(((board ^ self._board) & OWNED != 0) & (board & (GENERAL | CITY) != 0)).tolist()
        generals = [cell for cell in taken if board[cell] & GENERAL]
        for cell in generals or taken:  # The cities that come with a general are no news.
            seat = int(board[cell] & OWNED) - 1
            whose = f"{names[1 - seat]}'s" if self._board[cell] & OWNED else "the"
            yield f"{names[seat]} takes {whose} {'general' if generals else 'city'} at {self._place(cell)}"
        for seat in () if generals else range(2):
            if not self._found[seat] and known[seat, self.state.players[1 - seat].general] & VISIBLE:
                self._found[seat] = True
                yield f"{names[seat]} finds {names[1 - seat]}'s general"

    def _place(self, cell: int) -> str:
        return str(divmod(cell, self.game.shape[1]))
