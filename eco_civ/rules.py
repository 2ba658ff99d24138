"""One player's turn."""

from eco_civ import board, commons
from eco_civ.board import pay
from eco_civ.config import CLAIM_RANGE, DAMAGE
from eco_civ.moves import Act, is_legal, price
from eco_civ.state import NOBODY, NONE, Piece, Resource, Rules, State, Term, Work
from playfield.kernels import Record, below, inline, kernel, wide


@inline
def take_turn(state: State, rules: Rules, seat: int, kind: int, row: int, option: int) -> None:
    player = state.players[seat]
    legal = is_legal(state, rules, seat, kind, row, option)
    state.reports[seat].illegal = not legal
    if legal and kind != Act.NO_OP:
        act(state, rules, seat, kind, row, option)
    else:
        pay(state, rules, seat, Term.NO_EFFECT, -1)

    just_assigned = row if legal and kind == Act.ASSIGN_PROJECT else NONE
    for city_row in range(player.city_rows):
        city = state.cities[seat, city_row]
        if city.health > 0 and city.project != NONE and city_row != just_assigned:
            advance_project(state, rules, seat, city_row)
    player.money += player.gdp
    pay(state, rules, seat, Term.IMPACT, -player.impact)

    player.turns += 1
    ledger = state.ledgers[seat]
    ledger.kind, ledger.row, ledger.option = kind, row, option
    if rules.params.commons:
        commons.pay_income(state, rules, seat)
        return
    entropy = board.entropy(state, rules, seat)
    pay(state, rules, seat, Term.ENTROPY, entropy - player.entropy)
    player.entropy = entropy


@inline
def act(state: State, rules: Rules, seat: int, kind: int, row: int, option: int) -> None:
    """Carry out a legal action."""
    if kind == Act.MOVE_UNIT:
        move(state, rules, seat, row, option)
    elif kind == Act.ATTACK_UNIT:
        attack(state, rules, seat, state.units[seat, row], option)
    elif kind == Act.FOUND_CITY:
        settler = state.units[seat, row]
        board.remove_unit(state, seat, settler)
        board.add_city(state, rules, seat, wide(settler.y), wide(settler.x), 0, NOBODY, NONE)
    elif kind == Act.ASSIGN_PROJECT:
        city = state.cities[seat, row]
        city.project, city.turns_left = option, rules.projects[option].turns
        pay(state, rules, seat, Term.UNDER_WAY, 1)
    else:
        state.players[seat].money -= price(kind)
        recruit(state, rules, seat, state.cities[seat, row], kind == Act.BUY_WARRIOR)


@inline
def move(state: State, rules: Rules, seat: int, row: int, direction: int) -> None:
    unit = state.units[seat, row]
    y, x = board.beside(unit.y, unit.x, direction)
    board.vacate(state.tiles[unit.y, unit.x])
    board.occupy(state.tiles[y, x], unit.piece, seat, row)
    unit.y, unit.x = y, x
    board.look_around(state, rules, seat, y, x)


@kernel
def attack(state: State, rules: Rules, seat: int, warrior: Record, direction: int) -> None:
    y, x = board.beside(warrior.y, warrior.x, direction)
    tile = state.tiles[y, x]
    victim, row = wide(tile.side), wide(tile.row)
    state.blows[victim, board.row_of_blows(state, tile), seat] += 1
    if tile.piece == Piece.CITY:
        city = state.cities[victim, row]
        city.health = max(city.health - DAMAGE, 0)
        if city.health == 0:
            capture(state, rules, seat, victim, row)
    else:
        unit = state.units[victim, row]
        unit.health -= DAMAGE
        if unit.health <= 0:
            board.remove_unit(state, victim, unit)
            pay(state, rules, seat, Term.KILLED, 1)
            pay(state, rules, victim, Term.UNITS_LOST, -1)
    loser = state.players[victim]
    loser.eliminated = loser.unit_count + loser.city_count == 0


@kernel
def capture(state: State, rules: Rules, seat: int, victim: int, row: int) -> None:
    city = state.cities[victim, row]
    state.players[victim].city_count -= 1
    board.book_city(state, rules, victim, city, -1)
    if city.project != NONE:
        pay(state, rules, victim, Term.UNDER_WAY, -1)
    pay(state, rules, victim, Term.CITIES_LOST, -1)
    pay(state, rules, seat, Term.TAKEN, 1)
    if state.players[seat].city_count < state.cities.shape[1]:
        board.add_city(state, rules, seat, wide(city.y), wide(city.x), city.built, victim, row)
    else:
        board.vacate(state.tiles[city.y, city.x])
        board.free_territory(state, victim, row)


@kernel
def recruit(state: State, rules: Rules, seat: int, city: Record, warrior: bool) -> None:
    y, x = board.free_neighbour(state, city)
    board.add_unit(state, rules, seat, Piece.WARRIOR.value if warrior else Piece.SETTLER.value, y, x)


@kernel
def advance_project(state: State, rules: Rules, seat: int, row: int) -> None:
    city = state.cities[seat, row]
    work = rules.projects[city.project].work
    city.turns_left = max(city.turns_left - 1, 0)
    if city.turns_left > 0:
        return
    if work >= Work.ECO:
        develop(state, rules, seat, row)
    elif board.has_room(state, seat, city):
        recruit(state, rules, seat, city, work == Work.WARRIOR)
    else:
        return
    city.project = NONE
    pay(state, rules, seat, Term.UNDER_WAY, -1)


@kernel
def develop(state: State, rules: Rules, seat: int, row: int) -> None:
    """Finish an eco or destructive project."""
    player, city = state.players[seat], state.cities[seat, row]
    project = rules.projects[city.project]
    board.book_city(state, rules, seat, city, -1)
    city.built |= 1 << wide(city.project)
    player.impact += project.impact
    if project.work == Work.ECO:
        player.eco_projects += 1
    else:
        player.destructive_projects += 1
        destroy_resource(state, seat, row)
    board.book_city(state, rules, seat, city, 1)
    pay(state, rules, seat, Term.FINISHED, 1)


@kernel
def destroy_resource(state: State, seat: int, row: int) -> None:
    city = state.cities[seat, row]
    held = wide(city.energy) + wide(city.material) + wide(city.water)
    if held == 0:
        return
    skip = below(state.rng, held)
    top, bottom, left, right = board.square(state, city.y, city.x, CLAIM_RANGE)
    for y in range(top, bottom):
        for x in range(left, right):
            tile = state.tiles[y, x]
            if board.belongs(tile, seat, row) and tile.resource != Resource.NONE:
                if skip == 0:
                    board.count_resource(city, tile.resource, -1)
                    tile.scar, tile.resource = tile.resource, Resource.NONE.value
                    state.players[seat].resources_destroyed += 1
                    return
                skip -= 1
