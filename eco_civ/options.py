"""A turn as a choice among a dozen options, each of which stands for one legal action, and the features to choose by.

Both come from what the seat knows: its own pieces, the tiles that it has revealed, and the rounds left. The features
say nothing of what a project is worth, so a learner has to find the prices out.
"""

from enum import IntEnum

from eco_civ.board import beside, has_built, sees
from eco_civ.bots import Goal, assign, count_units, first_legal, march
from eco_civ.config import HEALTH, SETTLER_PRICE
from eco_civ.moves import Act, encode, is_legal
from eco_civ.observe import scaled_accounts
from eco_civ.state import LONGEST_PROJECT, NONE, Piece, Rules, State, Work
from playfield.kernels import Array, Record, fill, inline, kernel, wide


class Option(IntEnum):
    WARRIOR_PROJECT = 0  # The four projects are in the order of `Work`.
    SETTLER_PROJECT = 1
    ECO_PROJECT = 2
    DESTRUCTIVE_PROJECT = 3
    WAIT = 4
    FOUND = 5
    ATTACK = 6
    BUY_WARRIOR = 7
    BUY_SETTLER = 8
    SEEK_SITE = 9
    EXPLORE = 10
    SEEK_ENEMY = 11


OPTIONS = len(Option)
_DEADLINES = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 18, 22, 27, 35, 45)
CLOCK, _HOLDINGS, _PROJECTS, _DANGERS = 1 + len(_DEADLINES), 9, 8, 4
FEATURES = OPTIONS + CLOCK + _HOLDINGS + _PROJECTS + _DANGERS
_FAR = 1000


@kernel
def describe(state: State, rules: Rules, seat: int, out: Array) -> None:
    """Each option's flat action, or NONE; then the features, which begin with the mask."""
    moves, features = out[:OPTIONS], out[OPTIONS:]
    list_moves(state, rules, seat, moves)
    fill(features, 0)
    for option in range(OPTIONS):
        features[option] = moves[option] != NONE
    left, at = rules.params.max_steps - state.clock.steps, OPTIONS
    features[at] = left / rules.params.max_steps
    for place, deadline in enumerate(_DEADLINES):
        features[at + 1 + place] = left <= deadline
    at += CLOCK
    describe_holdings(state, rules, seat, features[at:])
    describe_projects(state, rules, seat, features[at + _HOLDINGS :])
    describe_dangers(state, seat, wide(moves[Option.ATTACK.value]), features[at + _HOLDINGS + _PROJECTS :])


@inline
def list_moves(state: State, rules: Rules, seat: int, moves: Array) -> None:
    for work in range(Work.ECO.value):
        moves[work] = assign(state, rules, seat, work)
    for work in range(Work.ECO.value, Work.DESTRUCTIVE.value + 1):
        moves[work] = in_least_developed(state, rules, seat, work)
    moves[Option.WAIT.value] = encode(state, rules, Act.NO_OP.value, 0, 0)
    moves[Option.FOUND.value] = first_legal(state, rules, seat, Act.FOUND_CITY.value)
    moves[Option.ATTACK.value] = first_legal(state, rules, seat, Act.ATTACK_UNIT.value)
    moves[Option.BUY_WARRIOR.value] = first_legal(state, rules, seat, Act.BUY_WARRIOR.value)
    moves[Option.BUY_SETTLER.value] = first_legal(state, rules, seat, Act.BUY_SETTLER.value)
    moves[Option.SEEK_SITE.value] = march(state, rules, seat, Piece.SETTLER.value, Goal.SITE)
    moves[Option.EXPLORE.value] = march(state, rules, seat, Piece.WARRIOR.value, Goal.FOG)
    moves[Option.SEEK_ENEMY.value] = NONE
    if distance(state, seat, state.units[seat], state.players[seat].unit_rows, False) < _FAR:
        moves[Option.SEEK_ENEMY.value] = march(state, rules, seat, Piece.WARRIOR.value, Goal.ENEMY)


@kernel
def in_least_developed(state: State, rules: Rules, seat: int, work: int) -> int:
    """That sort of project, in the idle city that has most of them left to build."""
    best, most = NONE, 0
    for row in range(state.players[seat].city_rows):
        left, last = 0, 0
        for project in range(len(rules.projects)):
            if rules.projects[project].work == work and is_legal(
                state, rules, seat, Act.ASSIGN_PROJECT.value, row, project
            ):
                left, last = left + 1, project
        if left > most:
            best, most = encode(state, rules, Act.ASSIGN_PROJECT.value, row, last), left
    return best


@inline
def describe_holdings(state: State, rules: Rules, seat: int, out: Array) -> None:
    player, rows = state.players[seat], state.cities.shape[1]
    settlers = count_units(state, seat, Piece.SETTLER.value)
    out[0], out[1] = scaled_accounts(player)
    out[2], out[3] = min(player.money + 3 * player.gdp, SETTLER_PRICE) / SETTLER_PRICE, player.gdp / (player.gdp + 100)
    out[4], out[5] = player.city_count / rows, player.city_count + settlers >= rows
    out[6], out[7] = min(settlers, 2) / 2, min(player.unit_count - settlers, 3) / 3
    if rules.params.commons:
        for other in range(len(state.players)):
            out[8] += scaled_accounts(state.players[other])[1] * (other != seat) / (len(state.players) - 1)


@inline
def describe_projects(state: State, rules: Rules, seat: int, out: Array) -> None:
    """By sort, the projects under way; the eco and the destructive ones not built; idle cities; the shortest wait."""
    wait = LONGEST_PROJECT
    for row in range(state.players[seat].city_rows):
        city = state.cities[seat, row]
        if city.health == 0:
            continue
        wait = min(wait, 0 if city.project == NONE else wide(city.turns_left))
        out[6 if city.project == NONE else rules.projects[city.project].work] += 1
        for project in range(len(rules.projects)):
            if rules.projects[project].work >= Work.ECO and not has_built(city, project):
                out[2 + rules.projects[project].work] += 0.5
    for place in range(7):
        out[place] = 2 * out[place] / (out[place] + 3)
    out[7] = wait / LONGEST_PROJECT


@inline
def describe_dangers(state: State, seat: int, attack: int, out: Array) -> None:
    """How near an enemy is to a unit, and an enemy warrior to a city; a city is hurt; the attack would hit a city."""
    player = state.players[seat]
    out[0] = 2 / (1 + distance(state, seat, state.units[seat], player.unit_rows, False))
    out[1] = 2 / (1 + distance(state, seat, state.cities[seat], player.city_rows, True))
    for row in range(player.city_rows):
        out[2] = max(out[2], 1.0 if 0 < state.cities[seat, row].health < HEALTH else 0.0)
    if attack != NONE:
        row, direction = divmod(attack - 4 * state.units.shape[1], 4)
        y, x = beside(state.units[seat, row].y, state.units[seat, row].x, direction)
        out[3] = state.tiles[y, x].piece == Piece.CITY


@kernel
def distance(state: State, seat: int, own: Array, rows: int, warriors: bool) -> int:
    """The fewest steps from one of these pieces to an enemy in sight, or to an enemy warrior."""
    least = _FAR
    for other in range(len(state.players)):
        if other != seat:
            for row in range(state.players[other].unit_rows):
                unit = state.units[other, row]
                if unit.piece == Piece.WARRIOR or not warriors:
                    least = min(least, steps_to(state, seat, own, rows, unit))
            for row in range(0 if warriors else state.players[other].city_rows):
                least = min(least, steps_to(state, seat, own, rows, state.cities[other, row]))
    return least


@inline
def steps_to(state: State, seat: int, own: Array, rows: int, enemy: Record) -> int:
    least = _FAR
    if enemy.health > 0 and sees(state.tiles[enemy.y, enemy.x], seat):
        for row in range(rows):
            if own[row].health > 0:
                least = min(least, abs(wide(own[row].y) - wide(enemy.y)) + abs(wide(own[row].x) - wide(enemy.x)))
    return least
