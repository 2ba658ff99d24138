"""Draw a map, and lay one out on the board. A map is an array of the symbols of its text."""

from gym_generals.state import CITY, GENERAL, STRUCTURE, Rules, State, is_mountain
from playfield.kernels import Array, below, fill, inline, kernel, row, wide

PLAIN, MOUNTAIN, A, B, ZERO = map(ord, ".#AB0")
PATH = 0  # a plain cell that must stay plain
CITY_ARMY = 40  # and the digit
FREE_DRAWS = 20


@kernel
def lay(state: State, rules: Rules, symbols: Array) -> None:
    """Put down the terrain and the neutral armies. The generals have no owner yet."""
    cells, towns = rules.params.cells, 0
    for cell in range(cells):
        symbol = wide(symbols[cell])
        if symbol == MOUNTAIN:
            state.board[cell] = STRUCTURE
        elif A <= symbol <= B:
            state.board[cell] = GENERAL
            state.players[symbol - A].general = cell
        elif symbol >= ZERO:
            state.board[cell] = STRUCTURE | CITY
            state.army[cell] = CITY_ARMY + symbol - ZERO
        if state.board[cell] & (GENERAL | CITY):
            state.towns[towns] = cell
            towns += 1
    state.board[cells], state.towns[towns] = STRUCTURE, cells
    for cell in range(cells):
        exits = 0
        for direction in range(4):
            if not is_mountain(state.board[rules.neighbours[cell, direction]]):
                exits |= 1 << (8 * direction)
        state.exits[cell] = exits


@kernel
def generate(state: State, rules: Rules) -> None:
    """Draw maps until the generals are joined. After `FREE_DRAWS` failures, a path is kept clear beforehand."""
    symbols = row(state.work, 0)
    a, b = _generals(state, rules)
    for draw in range(FREE_DRAWS + 1):
        fill(symbols, PLAIN)
        if draw == FREE_DRAWS:
            _clear_path(state, rules, symbols, a, b)
        symbols[a], symbols[b], symbols[rules.params.cells] = A, B, MOUNTAIN
        _scatter(state, rules, symbols)
        if _joined(state, rules, symbols, a):
            break
    lay(state, rules, symbols)


@inline
def _distance(a: int, b: int, width: int) -> int:
    return abs(a // width - b // width) + abs(a % width - b % width)


@kernel
def _generals(state: State, rules: Rules) -> tuple[int, int]:
    params, choices, count = rules.params, row(state.work, 1), 0
    if params.general_a >= 0:
        return params.general_a, params.general_b
    first = below(state.rng, params.cells)
    longest = params.cells - params.mountains - params.cities - 1
    for cell in range(params.cells):
        if params.least_distance <= _distance(first, cell, params.width) <= longest:
            choices[count] = cell
            count += 1
    second = wide(choices[below(state.rng, count)])
    # The second cell lies nearer the edge on average, so a coin gives out the two.
    return (first, second) if below(state.rng, 2) else (second, first)


@kernel
def _clear_path(state: State, rules: Rules, symbols: Array, cell: int, goal: int) -> None:
    width = rules.params.width
    while cell != goal:
        down, right = goal // width - cell // width, goal % width - cell % width
        if below(state.rng, abs(down) + abs(right)) < abs(down):
            cell += width if down > 0 else -width
        else:
            cell += 1 if right > 0 else -1
        symbols[cell] = PATH


@kernel
def _scatter(state: State, rules: Rules, symbols: Array) -> None:
    """Spread exactly the asked numbers of mountains and cities evenly over the plain cells."""
    mountains, cities, left = rules.params.mountains, rules.params.cities, 0
    for cell in range(rules.params.cells):
        left += int(symbols[cell] == PLAIN)
    for cell in range(rules.params.cells):
        if symbols[cell] == PLAIN:
            lot = below(state.rng, left)
            left -= 1
            if lot < mountains:
                symbols[cell] = MOUNTAIN
                mountains -= 1
            elif lot < mountains + cities:
                symbols[cell] = ZERO + below(state.rng, 10)
                cities -= 1


@kernel
def _joined(state: State, rules: Rules, symbols: Array, start: int) -> bool:
    """Whether plain cells lead from general A to general B. Those that it visits become PATH."""
    pending, count = row(state.work, 1), 1
    pending[0] = start
    while count:
        count -= 1
        cell = pending[count]
        for direction in range(4):
            near = rules.neighbours[cell, direction]
            if symbols[near] == B:
                return True
            if symbols[near] == PLAIN:
                symbols[near] = PATH
                pending[count] = near
                count += 1
    return False
