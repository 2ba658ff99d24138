"""The rules on which all three games agree: marching and growth. They keep the totals and the sight."""

from gym_generals.core.cells import ROUND
from gym_generals.core.custom_map import CITY_ARMY, NOBODY, Terrain
from gym_generals.core.fog import TEAMMATES, mark, watch
from gym_generals.core.state import Rules, State, no_move, target_of
from playfield.kernels import inline, kernel, wide


@inline
def set_army(state: State, cell: int, army: int) -> None:
    if state.owner[cell] != NOBODY:
        state.players[state.owner[cell]].army += army - wide(state.army[cell])
    state.army[cell] = army
    mark(state, cell)


@kernel
def set_owner(state: State, rules: Rules, cell: int, owner: int) -> None:
    _change_owner(state, rules, cell, owner)
    mark(state, cell)


@inline
def _change_owner(state: State, rules: Rules, cell: int, owner: int) -> None:
    """Of a cell that is marked already."""
    if state.owner[cell] != NOBODY:
        _count_cell(state, rules, wide(state.owner[cell]), cell, -1)
    if owner != NOBODY:
        _count_cell(state, rules, owner, cell, 1)
    state.owner[cell] = owner


@inline
def _count_cell(state: State, rules: Rules, seat: int, cell: int, change: int) -> None:
    """Add a cell (1) to a player's totals and sight, or take it out (-1)."""
    player = state.players[seat]
    player.land += change
    player.army += change * wide(state.army[cell])
    watch(state, rules, wide(rules.teams[seat]), cell, change)


@inline
def set_terrain(state: State, cell: int, terrain: int) -> None:
    state.terrain[cell] = terrain
    mark(state, cell)


@inline
def is_friendly(state: State, rules: Rules, seat: int, cell: int) -> bool:
    return rules.whose[seat, state.owner[cell]] >= TEAMMATES


@inline
def is_teammates(state: State, rules: Rules, seat: int, cell: int) -> bool:
    return rules.whose[seat, state.owner[cell]] == TEAMMATES


@inline
def is_legal(state: State, rules: Rules, seat: int, move: int) -> bool:
    """From a living player's own cell with at least 2, or 1 onto a teammate's, to a neighbour that is no mountain."""
    if not 0 <= move < no_move(rules) or state.players[seat].dead or state.owner[move >> 3] != seat:
        return False
    target = target_of(rules, move)
    least = 1 if is_teammates(state, rules, seat, target) else 2
    return state.army[move >> 3] >= least and state.terrain[target] != Terrain.MOUNTAIN


@inline
def sent_by(state: State, move: int) -> int:
    army = wide(state.army[move >> 3])
    return army // 2 if move & 1 else army - 1


@inline
def leave(state: State, seat: int, move: int) -> int:
    """Take a move's army off its source, and return it."""
    return send(state, seat, move, sent_by(state, move))


@inline
def send(state: State, seat: int, move: int, army: int) -> int:
    set_army(state, move >> 3, wide(state.army[move >> 3]) - army)
    state.players[seat].last_move = move
    state.map.last_moved = state.clock.steps + 1
    state.sent[seat] = army
    return army


@inline
def arrive(state: State, rules: Rules, seat: int, target: int, sent: int) -> None:
    """Friendly armies add, and others fight. A teammate's cell passes to the mover, unless it is a general."""
    standing = wide(state.army[target])
    if is_friendly(state, rules, seat, target):
        set_army(state, target, standing + sent)
        taken = state.owner[target] != seat and state.terrain[target] != Terrain.GENERAL
    else:
        set_army(state, target, abs(standing - sent))
        taken = sent > standing
    if taken:
        _change_owner(state, rules, target, seat)


@inline
def grow(state: State, rules: Rules, neutral_cities_too: bool) -> None:
    """On even clocks generals and owned cities gain 1, and swamps lose 1. Every 50th, all land but desert gains 1."""
    if state.clock.steps % 2:
        return
    for i in range(state.map.towns):
        cell = wide(state.towns[i])
        owned, army = state.owner[cell] != NOBODY, wide(state.army[cell])
        if state.terrain[cell] != Terrain.SWAMP:
            if owned or (neutral_cities_too and army < CITY_ARMY):
                set_army(state, cell, army + 1)
        elif owned:
            set_army(state, cell, max(army - 1, 0))
            _abandon_if_empty(state, rules, cell)
    if state.clock.steps % ROUND == 0:
        for cell in range(rules.params.cells):
            if state.owner[cell] != NOBODY and state.terrain[cell] == Terrain.DESERT:
                _abandon_if_empty(state, rules, cell)
            elif state.owner[cell] != NOBODY:
                set_army(state, cell, wide(state.army[cell]) + 1)


@inline
def _abandon_if_empty(state: State, rules: Rules, cell: int) -> None:
    if state.army[cell] == 0:
        set_owner(state, rules, cell, NOBODY)


@kernel
def conclude(state: State, rules: Rules, heir: int) -> None:
    """End a game of two. Whoever is not dead has won, and the `heir`, if there is one, gets all the land."""
    state.clock.terminated = True
    for seat in range(2):
        state.players[seat].won = not state.players[seat].dead
    for cell in range(0 if heir == NOBODY else rules.params.cells):
        if state.owner[cell] == 1 - heir:
            set_owner(state, rules, cell, heir)


@inline
def add_town(state: State, cell: int) -> None:
    if state.map.towns < len(state.towns):  # Only a forged snapshot could list a cell twice.
        state.towns[state.map.towns] = cell
        state.map.towns += 1
