"""An episode in words, figures and key events, for the replay page."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from eco_civ.config import BOTS
from eco_civ.moves import Act
from eco_civ.render import COLORS
from eco_civ.state import NONE, Piece, State, Work, works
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
        self._remember()

    def players(self) -> list[Participant]:
        bots = [None if bot == NONE else BOTS[bot] for bot in self.game.rules.bots]
        return [Participant(f"Player {seat}", COLORS[seat], bot) for seat, bot in enumerate(bots)]

    def parameters(self) -> dict[str, Any]:
        return {name: value for name, value in super().parameters().items() if name != "opponents"}

    def tell(self, action: list[Any], info: Mapping[str, Any]) -> Iterator[Move | Mark]:
        for seat, (before, now) in enumerate(zip(self._players, self.state.players, strict=True)):
            if now.turns > before.turns:
                last = self.state.ledgers[seat]
                words = self._words(seat, int(last.kind), int(last.row), int(last.option))
                yield Move(seat, words, bool(self.state.reports[seat].illegal))
        yield from map(Mark, self._events())
        self._remember()

    def rewards(self, paid: Sequence[float]) -> dict[int, float]:
        return dict(enumerate(self.state.reports["reward"]))

    def figures(self, info: Mapping[str, Any]) -> Figures:
        keys = {"GDP": "gdp", "Impact": "impact"}
        return {title: dict(enumerate(self.state.players[key])) for title, key in keys.items()}

    def _remember(self) -> None:
        state = self.state
        self._players = state.players.copy()
        self._units, self._tiles = state.units.copy(), state.tiles.copy()

    def _words(self, seat: int, kind: int, row: int, option: int) -> str:
        if kind == Act.NO_OP:
            return "wait"
        if kind == Act.ASSIGN_PROJECT:
            return f"start {_WORKS[works(self.game.config)[option]]} (number {option}) in city {row}"
        if kind > Act.FOUND_CITY:
            return f"buy a {'warrior' if kind == Act.BUY_WARRIOR else 'settler'} in city {row}"
        unit = self._units[seat, row]
        name = f"unit {row}, which does not exist,"
        if unit.health > 0:
            name = f"{Piece(unit.piece).name.lower()} {row} at x {unit.x}, y {unit.y}"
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
