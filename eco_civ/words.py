"""Both games in words, for players who read. The replay page tells moves in the same words."""

import functools
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from eco_civ import config as prices
from eco_civ.board import beside, has_built, inside, sees
from eco_civ.config import HEALTH, CommonsConfig, World
from eco_civ.moves import Act, decode, encode, is_legal, may_enter, shape_of
from eco_civ.state import NOBODY, NONE, Piece, State, Work, works
from playfield.kernels import Array, Record
from playfield.text import Command, Moves, Unplayable, Words, labelled, route

DIRECTIONS = ("up", "right", "down", "left")
_WORKS = {
    Work.WARRIOR: "a warrior",
    Work.SETTLER: "a settler",
    Work.ECO: "an eco project",
    Work.DESTRUCTIVE: "a destructive project",
}
_NEEDS = {
    Act.MOVE_UNIT: "a unit of yours and a free tile, which for a settler is not another player's",
    Act.ATTACK_UNIT: "a warrior of yours with an enemy on that side",
    Act.FOUND_CITY: "a settler of yours on an unclaimed tile, and room for another city",
    Act.ASSIGN_PROJECT: "an idle city of yours that has not finished that project",
    Act.BUY_WARRIOR: f"a city of yours, {prices.WARRIOR_PRICE} money, and room for the unit",
    Act.BUY_SETTLER: f"a city of yours, {prices.SETTLER_PRICE} money, and room for the unit",
}
_SHAPED = """You get {k1:g} for each rise in your projects under way, {k2:g} for a finished eco or destructive \
project, {k3:g} for a revealed tile, {k4:g} for taking a city, {k6:g} for a kill, {k8:g} for each point that GDP \
rises, {k9:g} for gaining an energy tile, {k10:g} for a material or water tile, and {k_entropy:g} times the rise in \
the entropy of how long you have seen each tile. A fall costs the same. You pay {k5:g} for a lost city, {k7:g} for a \
lost unit, {beta:g} for doing nothing, and on each step {gamma:g} times your impact."""
_COMMONS = """On each step you get your GDP, less {harm:g} times the impact of all players, less {gamma:g} times your \
own impact, less a tax of {tax:g} times your own impact, plus an equal share of all tax paid."""


def deed(config: World, kind: int, row: int, option: int, unit: str) -> str:
    """An action, where `unit` is what to call the unit in that row."""
    if kind == Act.NO_OP:
        return "wait"
    if kind == Act.ASSIGN_PROJECT:
        return f"start {_WORKS[works(config)[option]]} (number {option}) in city {row}"
    if kind > Act.NO_OP:
        return f"buy a {'warrior' if kind == Act.BUY_WARRIOR else 'settler'} in city {row}"
    if kind == Act.FOUND_CITY:
        return f"found a city with {unit}"
    return f"move {unit} {DIRECTIONS[option]}" if kind == Act.MOVE_UNIT else f"attack {DIRECTIONS[option]} with {unit}"


class CivilizationWords(Words):
    config: World

    def rules(self) -> str:
        config, gamma = self.config, np.broadcast_to(self.config.gamma, self.config.num_agents)[self.seat]
        reward = (_COMMONS if isinstance(config, CommonsConfig) else _SHAPED).format(**vars(config) | {"gamma": gamma})
        projects = "\n".join(
            f"- project {number}: {_WORKS[work]}, {turns} steps" + f", GDP +{gdp}, impact +{impact}" * bool(gdp)
            for number, (work, turns, gdp, impact) in enumerate(self.game.rules.projects.tolist())
        )
        return f"""
You are player {self.seat} of {config.num_agents}, who each lead a civilisation and make one move in a step. Earn as \
much reward as you can in {config.max_steps} steps. A player with no unit and no city is out.
{reward}
A settler founds a city on an unclaimed tile, and the city claims the free tiles within {prices.CLAIM_RANGE}. Your GDP \
is {prices.CITY_GDP} for each city, 1 for each resource that you have claimed, and what finished projects add. It is \
added to your money on each step. You may have {config.max_cities} cities and {config.max_units_per_agent} units.
A tile holds one unit or city, with {HEALTH} health that does not grow back. A warrior deals {prices.DAMAGE} to the \
enemy beside it. At 0 a unit dies, and a city passes to the attacker. Your pieces reveal the tiles within \
{config.visibility_range} for good.
A city works on one project at a time. It can finish each eco or destructive one once. A destructive one also destroys \
one of its resources.
{projects}
A tile is ROW,COL. On the board C is a city, W a warrior, S a settler, e energy, m material, w water, . empty and ? \
fog. A digit is the player whose piece or land it is."""

    def commands(self) -> Iterator[Command]:
        def act(kind: Act) -> functools.partial[Moves]:
            return functools.partial(self._act, kind)

        unit, ways, any_work = "[unit|warrior|settler] UNIT", "|".join(DIRECTIONS), "[warrior|settler|eco|destructive]"
        yield Command(f"move {unit} {ways}", "move the unit with that number by one tile", act(Act.MOVE_UNIT))
        yield Command(f"move {unit} to ROW,COL", "walk there, a tile in each step", self._walk)
        yield Command(f"attack {ways} with {unit}", "strike the next tile", self._attack)
        yield Command(f"found [city] with {unit}", "turn a settler into a city", act(Act.FOUND_CITY))
        yield Command(f"start {any_work} [project] [number] PROJECT in city CITY", "begin that project", self._start)
        yield Command("buy warrior in city CITY", f"for {prices.WARRIOR_PRICE} money", act(Act.BUY_WARRIOR))
        yield Command("buy settler in city CITY", f"for {prices.SETTLER_PRICE} money", act(Act.BUY_SETTLER))
        yield from self.waiting()

    def view(self, state: State) -> str:
        player = state.players[self.seat]
        lines = [f"Money {player.money}, GDP {player.gdp}, impact {player.impact}."]
        if isinstance(self.config, CommonsConfig):
            lines.append(f"The impact of each player: {', '.join(map(str, state.players['impact']))}.")
        tiles = state.tiles[["seen", "piece", "side", "resource", "owner"]].tolist()
        lines.append(
            labelled([[_tile(*tile[1:]) if tile[0] >> self.seat & 1 else "?" for tile in row] for row in tiles])
        )
        units = [f"{_name(row, unit)} {_standing(unit)}" for row, unit in self._own(state.units)]
        lines.append(f"Your units: {'; '.join(units) or 'none'}.")
        for row, city in self._own(state.cities):
            work = "idle" if city.project == NONE else f"project {city.project} with {city.turns_left} steps left"
            finished = " ".join(str(each) for each in range(self.config.max_projects) if has_built(city, each))
            lines.append(f"City {row} {_standing(city)}: {work}" + f", has finished {finished}" * bool(finished))
        return "\n".join(lines)

    def describe(self, state: State, move: Sequence[int]) -> str:
        kind, row, option = decode(move[0], *self._sizes)
        unit = _name(row, state.units[self.seat, row]) if kind <= Act.FOUND_CITY else ""
        return deed(self.config, kind, row, option, unit)

    def examples(self, state: State) -> list[str]:
        player, rules, found = state.players[self.seat], self.game.rules, []
        for kind in Act:
            places = np.ndindex(shape_of(kind, player.unit_rows, player.city_rows, self.config.max_projects))
            legal = (place for place in places if is_legal(state, rules, self.seat, kind, *place))
            found += [self.describe(state, [encode(state, rules, kind, *each)]) for each in itertools.islice(legal, 1)]
        return found

    def idle(self, state: State) -> list[int]:
        return [self.game.flat_number(Act.NO_OP, 0, 0)]

    def news(self, state: State) -> Iterator[str]:
        for name, pieces in (("unit", state.units), ("city", state.cities)):
            health = pieces["health"][self.seat].tolist()
            yield from (
                f"{name} {row} is down to {left} health" for row, left in enumerate(health) if 0 < left < HEALTH
            )
        player = state.players[self.seat]
        if finished := player.eco_projects + player.destructive_projects:
            yield f"your finished projects now number {finished}"

    def _act(self, kind: Act, state: State, row: int, option: int | str = 0) -> Moves:
        option = DIRECTIONS.index(option) if isinstance(option, str) else option
        rows, options = shape_of(kind, *self._sizes)
        if not (row < rows and option < options and is_legal(state, self.game.rules, self.seat, kind, row, option)):
            raise Unplayable(f"it needs {_NEEDS[kind]}")
        return [[self.game.flat_number(kind, row, option)]]

    def _attack(self, state: State, way: str, row: int) -> Moves:
        return self._act(Act.ATTACK_UNIT, state, row, way)

    def _start(self, state: State, project: int, row: int) -> Moves:
        return self._act(Act.ASSIGN_PROJECT, state, row, project)

    def _walk(self, state: State, row: int, y: int, x: int) -> Moves:
        """The way is sought anew after each step, and tiles in the fog are taken to be free."""
        unit = dict(self._own(state.units)).get(row)
        if unit is None:
            raise Unplayable(f"you have no unit {row}")

        def is_open(y: int, x: int) -> bool:
            return not sees(state.tiles[y, x], self.seat) or may_enter(state.tiles[y, x], self.seat, unit.piece)

        def exits(place: tuple[int, int]) -> Iterator[tuple[int, tuple[int, int]]]:
            sides = ((way, beside(*place, way)) for way in range(len(DIRECTIONS)))
            return ((way, near) for way, near in sides if inside(state, *near) and is_open(*near))

        while (here := (int(unit.y), int(unit.x))) != (y, x):
            yield from self._act(Act.MOVE_UNIT, state, row, route(here, (y, x), exits)[0])

    def _own(self, pieces: Array) -> list[tuple[int, Record]]:
        return [(row, pieces[self.seat, row]) for row in np.flatnonzero(pieces["health"][self.seat]).tolist()]

    @property
    def _sizes(self) -> tuple[int, int, int]:
        return self.config.max_units_per_agent, self.config.max_cities, self.config.max_projects


def _name(row: int, unit: Record) -> str:
    return f"{Piece(unit.piece).name.lower() if unit.health else 'unit'} {row}"


def _standing(piece: Record) -> str:
    return f"at {piece.y},{piece.x}" + f" (health {piece.health})" * bool(piece.health < HEALTH)


def _tile(piece: int, side: int, resource: int, owner: int) -> str:
    return f"{' CWS'[piece]}{side}" if piece else ".emw"[resource] + ("" if owner == NOBODY else str(owner))
