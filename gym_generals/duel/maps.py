"""Draw a map of `GridFactory`: exact numbers of mountains and cities, and two generals that plains join."""

from gym_generals.core.cells import FAR, ORDER, STEPS, apart
from gym_generals.core.custom_map import CITY_ARMY, Terrain
from gym_generals.core.maps import clear, note_spawn_rule, walk
from gym_generals.core.state import LIKELY, RULED_OUT, Rules, State
from playfield.kernels import below, fill, kernel, row, wide

FREE_DRAWS = 20
KEPT = Terrain.FOG.value  # while a map is drawn: a cell that must stay plain


@kernel
def generate(state: State, rules: Rules) -> None:
    """Draw maps until the generals are joined. After `FREE_DRAWS` failures, a path is kept clear beforehand."""
    a, b = _generals(state, rules)
    for draw in range(FREE_DRAWS + 1):
        clear(state, rules, rules.params.height, rules.params.width)
        state.terrain[a] = state.terrain[b] = KEPT
        if draw == FREE_DRAWS:
            _keep_path(state, rules, a, b)
        _scatter(state, rules)
        state.work[ORDER, 0] = a
        walk(state, rules, 1, FAR)
        if state.work[STEPS, b] < FAR:
            break
    state.players[0].general = a
    state.players[1].general = b
    note_spawn_rule(state, rules, RULED_OUT)
    if rules.params.general_a >= 0:
        fill(state.doubt, RULED_OUT)
        state.doubt[0, b] = state.doubt[1, a] = LIKELY


@kernel
def _generals(state: State, rules: Rules) -> tuple[int, int]:
    params, choices, count = rules.params, row(state.work, ORDER), 0
    if params.general_a >= 0:
        return params.general_a, params.general_b
    first = below(state.rng, params.cells)
    longest = params.cells - params.mountains - params.most_cities - 1
    for cell in range(params.cells):
        if params.distance <= apart(first, cell, params.width) <= longest:
            choices[count] = cell
            count += 1
    second = wide(choices[below(state.rng, count)])
    # The second cell lies nearer the edge on average, so a coin gives out the two.
    return (first, second) if below(state.rng, 2) else (second, first)


@kernel
def _keep_path(state: State, rules: Rules, cell: int, goal: int) -> None:
    width = rules.params.width
    while cell != goal:
        down, right = goal // width - cell // width, goal % width - cell % width
        if below(state.rng, abs(down) + abs(right)) < abs(down):
            cell += width if down > 0 else -width
        else:
            cell += 1 if right > 0 else -1
        state.terrain[cell] = KEPT


@kernel
def _scatter(state: State, rules: Rules) -> None:
    """Spread exactly the asked numbers of mountains and cities evenly over the cells that are not kept."""
    mountains, cities, left = rules.params.mountains, rules.params.most_cities, 0
    for cell in range(rules.params.cells):
        left += int(state.terrain[cell] != KEPT)
    for cell in range(rules.params.cells):
        if state.terrain[cell] == KEPT:
            state.terrain[cell] = Terrain.PLAIN.value
            continue
        lot = below(state.rng, left)
        left -= 1
        if lot < mountains:
            state.terrain[cell] = Terrain.MOUNTAIN.value
            mountains -= 1
        elif lot < mountains + cities:
            state.terrain[cell] = Terrain.CITY.value
            state.army[cell] = CITY_ARMY + below(state.rng, rules.params.city_armies)
            cities -= 1
