"""What each player knows. A turn marks the cells that it affects, and the players look at those when it is over."""

from gym_generals.fog import faded
from gym_generals.multiplayer.custom_map import NOBODY, Terrain
from gym_generals.multiplayer.state import Rules, State
from gym_generals.state import CITY, ENEMY, EXPLORED, GENERAL, NEUTRAL, OWN, STRUCTURE, VISIBLE
from playfield.kernels import inline, kernel, wide

TERRAIN_BITS = (0, 0, STRUCTURE, STRUCTURE | CITY, GENERAL, STRUCTURE, 0, 0)  # by `Terrain`


@inline
def mark(state: State, cell: int) -> None:
    if not state.is_stale[cell]:
        state.is_stale[cell] = True
        state.stale[0] += 1
        state.stale[state.stale[0]] = cell


@inline
def mark_around(state: State, rules: Rules, cell: int) -> None:
    neighbours = rules.neighbours
    for middle in (wide(neighbours[cell, 0]), cell, wide(neighbours[cell, 1])):
        for near in (wide(neighbours[middle, 2]), middle, wide(neighbours[middle, 3])):
            mark(state, near)


@inline
def light(state: State, rules: Rules, cell: int) -> None:
    """Put a cell in everyone's sight for good."""
    for team in range(rules.params.players):
        state.watchers[team, cell] += 1
    mark(state, cell)


@kernel
def look(state: State, rules: Rules) -> None:
    """Bring everyone's knowledge of the marked cells up to date."""
    for i in range(wide(state.stale[0])):
        cell = wide(state.stale[i + 1])
        state.is_stale[cell] = False
        bits, owner = TERRAIN_BITS[state.terrain[cell]], wide(state.owner[cell])
        for seat in range(rules.params.players):
            team = rules.teams[seat]
            if state.watchers[team, cell]:
                friendly = owner != NOBODY and rules.teams[owner] == team
                state.known[seat, cell] = in_sight(bits, owner == seat, friendly, owner == NOBODY)
                state.known_army[seat, cell] = max(wide(state.army[cell]), 0)
            else:
                state.known[seat, cell] = out_of_sight(bits, wide(state.known[seat, cell]))
    state.stale[0] = 0


@inline
def in_sight(bits: int, own: bool, friendly: bool, unowned: bool) -> int:
    """A teammate's cell is no one's, and its general and cities pass for mountains, so that bots leave them alone."""
    if unowned:
        return bits | VISIBLE | EXPLORED | (0 if bits == STRUCTURE else NEUTRAL)
    if friendly and not own:
        return VISIBLE | EXPLORED | (STRUCTURE if bits else 0)
    return bits | VISIBLE | EXPLORED | (OWN if own else ENEMY)


@inline
def out_of_sight(bits: int, known: int) -> int:
    """Structures show through the fog, so a new one must be a city: a general that has fallen, or a castle."""
    if bits & STRUCTURE and not known & STRUCTURE:
        return (known & EXPLORED) | STRUCTURE | CITY | ENEMY
    return faded(known)


@kernel
def survey(state: State, rules: Rules) -> None:
    """Everyone starts out knowing where the structures are, and sees the mountains that pad the map."""
    params = rules.params
    for seat in range(params.players):
        known, watchers = state.known[seat], state.watchers[seat]
        for cell in range(params.cells + 1):
            known[cell] = STRUCTURE if Terrain.MOUNTAIN <= state.terrain[cell] <= Terrain.CITY else 0
        for row in range(params.height):
            for cell in range(
                row * params.width + state.map.width * (row < state.map.height), (row + 1) * params.width
            ):
                known[cell], watchers[cell] = STRUCTURE | VISIBLE | EXPLORED, 1
