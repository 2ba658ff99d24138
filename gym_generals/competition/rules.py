"""One turn of the competition: builds, the two moves in their order, growth, and the end."""

from gym_generals.core.board import add_town, arrive, conclude, grow, is_legal, leave, set_army, set_terrain
from gym_generals.core.cells import SURRENDER, apart
from gym_generals.core.custom_map import NOBODY, Terrain
from gym_generals.core.fog import look
from gym_generals.core.state import Rules, State, no_move, target_of
from playfield.kernels import inline, kernel, wide

PRICE, CROWDING = 35, 14  # of a castle; and what each own castle or general adds, less 2 for each cell between
DEATHTOUCH = 800  # from this clock on, to move onto the general is enough


@kernel
def tick(state: State, rules: Rules) -> None:
    for seat in range(2):
        _check(state, rules, seat)
    taker, scorers, first = NOBODY, 0, _first(state, rules)
    for seat in (first, 1 - first):
        move, general = _march(state, rules, seat), state.players[1 - seat].general
        if is_legal(state, rules, seat, move):
            arrive(state, rules, seat, target_of(rules, move), leave(state, seat, move))
            if state.owner[general] == seat:
                taker = seat
            if taker == seat or (target_of(rules, move) == general and state.clock.steps >= DEATHTOUCH):
                scorers |= 1 << seat
    state.clock.steps += 1
    if taker == NOBODY:
        grow(state, rules, False)
    if state.players[0].dead or state.players[1].dead:
        conclude(state, rules, NOBODY)
    elif scorers:
        state.players[0].dead, state.players[1].dead = scorers & 2 != 0, scorers & 1 != 0
        # The land goes to a lone scorer, or else to the last who took a general.
        conclude(state, rules, taker if scorers == 3 else scorers >> 1)
    look(state, rules, 2)


@inline
def _check(state: State, rules: Rules, seat: int) -> None:
    """Carry out a build or a forfeit. A legal move is left `pending`."""
    move, site = state.chosen[seat], state.chosen[seat] - no_move(rules) - 1
    marches, builds = is_legal(state, rules, seat, move), site >= 0 and can_build(state, rules, seat, site)
    state.illegal[seat] = not (marches or builds or move == no_move(rules) or move == SURRENDER)
    state.pending[seat] = marches
    if builds:
        set_army(state, site, wide(state.army[site]) - price(state, rules, seat, site))
        set_terrain(state, site, Terrain.CITY.value)
        add_town(state, site)
    if move == SURRENDER:
        state.players[seat].dead = state.players[seat].departed = True


@inline
def _march(state: State, rules: Rules, seat: int) -> int:
    return state.chosen[seat] if state.pending[seat] else no_move(rules)


@inline
def can_build(state: State, rules: Rules, seat: int, cell: int) -> bool:
    if state.owner[cell] != seat or state.terrain[cell] != Terrain.PLAIN or state.army[cell] < PRICE:
        return False
    return state.army[cell] >= price(state, rules, seat, cell)


@kernel
def price(state: State, rules: Rules, seat: int, cell: int) -> int:
    total = PRICE
    for i in range(state.map.towns):
        town = wide(state.towns[i])
        if state.owner[town] == seat:
            total += max(0, CROWDING - 2 * apart(town, cell, rules.params.width))
    return total


@inline
def _first(state: State, rules: Rules) -> int:
    """A move onto the other's source starts; else one onto an own cell; else the smaller army; else player 0."""
    return int(_priority(state, rules, 1) > _priority(state, rules, 0))


@inline
def _priority(state: State, rules: Rules, seat: int) -> tuple[bool, bool, int]:
    move = _march(state, rules, seat)
    target = target_of(rules, move)
    return target == _march(state, rules, 1 - seat) >> 3, state.owner[target] == seat, -wide(state.army[move >> 3])
