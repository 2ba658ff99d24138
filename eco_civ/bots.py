"""The scripted players. They know the prices, their own pieces and the tiles that they have revealed."""

from enum import IntEnum

from eco_civ.board import beside, inside, sees
from eco_civ.commons import net_price
from eco_civ.config import BOTS
from eco_civ.moves import Act, decode, encode, is_enemy, is_legal, may_enter, shape_of
from eco_civ.observe import viewer
from eco_civ.state import NOBODY, NONE, Piece, Rules, State, Term, Work
from playfield.kernels import Array, Record, below, fill, inline, kernel, wide
from playfield.players import Turn

RANDOM, GREEN, POLLUTER, WARLORD, PRAGMATIST, RECIPROCATOR = range(len(BOTS))
_ARMY = 3  # A player has one action a turn, so more warriors than this would only stand about.


class Goal(IntEnum):
    FOG = 0
    SITE = 1
    ENEMY = 2


@inline
def choose(state: State, rules: Rules, rng: Array, seat: int, bot: int) -> tuple[int, int, int]:
    return any_legal(state, rules, rng, seat, bot) if bot == RANDOM else by_script(state, rules, seat, bot)


@kernel
def script(state: State, rules: Rules, seat: int, turn: Turn) -> None:
    """In a game of turns, it is the move of the player whose turn it is."""
    kind, row, option = choose(state, rules, turn.rng, viewer(state, rules, seat), turn.bot[0])
    turn.move[0] = encode(state, rules, kind, row, option)


@kernel
def by_script(state: State, rules: Rules, seat: int, bot: int) -> tuple[int, int, int]:
    number = first_legal(state, rules, seat, Act.FOUND_CITY.value)
    if number == NONE:
        number = first_legal(state, rules, seat, Act.ATTACK_UNIT.value)
    if number == NONE and bot == WARLORD:
        number = wage_war(state, rules, seat)
    elif number == NONE:
        number = grow(state, rules, seat, project_for(state, rules, seat, bot))
    if number == NONE:
        number = march(state, rules, seat, Piece.WARRIOR.value, Goal.FOG)
    if number == NONE:
        return Act.NO_OP.value, 0, 0
    return decode(number, state.units.shape[1], state.cities.shape[1], len(rules.projects))


@inline
def any_legal(state: State, rules: Rules, rng: Array, seat: int, bot: int) -> tuple[int, int, int]:
    """Every legal action is equally likely. Drawing until one is legal is far quicker than listing them."""
    units, cities, projects = state.players[seat].unit_rows, state.players[seat].city_rows, len(rules.projects)
    while True:
        kind, row, option = decode(below(rng, 9 * units + (projects + 2) * cities + 1), units, cities, projects)
        if is_legal(state, rules, seat, kind, row, option):
            return kind, row, option


@kernel
def project_for(state: State, rules: Rules, seat: int, bot: int) -> int:
    if bot == PRAGMATIST:
        return best_project(state, rules, seat)
    green = bot == GREEN or (bot == RECIPROCATOR and others_are_green(state, seat))
    return assign(state, rules, seat, Work.ECO.value if green else Work.DESTRUCTIVE.value)


@inline
def others_are_green(state: State, seat: int) -> bool:
    """In the commons, anyone can tell: a destructive project shows as a leap in a player's impact."""
    destructive = 0
    for other in range(len(state.players)):
        destructive += state.players[other].destructive_projects
    return destructive == state.players[seat].destructive_projects


@kernel
def best_project(state: State, rules: Rules, seat: int) -> int:
    """The eco or destructive project that pays most, if any pays."""
    kind, best, most = Act.ASSIGN_PROJECT.value, NONE, 0.0
    for row in range(state.players[seat].city_rows):
        for project in range(len(rules.projects)):
            if rules.projects[project].work >= Work.ECO and is_legal(state, rules, seat, kind, row, project):
                gain = worth(state, rules, seat, state.cities[seat, row], rules.projects[project])
                if gain > most:
                    best, most = encode(state, rules, kind, row, project), gain
    return best


@inline
def worth(state: State, rules: Rules, seat: int, city: Record, project: Record) -> float:
    """What the project would earn the player from now to the last round, or 0 if it had better wait.

    What is paid once is paid whenever the project is finished. So it waits while its impact would cost half of that.
    """
    weights, turns = rules.weights[seat], rules.params.max_steps - state.clock.steps - project.turns
    if turns <= 0:
        return weights[Term.UNDER_WAY.value]
    energy, others = wide(city.energy), wide(city.material) + wide(city.water)
    lost = 1 if project.work == Work.DESTRUCTIVE and energy + others > 0 else 0
    land = energy * weights[Term.ENERGY.value] + others * weights[Term.MATERIAL_AND_WATER.value]
    once = weights[Term.FINISHED.value] + weights[Term.GDP.value] * (project.gdp - lost)
    once -= lost * land / max(energy + others, 1)
    flow = -weights[Term.IMPACT.value] * project.impact
    if rules.params.commons:
        flow += project.gdp - lost - net_price(state, rules) * project.impact
    return once + turns * flow if -turns * flow <= once / 2 else 0.0


@kernel
def grow(state: State, rules: Rules, seat: int, number: int) -> int:
    """Begin that project, or with NONE keep a settler on its way to the next city."""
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
