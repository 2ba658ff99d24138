"""All three games in words, for players who read."""

import functools
import itertools
from collections.abc import Iterator, Sequence

from gym_generals.competition.rules import CROWDING, DEATHTOUCH, PRICE, can_build, price
from gym_generals.core.board import is_legal
from gym_generals.core.cells import (
    CITY,
    ENEMY,
    EXPLORED,
    GENERAL,
    OWN,
    ROUND,
    STRUCTURE,
    VISIBLE,
    apart,
    move_of,
    pass_move,
)
from gym_generals.core.custom_map import LETTERS, Terrain
from gym_generals.core.game import GeneralsGame
from gym_generals.core.state import State
from gym_generals.view.text import label, standing
from playfield.text import Command, Moves, Unplayable, Words, labelled, route

DIRECTIONS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
_WAYS = list(DIRECTIONS)
_LARGEST, _NEAR = 5, 3  # how many of one's armies are listed; how near to one's general an enemy army is news


def why_illegal(state: State, seat: int, source: int) -> str:
    if state.owner[source] != seat:
        return "the cell is not its own"
    return "no army can leave" if state.army[source] < 2 else "a mountain or the edge is in the way"


class GeneralsWords(Words):
    game: GeneralsGame

    def rules(self) -> str:
        game, limit = self.game, self.game.max_steps
        allies = [_letter(seat) for seat, team in enumerate(game.teams) if team == game.teams[self.seat]]
        torus = getattr(self.config, "torus", None)  # Only the site's game has it.
        special = {
            f"After {limit} steps the game is a draw.": limit,
            "Who takes a general gets that player's land, with half of its armies.": game.players > 2,
            f"Your team is {', '.join(allies)}. It shares its sight and its victory.": len(allies) > 1,
            "A swamp, ~, loses 1 in every second step. A desert, :, does not grow.": torus is not None,
            "Opposite edges of the board are joined.": torus,
            f"From step {DEATHTOUCH} on, any move onto the enemy general wins.": game.builds,
        }
        return f"""
Generals, for {game.players} players. You are {_letter(self.seat)}. Take the enemy generals to win, which pays 1. \
To lose pays -1.
In each step all players move at once. A move sends all but 1 of a cell's army, or half of it, to the next cell. Your \
own armies add up. Against any other, the smaller is taken from the larger, and the attacker gains the cell only if it \
was the larger. Nobody can enter a mountain.
Generals and owned cities gain 1 in every second step, and all owned cells gain 1 in every {ROUND}th. You see the \
eight cells around each of yours.
A cell is ROW,COL. On the board *a5 is a's general with an army of 5, +b9 is b's city with 9, a3 is a's land with 3, \
and +40 is a city of nobody's. Then . is empty, # a mountain, ? fog, ^ a mountain or a city in the fog, and *? or +? \
an enemy general or a city that is out of sight.
{" ".join(sentence for sentence, holds in special.items() if holds)}"""

    def commands(self) -> Iterator[Command]:
        march = "march there by a shortest known way, a cell in each step, for as long as the army lasts"
        for split, (verb, meaning) in enumerate([("move", march), ("move half", "the same with half of the army")]):
            yield Command(f"{verb} from ROW,COL to ROW,COL", meaning, functools.partial(self._march, split))
            yield Command(
                f"{verb} from ROW,COL {'|'.join(DIRECTIONS)}", "one cell", functools.partial(self._step, split)
            )
        if self.game.builds:
            cost = f"{PRICE} of its army, and for each of your cities and your general up to {CROWDING} more"
            yield Command("build at ROW,COL", f"make your land a city, for {cost}, less 2 a cell between", self._build)
        yield from self.waiting()

    def view(self, state: State) -> str:
        game, planes = self.game, (state.known[self.seat], state.terrain, state.owner, state.army)
        swamps_show = itertools.repeat(bool(state.revision[0]))
        labels = list(map(_as_seen, *(plane.tolist() for plane in planes), swamps_show))
        width, shown = game.shape[1], int(state.map.width)
        rows = [labels[start : start + shown] for start in range(0, state.map.height * width, width)]
        totals = zip(state.players["army"].tolist(), state.players["land"].tolist(), strict=True)
        scores = (
            f"{_letter(seat)}{' (you)' * (seat == self.seat)}: army {army}, land {land}, {standing(game, state, seat)}"
            for seat, (army, land) in enumerate(totals)
        )
        armies = "; ".join(f"{state.army[cell]} at {self._place(cell)}" for cell in self._largest(state)) or "none"
        return "\n".join(
            [*(line.removesuffix(", ") for line in scores), labelled(rows), f"Your largest armies: {armies}."]
        )

    def describe(self, state: State, move: Sequence[int]) -> str:
        number, idle = move[0], pass_move(self.game.shape)
        if number > idle:
            return f"build at {self._place(number - idle - 1)}"
        if not 0 <= number < idle:
            return "wait"
        return f"move{' half' * (number & 1)} from {self._place(number >> 3)} {_WAYS[number >> 1 & 3]}"

    def examples(self, state: State) -> list[str]:
        found = []
        for cell in self._largest(state)[:1]:
            sides = enumerate(state.terrain[self.game.rules.neighbours[cell]].tolist())
            found = [self.describe(state, [move_of(cell, way, 0)]) for way, near in sides if near != Terrain.MOUNTAIN]
        return [*found, "wait 10"]

    def idle(self, state: State) -> list[int]:
        return [pass_move(self.game.shape)]

    def news(self, state: State) -> Iterator[str]:
        known, home = state.known[self.seat], state.players["general"].item(self.seat)
        enemies = (known & (VISIBLE | ENEMY) == VISIBLE | ENEMY).nonzero()[0].tolist()
        if enemies:
            yield "an enemy is in sight"
        for cell in enemies:
            if known.item(cell) & GENERAL:
                yield f"an enemy general is at {self._place(cell)}"
        if any(state.army.item(cell) > 1 and apart(cell, home, self.game.shape[1]) <= _NEAR for cell in enemies):
            yield "an enemy army is near your general"

    def _step(self, split: int, state: State, row: int, col: int, way: str) -> Moves:
        move = move_of(self._cell(state, row, col), _WAYS.index(way), split)
        if not self._is_legal(state, move):
            raise Unplayable(f"at {row},{col}, {why_illegal(state, self.seat, move >> 3)}")
        return [[move]]

    def _march(self, split: int, state: State, row: int, col: int, to_row: int, to_col: int) -> Moves:
        """The way leads around all mountains and cities but one's own."""
        cell, goal = self._cell(state, row, col), self._cell(state, to_row, to_col)
        known, neighbours = state.known[self.seat].tolist(), self.game.rules.neighbours

        def exits(here: int) -> Iterator[tuple[int, int]]:
            sides = enumerate(neighbours[here].tolist())
            return ((way, near) for way, near in sides if near == goal or known[near] & (STRUCTURE | OWN) != STRUCTURE)

        first, *later = route(cell, goal, exits)
        yield from self._step(split, state, row, col, _WAYS[first])
        cell = neighbours.item(cell, first)
        for way in later:
            if not self._is_legal(state, move_of(cell, way, 0)):
                return
            yield [move_of(cell, way, 0)]
            cell = neighbours.item(cell, way)

    def _build(self, state: State, row: int, col: int) -> Moves:
        cell, rules = self._cell(state, row, col), self.game.rules
        if not can_build(state, rules, self.seat, cell):
            raise Unplayable(f"it needs plain land of yours with an army of {price(state, rules, self.seat, cell)}")
        return [[pass_move(self.game.shape) + 1 + cell]]

    def _is_legal(self, state: State, move: int) -> bool:
        return is_legal(state, self.game.rules, self.seat, move)

    def _largest(self, state: State) -> list[int]:
        cells = ((state.owner == self.seat) & (state.army > 1)).nonzero()[0]
        return sorted(cells.tolist(), key=state.army.item, reverse=True)[:_LARGEST]

    def _cell(self, state: State, row: int, col: int) -> int:
        if row >= state.map.height or col >= state.map.width:
            raise Unplayable(f"{row},{col} is off the board")
        return row * self.game.shape[1] + col

    def _place(self, cell: int) -> str:
        return "{},{}".format(*divmod(cell, self.game.shape[1]))


def _letter(seat: int) -> str:
    return LETTERS[seat].lower()


@functools.lru_cache(4096)
def _as_seen(known: int, terrain: int, owner: int, army: int, swamps_show: bool) -> str:
    if known & VISIBLE:
        return label(terrain, owner, army)
    if swamps_show and terrain == Terrain.SWAMP:
        return "~"
    if known & STRUCTURE:
        return "+?" if known & CITY else "#" if known & EXPLORED else "^"
    return "*?" if known & GENERAL else "?"
