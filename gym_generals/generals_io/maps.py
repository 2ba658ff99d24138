"""Draw a map like the site's: mountains and cities anywhere, and generals far apart that plains join."""

from gym_generals.core.cells import FAR, ORDER
from gym_generals.core.custom_map import CITY_ARMY, Terrain
from gym_generals.core.maps import any_cell, between, clear, distance_between, note_spawn_rule, walk
from gym_generals.core.state import RULED_OUT, UNLIKELY, Rules, State
from playfield.kernels import below, kernel, row, uniform, wide

_TRIES = 20  # before a demand is eased


@kernel
def generate(state: State, rules: Rules) -> None:
    """Draw until most plains are joined. Where that keeps failing, there are fewer obstacles each time."""
    params, rng = rules.params, state.rng
    height, width = between(rng, params.least_side, params.most_side), between(rng, params.least_side, params.most_side)
    cells, spread = height * width, params.most_mountains - params.least_mountains
    mountains = int(cells * (params.least_mountains + spread * (uniform(rng) + uniform(rng)) / 2) + 0.5)
    cities = min(between(rng, params.least_cities, params.most_cities), cells // params.cells_a_city)
    tries = joined = 0
    while joined < max(params.players, (cells - mountains - cities) // 2):
        tries += 1
        if tries > _TRIES:
            mountains, cities = mountains * 15 // 16, cities if mountains else cities // 2
        clear(state, rules, height, width)
        for i in range(mountains + cities):
            cell = any_cell(state, rules, Terrain.PLAIN.value)
            state.terrain[cell] = Terrain.MOUNTAIN.value if i < mountains else Terrain.CITY.value
            state.army[cell] = 0 if i < mountains else CITY_ARMY + below(rng, params.city_armies)
        state.work[ORDER, 0] = any_cell(state, rules, Terrain.PLAIN.value)
        joined = walk(state, rules, 1, FAR)
    tries, distance = 0, min(params.distance, height + width)
    while not _place_generals(state, rules, joined, distance - tries // _TRIES):
        tries += 1
    cramped = params.players > 2 or min(height, width) < params.distance  # Only then is the distance ever eased.
    note_spawn_rule(state, rules, wide(UNLIKELY if cramped else RULED_OUT))


@kernel
def _place_generals(state: State, rules: Rules, joined: int, distance: int) -> bool:
    """Go through the joined plains in a random order, and take each that is far enough from those taken."""
    plains, players, placed = row(state.work, ORDER), state.players, 0
    for i in range(joined):
        pick = i + below(state.rng, joined - i)
        cell, plains[pick] = wide(plains[pick]), plains[i]
        plains[i], far = cell, True
        for other in range(placed):
            far &= distance_between(state, rules, cell, players[other].general) >= distance
        if far:  # Later ones lie nearer the edge on average, so the seats are shuffled.
            seat = below(state.rng, placed + 1)
            players[placed].general = players[seat].general
            players[seat].general = cell
            placed += 1
            if placed == rules.params.players:
                return True
    return False
