"""An episode in words, figures and key events, for the replay page."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from eco_civ.config import BOTS
from eco_civ.moves import Act
from eco_civ.render import COLORS
from eco_civ.state import NONE, Pace, Piece, State, Work, works
from playfield.kernels import Record
from playfield.render import Figures, Mark, Move, Participant, Story

_DIRECTIONS = ("up", "right", "down", "left")
_WORKS = {
    Work.WARRIOR: "a warrior",
    Work.SETTLER: "a settler",
    Work.ECO: "an eco project",
    Work.DESTRUCTIVE: "a destructive project",
}


class CivilizationStory(Story):
    state: State

    def __init__(self, game: Any, state: State) -> None:
        super().__init__(game, state)
        self._told = [0] * len(state.players)  # how many turns of each player
        self._carried = state.carried.copy()
        self._remember()

    def players(self) -> list[Participant]:
        bots = [None if bot == NONE else BOTS[bot] for bot in self.game.rules.bots]
        return [Participant(f"Player {seat}", COLORS[seat], bot) for seat, bot in enumerate(bots)]

    def parameters(self) -> dict[str, Any]:
        return {name: value for name, value in super().parameters().items() if name != "opponents"}

    def tell(self, action: list[Any], info: Mapping[str, Any]) -> Iterator[Move | Mark]:
        """A step is told as its round. Scripted players who open the next round have moved too, and are told there."""
        state, ahead = self.state, self.game.pace == Pace.SOLO and not self.state.clock.terminated
        for seat, turns in enumerate(state.players["turns"].tolist()):
            due = min(turns, int(state.clock.steps)) if ahead else turns
            for turn in range(self._told[seat], due):
                yield Move(seat, self._words(state.deeds[seat, turn % 2]), bool(state.reports[seat].illegal))
            self._told[seat] = due
        yield from map(Mark, self._events())
        self._remember()

    def rewards(self, paid: Sequence[float]) -> dict[int, float]:
        """The opponents' are those of the round. The caller's is what it was paid."""
        earlier, self._carried = self._carried, self.state.carried * (not self.state.clock.terminated)
        rewards = self.state.reports["reward"]
        return dict(enumerate([rewards[0], *(rewards + earlier - self._carried)[1:]]))

    def figures(self, info: Mapping[str, Any]) -> Figures:
        keys = {"GDP": "gdp", "Impact": "impact"}
        return {title: dict(enumerate(self.state.players[key])) for title, key in keys.items()}

    def _remember(self) -> None:
        self._players, self._tiles = self.state.players.copy(), self.state.tiles.copy()

    def _words(self, deed: Record) -> str:
        kind, row, option, piece, x, y = deed.item()
        if kind == Act.NO_OP:
            return "wait"
        if kind == Act.ASSIGN_PROJECT:
            return f"start {_WORKS[works(self.game.config)[option]]} (number {option}) in city {row}"
        if kind > Act.FOUND_CITY:
            return f"buy a {'warrior' if kind == Act.BUY_WARRIOR else 'settler'} in city {row}"
        name = f"{Piece(piece).name.lower()} {row} at x {x}, y {y}" if piece else f"unit {row}, which does not exist,"
        if kind == Act.FOUND_CITY:
            return f"found a city with {name}".rstrip(",")
        if kind == Act.MOVE_UNIT:
            return f"move {name} {_DIRECTIONS[option]}"
        return f"attack {_DIRECTIONS[option]} with {name}".rstrip(",")

    def _events(self) -> Iterator[str]:
        before, now = self._tiles, self.state.tiles
        was_city, is_city = before["piece"] == Piece.CITY, now["piece"] == Piece.CITY
        for y, x in np.argwhere((was_city != is_city) | (is_city & (before["side"] != now["side"]))).tolist():
            old, new, place = f"Player {before[y, x].side}", f"Player {now[y, x].side}", f"at x {x}, y {y}"
            if not was_city[y, x]:
                yield f"{new} founds a city {place}"
            elif is_city[y, x]:
                yield f"{new} captures {old}'s city {place}"
            else:
                yield f"{old}'s city {place} is razed"
        for seat, (old, new) in enumerate(zip(self._players, self.state.players, strict=True)):
            if new.resources_destroyed and not old.resources_destroyed:
                yield f"Player {seat} destroys its first resource"
            if new.eliminated and not old.eliminated:
                yield f"Player {seat} is eliminated"
