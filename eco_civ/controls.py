"""A civilisation by hand. The game waits for each turn, and an illegal order does not use one up."""

from typing import Any

from eco_civ.moves import Act, is_legal
from eco_civ.render import tile_box
from eco_civ.state import Piece, works
from playfield.render import Box, Controls, inside

_DIRECTIONS = ("up", "right", "down", "left")
_CITY_ORDERS = {"w": Act.BUY_WARRIOR, "s": Act.BUY_SETTLER}


class CivilizationControls(Controls):
    player = 0

    def __init__(self, game: Any, state: Any) -> None:
        super().__init__(game, state)
        self._selected = self._pieces()[0]
        self._order: tuple[int, int, int] | None = None
        self._message = ""

    def help(self) -> list[str]:
        projects = ", ".join(f"{i} {work.name.lower()}" for i, work in enumerate(works(self.game.config)[:10]))
        return [
            f"Click or Tab: select a unit or city     Space: let the turn pass     {self._message}",
            "A unit.  Arrows: move or attack     F: a settler founds a city",
            f"A city.  W, S: buy a warrior, a settler     Projects: {projects}",
        ]

    def press(self, key: str) -> None:
        pieces, (is_city, row) = self._pieces(), self._selected
        if key == "tab" and pieces:
            self._selected = next((piece for piece in pieces if piece > self._selected), pieces[0])
        elif key == "space":
            self._try((Act.NO_OP, 0, 0))
        elif key in _DIRECTIONS and not is_city:
            self._try(*((kind, row, _DIRECTIONS.index(key)) for kind in (Act.MOVE_UNIT, Act.ATTACK_UNIT)))
        elif key == "f" and not is_city:
            self._try((Act.FOUND_CITY, row, 0))
        elif key in _CITY_ORDERS and is_city:
            self._try((_CITY_ORDERS[key], row, 0))
        elif key.isdecimal() and is_city and int(key) < self.game.config.max_projects:
            self._try((Act.ASSIGN_PROJECT, row, int(key)))

    def click(self, x: float, y: float, right: bool) -> None:
        self._selected = next((piece for piece in self._pieces() if inside(self._box(piece), x, y)), self._selected)

    def action(self) -> Any:
        order, self._order = self._order, None
        thing = self._thing(self._selected)
        self._place = int(thing.y), int(thing.x)
        return order and self.game.action_of(*order)

    def feedback(self, info: dict[str, Any]) -> None:
        """Where the selected piece is gone, select the city that it founded, or else any piece."""
        pieces, tile = self._pieces(), self.state.tiles[self._place]
        if pieces and self._selected not in pieces:
            self._selected = (True, int(tile.row)) if tile.piece == Piece.CITY and tile.side == 0 else pieces[0]

    def marks(self) -> list[Box]:
        return [self._box(self._selected)] if self._selected in self._pieces() else []

    def _try(self, *orders: tuple[int, int, int]) -> None:
        self._order = next((order for order in orders if is_legal(self.state, self.game.rules, 0, *order)), None)
        self._message = "" if self._order else "That cannot be done now."

    def _pieces(self) -> list[tuple[bool, int]]:
        """Each of the player's pieces: whether it is a city, and its row."""
        tables = enumerate((self.state.units[0], self.state.cities[0]))
        return [(bool(kind), row) for kind, table in tables for row in table["health"].nonzero()[0].tolist()]

    def _thing(self, piece: tuple[bool, int]) -> Any:
        return (self.state.cities if piece[0] else self.state.units)[0, piece[1]]

    def _box(self, piece: tuple[bool, int]) -> Box:
        return tile_box(self.game.config, int(self._thing(piece).y), int(self._thing(piece).x))
