"""An episode in words, figures and key events, for the replay page."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from eco_civ import board, render
from eco_civ.config import BOTS
from eco_civ.moves import Act, decode
from eco_civ.render import COLORS, Look
from eco_civ.state import NONE, Pace, Piece, State
from eco_civ.words import deed
from playfield.render import LIGHT, Canvas, Figures, Grid, Mark, Move, Participant, Story

_FIGURES = {
    "GDP": "gdp",
    "Impact": "impact",
    "Eco projects finished": "eco_projects",
    "Destructive projects finished": "destructive_projects",
    "Money": "money",
}
_FIRSTS = (
    ("resources_destroyed", "destroys its first resource", "resources"),
    ("eliminated", "is eliminated", "eliminations"),
)


class CivilizationStory(Story):
    state: State
    cell_size = 40

    def __init__(self, game: Any, state: State) -> None:
        super().__init__(game, state)
        self._told = [0] * len(state.players)  # how many turns of each player
        self._carried = state.carried.copy()
        self._remember()

    def players(self) -> list[Participant]:
        bots = [None if bot == NONE else BOTS[bot] for bot in self.game.rules.bots]
        return [Participant(f"Player {seat}", COLORS[seat], bot) for seat, bot in enumerate(bots)]

    def tell(self, action: list[Any], info: Mapping[str, Any]) -> Iterator[Move | Mark]:
        """A step is told as its round. Scripted players who open the next round have moved too, and are told there."""
        state, ahead = self.state, self.game.pace == Pace.SOLO and not self.state.clock.terminated
        for seat, turns in enumerate(state.players["turns"].tolist()):
            due = min(turns, int(state.clock.steps)) if ahead else turns
            for turn in range(self._told[seat], due):
                move = self._deed(seat, turn)._replace(illegal=state.reports["illegal"].item(seat))
                if turns > due:
                    places = [*move.places, *self._deed(seat, due).places]
                    move = move._replace(words=f"{move.words}, then opens the next round", places=places)
                yield move
            self._told[seat] = due
        yield from self._events()
        self._remember()

    def describe(self, player: int, move: list[Any]) -> Move:
        config = self.game.config
        kind, row, option = decode(move[0], config.max_units_per_agent, config.max_cities, config.max_projects)
        unit = self.state.units[player, row if kind <= Act.FOUND_CITY else 0]
        return self._move(player, kind, row, option, unit.piece * (unit.health > 0), int(unit.x), int(unit.y))

    def rewards(self, paid: Sequence[float]) -> dict[int, float]:
        """The opponents' are those of the round. The caller's is what it was paid."""
        earlier, self._carried = self._carried, self.state.carried * (not self.state.clock.terminated)
        rewards = self.state.reports["reward"]
        return dict(enumerate([rewards[0], *(rewards + earlier - self._carried)[1:]]))

    def figures(self, info: Mapping[str, Any]) -> Figures:
        return {title: dict(enumerate(self.state.players[key].tolist())) for title, key in _FIGURES.items()}

    def grid(self, player: int | None) -> Grid:
        return Grid(self._looks[-1 if player is None else player])

    def draw_cell(self, canvas: Canvas, look: int) -> None:
        shown, side = Look.of(look), self.cell_size
        canvas.rect(0, 0, side, side, render.GROUNDS[shown.ground])
        canvas.rect(0, 0, side, side, LIGHT, outline=0.3)
        render.draw_look(canvas, 0, 0, side, shown)

    def legend(self) -> dict[str, int]:
        fog = {"seen by nobody": Look(render.UNREVEALED), "fog": Look(render.HIDDEN)}
        return {words: look.number() for words, look in (render.LEGEND | fog).items()}

    def _remember(self) -> None:
        self._looks = render.looks(self.state, self.game.config)
        self._players, self._tiles = self.state.players.copy(), self.state.tiles.copy()

    def _deed(self, seat: int, turn: int) -> Move:
        return self._move(seat, *self.state.deeds.item(seat, turn % 2))

    def _move(self, seat: int, kind: int, row: int, option: int, piece: int, x: int, y: int) -> Move:
        """The last three are those of the unit in this row."""
        name = f"{Piece(piece).name.lower()} {row} at x {x}, y {y}" if piece else f"unit {row}, which does not exist,"
        words = deed(self.game.config, kind, row, option, name).rstrip(",")
        if kind == Act.NO_OP:
            return Move(seat, words)
        if kind > Act.FOUND_CITY:
            city = self.state.cities[seat, row]
            return Move(seat, words, places=[[(city.y, city.x)]] if city.health else ())
        cells = [(y, x)] if kind == Act.FOUND_CITY else [(y, x), board.beside(y, x, option)]
        return Move(seat, words, places=[cells] if piece else ())

    def _events(self) -> Iterator[Mark]:
        before, now, names = self._tiles, self.state.tiles, self.names
        was_city, is_city = before["piece"] == Piece.CITY.value, now["piece"] == Piece.CITY.value
        changed = (was_city != is_city) | (is_city & (before["side"] != now["side"]))
        for y, x in zip(*changed.nonzero(), strict=True):
            old, new, place = before[y, x].side, now[y, x].side, f"at x {x}, y {y}"
            if not was_city[y, x]:
                yield Mark(f"{names[new]} founds a city {place}", "new cities", [new])
            elif is_city[y, x]:
                yield Mark(f"{names[new]} captures {names[old]}'s city {place}", "lost cities", [new, old])
            else:
                yield Mark(f"{names[old]}'s city {place} is razed", "lost cities", [old])
        for key, words, kind in _FIRSTS:
            for seat in ((self.state.players[key] > 0) & (self._players[key] == 0)).nonzero()[0]:
                yield Mark(f"{names[seat]} {words}", kind, [seat])
