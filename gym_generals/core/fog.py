"""What each player knows. A turn marks the cells that it affects, and the players look at those when it is over."""

import numpy as np

from gym_generals.core.cells import CITY, ENEMY, EXPLORED, GENERAL, NEUTRAL, OWN, STRUCTURE, TERRAIN, VISIBLE
from gym_generals.core.custom_map import NOBODY, Terrain
from gym_generals.core.state import Rules, State
from playfield.kernels import inline, kernel, row, wide

TERRAIN_BITS = np.array([0, 0, STRUCTURE, STRUCTURE | CITY, GENERAL, STRUCTURE, 0, 0], np.uint8)  # by `Terrain`
NOBODYS, ENEMYS, TEAMMATES, ONES_OWN = range(4)  # whose a cell is


def _in_sight(bits: int, whose: int) -> int:
    """A teammate's cell is no one's, and its general and cities pass for mountains, so that bots leave them alone."""
    if whose == NOBODYS:
        return bits | VISIBLE | EXPLORED | (0 if bits == STRUCTURE else NEUTRAL)
    if whose == TEAMMATES:
        return VISIBLE | EXPLORED | (STRUCTURE if bits else 0)
    return bits | VISIBLE | EXPLORED | (OWN if whose == ONES_OWN else ENEMY)


def _out_of_sight(bits: int, known: int) -> int:
    """Structures show through the fog, so a new one must be a city: a general that has fallen, or a castle."""
    if bits & STRUCTURE and not known & STRUCTURE:
        return (known & EXPLORED) | STRUCTURE | CITY | ENEMY
    return (known & (TERRAIN | EXPLORED | ENEMY)) | (ENEMY if known & OWN else 0)  # Only an enemy can have taken it.


# What a player knows of a cell, by its terrain and then by whose it is, or by what was known before. These tables and
# the kernels below have no branches, since a processor cannot guess them.
IN_SIGHT = np.array([[_in_sight(bits, whose) for whose in range(4)] for bits in TERRAIN_BITS.tolist()], np.uint8)
IN_FOG = np.array([[_out_of_sight(bits, known) for known in range(256)] for bits in TERRAIN_BITS.tolist()], np.uint8)


@inline
def mark(state: State, cell: int) -> None:
    _mark_if(state, cell, True)


@inline
def _mark_if(state: State, cell: int, changed: bool) -> None:
    """The cell is written down in any case, and kept only if it counts."""
    count, was_stale = np.uint16(state.stale[0]), state.is_stale[cell]
    state.stale[count + np.uint16(1)] = cell
    state.stale[0] = count + np.uint16(changed & (not was_stale))
    state.is_stale[cell] = was_stale | changed


@inline
def watch(state: State, rules: Rules, team: int, cell: int, change: int) -> None:
    """Count a cell in (1) or out (-1) among those of a team that see the nine cells around it."""
    watchers, neighbours = row(state.watchers, team), rules.neighbours
    turning = int(change > 0)  # the count of a cell that has just come into sight, or gone out of it
    for middle in (wide(neighbours[cell, 0]), cell, wide(neighbours[cell, 1])):
        for near in (wide(neighbours[middle, 2]), middle, wide(neighbours[middle, 3])):
            count = (wide(watchers[near]) + change) & 0xFF
            watchers[near] = count
            _mark_if(state, near, count == turning)
    watchers[rules.params.cells] = 0


@inline
def light(state: State, rules: Rules, cell: int) -> None:
    """Put a cell in everyone's sight for good."""
    for team in range(rules.params.players):
        state.watchers[team, cell] += 1
    mark(state, cell)


@inline
def look(state: State, rules: Rules) -> None:
    """Bring everyone's knowledge of the marked cells up to date."""
    stale = state.stale[1 : 1 + state.stale[0]]
    for seat in range(rules.params.players):
        team, known, known_army = rules.teams[seat], row(state.known, seat), row(state.known_army, seat)
        watchers = row(state.watchers, team)
        for cell in stale:
            terrain, owner, sees = np.uint8(state.terrain[cell]), wide(state.owner[cell]), watchers[cell] != 0
            whose = (owner != NOBODY) * (1 + int(rules.teams[owner] == team) + int(owner == seat))
            seen, remembered = IN_SIGHT[terrain, whose], IN_FOG[terrain, known[cell]]
            army, earlier = max(state.army[cell], np.int32(0)), known_army[cell]
            known[cell] = seen if sees else remembered
            known_army[cell] = army if sees else earlier
    for cell in stale:
        state.is_stale[cell] = False
    state.stale[0] = 0


@kernel
def survey(state: State, rules: Rules) -> None:
    """Everyone starts out knowing where the structures are, and sees the mountains that pad the map."""
    params = rules.params
    for seat in range(params.players):
        known, watchers = state.known[seat], state.watchers[seat]
        for cell in range(params.cells + 1):
            known[cell] = STRUCTURE if Terrain.MOUNTAIN <= state.terrain[cell] <= Terrain.CITY else 0
        for line in range(params.height):
            padding = line * params.width + state.map.width * (line < state.map.height)
            for cell in range(padding, (line + 1) * params.width):
                known[cell] = STRUCTURE | VISIBLE | EXPLORED
                watchers[cell] = 1
