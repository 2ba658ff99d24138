"""The arrays of one game, and its parameters as the kernels read them.

Cells, moves and the bits of `known` are those of the duel, so its bots play here as they are. A map lies in the top
left corner of the board, and mountains fill the rest. A build on a cell is the move `cells * 8 + 1 + cell`.
"""

from typing import NamedTuple

import numpy as np

from gym_generals.multiplayer.custom_map import MAX_START, NOBODY, Terrain
from gym_generals.state import PLAN, STRUCTURE, WORK_ROWS
from playfield.kernels import Array, Field, Layout, Record, inline, kernel, record, wide

i8 = np.int64

SURRENDER, OFF_THE_BOARD, NOT_GIVEN = -1, -2, -3  # in place of a move
MAX_STEPS = 50_000

PLAYER = record(
    general=i8,  # the cell off the board, once there is none
    land=i8,
    army=i8,
    last_move=i8,  # the pass, unless an army marched
    hand_over=i8,  # after a surrender, the clock at which the land is given up
    dead=np.bool_,
    departed=np.bool_,
    out=np.bool_,  # the whole team is dead
    won=np.bool_,
)
MAP = record(height=i8, width=i8, towns=i8, last_moved=i8)


class State(NamedTuple):
    rng: Array
    clock: Record
    map: Record
    players: Array  # (players,) PLAYER
    plans: Array  # (players,) Hunter's
    terrain: Array  # (cells + 1,)
    owner: Array  # (cells + 1,)
    army: Array  # (cells + 1,)
    exits: Array  # (cells,) four bytes, one for each direction: 1 where no mountain and no edge is in the way
    towns: Array  # (cells,) the first `map.towns` are the cells that change on even clocks
    watchers: Array  # (players, cells + 1) by team: how many of its cells see this one
    known: Array  # (players, cells + 1) bits, as the player last saw them
    known_army: Array  # (players, cells + 1) likewise
    revision: Array  # (1,) of the site's rules. It is here so that a snapshot plays on as it began.
    illegal: Array  # (players,) whether the last move was
    chosen: Array  # (players,) this turn's moves
    pending: Array  # (players,) whether the move is legal and still to come
    queue: Array  # (players,) the seats that move, in their order
    is_stale: Array  # (cells + 1,) whether the cell has changed, or the sight of it, in this turn
    stale: Array  # (cells + 2,) how many have, and then those cells
    work: Array  # (WORK_ROWS, cells + 1)
    moves: Array  # (cells * 4 + 1,) the moves among which a bot draws


def layout(cells: int, players: int) -> Layout:
    return Layout(
        State,
        map=Field(MAP),
        players=Field(PLAYER, (players,)),
        plans=Field(PLAN, (players,)),
        terrain=Field(np.int8, (cells + 1,)),
        owner=Field(np.int8, (cells + 1,)),
        army=Field(np.int32, (cells + 1,)),
        exits=Field(np.uint32, (cells,)),
        towns=Field(np.uint16, (cells,)),
        watchers=Field(np.uint8, (players, cells + 1)),
        known=Field(np.uint8, (players, cells + 1)),
        known_army=Field(np.int32, (players, cells + 1)),
        revision=Field(np.int8, (1,), since=2),
        illegal=Field(np.bool_, (players,), scratch=True),
        chosen=Field(i8, (players,), scratch=True),
        pending=Field(np.bool_, (players,), scratch=True),
        queue=Field(i8, (players,), scratch=True),
        is_stale=Field(np.bool_, (cells + 1,), scratch=True),
        stale=Field(np.uint16, (cells + 2,), scratch=True),
        work=Field(np.int32, (WORK_ROWS, cells + 1), scratch=True),
        moves=Field(np.int32, (cells * 4 + 1,), scratch=True),
    )


PARAMS = record(
    height=i8,
    width=i8,
    cells=i8,
    players=i8,
    max_steps=i8,
    numbered=np.bool_,  # whether an action is the number of a move
    has_teams=np.bool_,
    least_side=i8,
    most_side=i8,
    # The rest are the site's alone.
    version=i8,
    revision=i8,
    speed=np.float64,
    leapfrog=np.bool_,
    least_cities=i8,
    most_cities=i8,
    least_mountains=np.float64,  # shares of the cells
    most_mountains=np.float64,
    distance=i8,
)


class Rules(NamedTuple):
    params: Record
    neighbours: Array  # (cells + 1, 4) the cell above, below, to the left and to the right
    teams: Array  # (players,) the first seat of each player's team
    bots: Array  # (players,) the place in BOTS of the one that plays each seat, or IN_PYTHON
    grid: Array  # `CustomMap.encoded` of the map that every episode plays, or zeros
    departures: Array  # (entries, 2) players and clocks


@inline
def no_move(rules: Rules) -> int:
    return rules.params.cells * 8


@inline
def target_of(rules: Rules, move: int) -> int:
    return wide(rules.neighbours[move >> 3, (move >> 1) & 3])


@kernel
def is_sound(state: State, rules: Rules) -> bool:
    params, cells, total = rules.params, rules.params.cells, 0
    sound = 0 < state.map.height <= params.height and 0 < state.map.width <= params.width
    sound &= state.terrain[cells] == Terrain.MOUNTAIN and state.owner[cells] == NOBODY
    sound &= 0 <= state.map.last_moved <= state.clock.steps
    for cell in range(cells):
        sound &= Terrain.PLAIN <= state.terrain[cell] <= Terrain.DESERT and state.towns[cell] < cells
        sound &= state.owner[cell] == NOBODY or (0 <= state.owner[cell] < params.players and state.army[cell] >= 0)
        total += abs(wide(state.army[cell]))
    sound &= 0 <= state.map.towns <= cells and total <= MAX_START + cells * (state.clock.steps + 1)
    for seat in range(params.players):
        player, land, army = state.players[seat], 0, 0
        for cell in range(cells):
            owned = int(state.owner[cell] == seat)
            land, army = land + owned, army + owned * wide(state.army[cell])
            sound &= state.known_army[seat, cell] >= 0
        sound &= player.land == land and player.army == army and state.known[seat, cells] == STRUCTURE
        sound &= 0 <= player.general <= cells and 0 <= player.last_move <= no_move(rules)
        sound &= (player.dead or player.general < cells) and 0 <= state.plans[seat].spear < cells
    return sound
