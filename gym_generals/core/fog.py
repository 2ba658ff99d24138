"""What each player knows. A turn marks the cells that it affects, and the players look at those when it is over."""

from collections.abc import Sequence

import numpy as np

from gym_generals.core.cells import CITY, ENEMY, EXPLORED, GENERAL, NEUTRAL, OWN, ROUND, STRUCTURE, TERRAIN, VISIBLE
from gym_generals.core.custom_map import Terrain
from gym_generals.core.state import Rules, State
from playfield.kernels import Array, inline, kernel, row, wide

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
    state.stale[0] = _listed(state.stale, wide(state.stale[0]), cell, True)


@inline
def _listed(stale: Array, count: int, cell: int, counts: bool) -> int:
    """Write a cell down after the first `count`, keep it only if it `counts` and has room, and return their number."""
    stale[np.uint64(count + 1)] = cell
    return min(count + counts, len(stale) - 2)


@inline
def watch(state: State, rules: Rules, team: int, cell: int, change: int) -> None:
    """Count a cell in (1) or out (-1) among those of a team that see the nine cells around it."""
    watchers, neighbours, count = row(state.watchers, team), rules.neighbours, wide(state.stale[0])
    turning = int(change > 0)  # the watchers of a cell that has just come into sight, or gone out of it
    for middle in (neighbours[cell, 0], np.uint16(cell), neighbours[cell, 1]):
        for near in (neighbours[middle, 2], middle, neighbours[middle, 3]):
            seeing = (wide(watchers[near]) + change) & 0xFF
            watchers[near] = seeing
            count = _listed(state.stale, count, wide(near), seeing == turning)
    watchers[rules.params.cells] = 0
    state.stale[0] = count


@inline
def light(state: State, rules: Rules, cell: int) -> None:
    """Put a cell in everyone's sight for good."""
    for team in range(rules.params.players):
        state.watchers[team, cell] += 1
    mark(state, cell)


@inline
def look(state: State, rules: Rules, players: int) -> None:
    """Bring everyone's knowledge of the marked cells up to date. A constant number of `players` makes it quicker."""
    count = wide(state.stale[0])
    everywhere = count == rules.params.cells  # A full list may lack some.
    for i in range(count):
        cell = np.uint16(i if everywhere else state.stale[i + 1])
        terrain, owner = np.uint8(state.terrain[cell]), state.owner[cell]
        army = max(wide(state.army[cell]), 0)
        for seat in range(players):
            watchers = wide(state.watchers[rules.teams[seat], cell])
            seen, remembered = IN_SIGHT[terrain, rules.whose[seat, owner]], IN_FOG[terrain, state.known[seat, cell]]
            state.known[seat, cell] = _if_watched(watchers, wide(seen), wide(remembered))
            state.known_army[seat, cell] = _if_watched(watchers, army, wide(state.known_army[seat, cell]))
    state.stale[0] = 0


@inline
def _if_watched(watchers: int, seen: int, otherwise: int) -> int:
    """In arithmetic, since the compiler would make a branch of an `if`."""
    return otherwise ^ ((otherwise ^ seen) & (-watchers >> 8))


@inline
def keep_news(state: State, rules: Rules) -> None:
    """After a tick. A gain shows the income best when the tick before it brought no loss."""
    steps = state.clock.steps
    for seat in range(rules.params.players):
        news, player = state.news[seat], state.players[seat]
        gain = player.army - news.army
        news.peaceful &= gain >= (0 if steps % 2 else news.income)
        if steps % 2 == 0 and steps % ROUND and news.gain == 0 and gain > 0:
            news.income = gain
        news.army = player.army
        news.gain = gain
        for other in range(rules.params.players):
            news.found_by |= int(state.watchers[rules.teams[other], player.general] != 0) << other


def whose_cells(teams: Sequence[int]) -> Array:
    """`rules.whose`: for each seat, whose the cells of each owner are. The last column is that of NOBODY."""
    together = np.where(np.equal.outer(teams, teams), TEAMMATES, ENEMYS)
    np.fill_diagonal(together, ONES_OWN)
    return np.pad(together, [(0, 0), (0, 1)], constant_values=NOBODYS).astype(np.uint8)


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
