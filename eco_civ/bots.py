"""The scripted players. They know their own pieces and the tiles that they have revealed, and no more."""

from enum import IntEnum

from eco_civ.board import beside, inside, sees
from eco_civ.config import BOTS
from eco_civ.moves import Act, decode, encode, is_enemy, is_legal, may_enter, shape_of
from eco_civ.state import NOBODY, NONE, Piece, Rules, State, Work
from playfield.kernels import Array, Record, below, fill, inline, kernel, wide

RANDOM, GREEN, WARLORD = (BOTS.index(name) for name in ("random", "green", "warlord"))
_ARMY = 3  # A player has one action a turn, so more warriors than this would only stand about.


class Goal(IntEnum):
    FOG = 0
    SITE = 1
    ENEMY = 2


@inline
def choose(state: State, rules: Rules, rng: Array, seat: int, bot: int) -> tuple[int, int, int]:
    return any_legal(state, rules, rng, seat) if bot == RANDOM else by_script(state, rules, seat, bot)


@kernel
def by_script(state: State, rules: Rules, seat: int, bot: int) -> tuple[int, int, int]:
    number = first_legal(state, rules, seat, Act.FOUND_CITY.value)
    if number == NONE:
        number = first_legal(state, rules, seat, Act.ATTACK_UNIT.value)
    if number == NONE and bot == WARLORD:
        number = wage_war(state, rules, seat)
    elif number == NONE:
        number = grow(state, rules, seat, Work.ECO.value if bot == GREEN else Work.DESTRUCTIVE.value)
    if number == NONE:
        number = march(state, rules, seat, Piece.WARRIOR.value, Goal.FOG)
    if number == NONE:
        return Act.NO_OP.value, 0, 0
    return decode(number, state.units.shape[1], state.cities.shape[1], len(rules.projects))


@inline
def any_legal(state: State, rules: Rules, rng: Array, seat: int) -> tuple[int, int, int]:
    """Every legal action is equally likely. Drawing until one is legal is far quicker than listing them."""
    units, cities, projects = state.players[seat].unit_rows, state.players[seat].city_rows, len(rules.projects)
    while True:
        kind, row, option = decode(below(rng, 9 * units + (projects + 2) * cities + 1), units, cities, projects)
        if is_legal(state, rules, seat, kind, row, option):
            return kind, row, option


@kernel
def grow(state: State, rules: Rules, seat: int, work: int) -> int:
    """Build one sort of project in every city, and keep a settler on its way to the next."""
    number = assign(state, rules, seat, work)
    if number != NONE or state.players[seat].city_count == state.cities.shape[1]:
        return number
    if count_units(state, seat, Piece.SETTLER.value) == 0:
        return first_legal(state, rules, seat, Act.BUY_SETTLER.value)
    return march(state, rules, seat, Piece.SETTLER.value, Goal.SITE)


@kernel
def wage_war(state: State, rules: Rules, seat: int) -> int:
    number = NONE
    if count_units(state, seat, Piece.WARRIOR.value) < _ARMY:
        number = first_legal(state, rules, seat, Act.BUY_WARRIOR.value)
        if number == NONE:
            number = assign(state, rules, seat, Work.WARRIOR.value)
    return number if number != NONE else march(state, rules, seat, Piece.WARRIOR.value, Goal.ENEMY)


@kernel
def count_units(state: State, seat: int, piece: int) -> int:
    count = 0
    for row in range(state.players[seat].unit_rows):
        if state.units[seat, row].health > 0 and state.units[seat, row].piece == piece:
            count += 1
    return count


@kernel
def first_legal(state: State, rules: Rules, seat: int, kind: int) -> int:
    rows, options = shape_of(kind, state.players[seat].unit_rows, state.players[seat].city_rows, len(rules.projects))
    for row in range(rows):
        for option in range(options):
            if is_legal(state, rules, seat, kind, row, option):
                return encode(state, rules, kind, row, option)
    return NONE


@kernel
def assign(state: State, rules: Rules, seat: int, work: int) -> int:
    kind = Act.ASSIGN_PROJECT.value
    for row in range(state.players[seat].city_rows):
        for project in range(len(rules.projects)):
            if rules.projects[project].work == work and is_legal(state, rules, seat, kind, row, project):
                return encode(state, rules, kind, row, project)
    return NONE


@inline
def is_goal(tile: Record, seat: int, goal: Goal) -> bool:
    if not sees(tile, seat):
        return goal != Goal.ENEMY
    if goal == Goal.SITE:
        return tile.owner == NOBODY and tile.piece == Piece.NONE
    return goal == Goal.ENEMY and is_enemy(tile, seat)


@kernel
def march(state: State, rules: Rules, seat: int, piece: int, goal: Goal) -> int:
    """The first move of the shortest known way from any unit of a sort to a goal: a breadth-first search."""
    width, kind, reached, done = state.tiles.shape[1], Act.MOVE_UNIT.value, 0, 0
    fill(state.via, NONE)
    for row in range(state.players[seat].unit_rows):
        unit = state.units[seat, row]
        for direction in range(4):
            if unit.piece == piece and is_legal(state, rules, seat, kind, row, direction):
                y, x = beside(unit.y, unit.x, direction)
                reached = reach(state, reached, y, x, encode(state, rules, kind, row, direction))
    while done < reached:
        y, x = divmod(wide(state.queue[done]), width)
        tile, first_move = state.tiles[y, x], wide(state.via[y, x])
        done += 1
        if is_goal(tile, seat, goal):
            return first_move
        if sees(tile, seat) and may_enter(tile, seat, piece):
            for direction in range(4):
                next_y, next_x = beside(y, x, direction)
                reached = reach(state, reached, next_y, next_x, first_move)
    return NONE


@inline
def reach(state: State, reached: int, y: int, x: int, first_move: int) -> int:
    """Queue a tile, unless it is off the map or was reached before. Returns the queue's length."""
    if not inside(state, y, x) or state.via[y, x] != NONE:
        return reached
    state.via[y, x], state.queue[reached] = first_move, y * state.tiles.shape[1] + x
    return reached + 1
