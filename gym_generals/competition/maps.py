"""Draw a map by the competition's recipe: two generals far apart, with about as much room around each."""

from gym_generals.core.cells import FAR, ORDER, STEPS
from gym_generals.core.custom_map import Terrain
from gym_generals.core.maps import any_cell, between, clear, walk
from gym_generals.core.state import LIKELY, RULED_OUT, UNLIKELY, Rules, State
from playfield.kernels import below, fill, inline, kernel, row, wide

ROOM_REACH = 7  # a cell's room is the number of others within this many steps
LEAST_WALK = 17  # to a partner
FAIR = 5  # the most by which fair partners differ in room
CANDIDATES, CANDIDATE_REACH = 8, 6
ROOM, NEAR = 2, 3  # rows of `state.work`


@kernel
def generate(state: State, rules: Rules) -> None:
    first = second = 0
    while first == second:  # All eight candidates may be walled in.
        reopened = _scatter(state, rules)
        near = walk(state, rules, reopened, CANDIDATE_REACH)
        for i in range(near):
            state.work[NEAR, i] = state.work[ORDER, i]
        for cell in range(rules.params.cells):
            if state.terrain[cell] == Terrain.PLAIN:
                state.work[ROOM, cell] = _walk_from(state, rules, cell, ROOM_REACH) - 1
        first = _best_candidate(state, rules, near)
        second = _partner(state, rules, first)
    coin = below(state.rng, 2)
    state.players[coin].general, state.players[1 - coin].general = first, second
    _note_partners(state, rules, 0)
    _note_partners(state, rules, 1)


@kernel
def _scatter(state: State, rules: Rules) -> int:
    """Put down the mountains, and turn some back into plains. The row ORDER lists those; returns how many."""
    params, rng = rules.params, state.rng
    height, width = between(rng, params.least_side, params.most_side), between(rng, params.least_side, params.most_side)
    clear(state, rules, height, width)
    area, reopened = height * width, between(rng, 9, 11)
    for _ in range(min(between(rng, area * 24 // 100, area * 26 // 100), area // 4)):
        state.terrain[any_cell(state, rules, Terrain.PLAIN.value)] = Terrain.MOUNTAIN.value
    for i in range(reopened):
        state.work[ORDER, i] = any_cell(state, rules, Terrain.MOUNTAIN.value)
        state.terrain[state.work[ORDER, i]] = Terrain.PLAIN.value
    return reopened


@inline
def _walk_from(state: State, rules: Rules, cell: int, farthest: int) -> int:
    state.work[ORDER, 0] = cell
    return walk(state, rules, 1, farthest)


@kernel
def _best_candidate(state: State, rules: Rules, near: int) -> int:
    """The one with the least difference in room to any partner; among equals, with the longest walk to any cell."""
    pool, best, best_key = row(state.work, NEAR), 0, (FAR + 1, 0)
    for i in range(CANDIDATES):
        pick = i + below(state.rng, near - i)
        cell, pool[pick] = wide(pool[pick]), pool[i]
        reached = _walk_from(state, rules, cell, FAR)
        key = _least_gap(state, reached), -wide(state.work[STEPS, state.work[ORDER, reached - 1]])
        if key < best_key:
            best, best_key = cell, key
    return best


@inline
def _gap(state: State, i: int) -> int:
    """The difference in room between the last walk's first cell and its ith, or FAR if that is no partner."""
    first, cell = state.work[ORDER, 0], state.work[ORDER, i]
    return abs(wide(state.work[ROOM, cell] - state.work[ROOM, first])) if state.work[STEPS, cell] >= LEAST_WALK else FAR


@inline
def _least_gap(state: State, reached: int) -> int:
    least = FAR
    for i in range(reached):
        least = min(least, _gap(state, i))
    return least


@kernel
def _partner(state: State, rules: Rules, first: int) -> int:
    """A random fair partner; failing that one closest in room; failing that a farthest cell."""
    reached = _walk_from(state, rules, first, FAR)
    order, steps, allowed = row(state.work, ORDER), row(state.work, STEPS), max(_least_gap(state, reached), FAIR)
    chosen, count = first, 0
    for i in range(reached):
        if _gap(state, i) <= allowed and (allowed < FAR or steps[order[i]] == steps[order[reached - 1]]):
            count += 1
            chosen = wide(order[i]) if below(state.rng, count) == 0 else chosen
    return chosen


@kernel
def _note_partners(state: State, rules: Rules, seat: int) -> None:
    doubt, reached = row(state.doubt, seat), _walk_from(state, rules, state.players[seat].general, FAR)
    fill(doubt, RULED_OUT)
    for i in range(reached):
        gap = _gap(state, i)
        doubt[state.work[ORDER, i]] = LIKELY if gap <= FAIR else UNLIKELY if gap < FAR else RULED_OUT
