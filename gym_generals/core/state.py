"""The arrays of one game, and its parameters as the kernels read them.

A map lies in the top left corner of the board, and mountains fill the rest. `cells` says how its cells are numbered.
"""

from typing import NamedTuple

import numpy as np

from gym_generals.core.cells import STRUCTURE, WORK_ROWS
from gym_generals.core.custom_map import MAX_START, NOBODY, Terrain
from playfield.kernels import Array, Field, Layout, Record, inline, kernel, record, wide

i8 = np.int64

MAX_STEPS = 50_000  # on the site and in the competition
MOST_ARMY = 2**31 - 1  # on the whole board
STAYED = -1  # in `state.sent`: no move was carried out
OUTSIDE = -1  # in `rules.scripts`: no script plays the seat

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
PLAN = record(spear=i8, gathering=i8)  # what Hunter keeps from tick to tick
NEWS = record(  # of a player. All but the last follow from the scoreboard, so everyone knows them.
    army=np.int32,  # the total
    gain=np.int32,  # of the total, in the last tick
    income=np.int32,  # the general and the cities, as the growth of the total last showed them
    peaceful=np.bool_,  # whether the total has never fallen short of that growth
    found_by=np.uint16,  # a bit for each seat that has seen the general
)
LIKELY, UNLIKELY, RULED_OUT = range(3)  # in `state.doubt`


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
    news: Array  # (players,) NEWS
    doubt: Array  # (players, cells + 1) by the spawn rule, that another general began here. All 0 on a given map.
    illegal: Array  # (players,) whether the last move was
    chosen: Array  # (players,) this turn's moves
    pending: Array  # (players,) whether the move is legal and still to come
    sent: Array  # (players,) the army that each sent, or STAYED
    queue: Array  # (players,) the seats that move, in their order
    stale: Array  # (cells + 2,) how many cells have changed in this turn, or the sight of them; then those cells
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
        news=Field(NEWS, (players,), since=4),
        doubt=Field(np.uint8, (players, cells + 1), since=4),
        illegal=Field(np.bool_, (players,), scratch=True),
        chosen=Field(i8, (players,), scratch=True),
        pending=Field(np.bool_, (players,), scratch=True),
        sent=Field(i8, (players,), scratch=True),
        queue=Field(i8, (players,), scratch=True),
        stale=Field(np.uint16, (cells + 2,), scratch=True),
        work=Field(np.int32, (WORK_ROWS, cells + 1), scratch=True),
        moves=Field(np.int32, (cells * 4 + 1,), scratch=True),
    )


PARAMS = record(
    height=i8,
    width=i8,
    cells=i8,
    players=i8,
    callers=i8,  # how many seats the caller plays, from the first on
    max_steps=i8,
    numbered=np.bool_,  # whether an action is the number of a move
    has_teams=np.bool_,
    builds=np.bool_,  # whether these are the competition's rules, with castles and deathtouch
    split_prob=np.float64,  # the random script's
    idle_prob=np.float64,
    # Drawn maps
    least_side=i8,
    most_side=i8,
    least_cities=i8,
    most_cities=i8,
    cells_a_city=i8,  # at least
    city_armies=i8,  # how many different ones a city may begin with, from CITY_ARMY up
    distance=i8,  # the least between two generals
    # The duel's alone
    mountains=i8,
    general_a=i8,  # a cell, or -1 for a random one
    general_b=i8,
    random_ties=np.bool_,
    # The site's alone
    least_mountains=np.float64,  # shares of the cells
    most_mountains=np.float64,
    version=i8,
    revision=i8,
    speed=np.float64,
    leapfrog=np.bool_,
    custom=np.bool_,  # whether `grid` is a `CustomMap`, which may have swamps, deserts and any neutral armies
)


class Rules(NamedTuple):
    params: Record
    neighbours: Array  # (cells + 1, 4) the cell above, below, to the left and to the right
    teams: Array  # (players,) the first seat of each player's team
    whose: Array  # (players, players + 1) see `fog.whose_cells`
    scripts: Array  # (players,) the place in SCRIPTS of the one that plays each seat, or OUTSIDE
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
    grown = cells * min(state.clock.steps + 1, MOST_ARMY)
    sound &= 0 <= state.map.towns <= cells and total <= min(MAX_START + grown, MOST_ARMY)
    for seat in range(params.players):
        player, land, army = state.players[seat], 0, 0
        for cell in range(cells):
            owned = int(state.owner[cell] == seat)
            land += owned
            army += owned * wide(state.army[cell])
            sound &= state.known_army[seat, cell] >= 0
        sound &= player.land == land and player.army == army and state.known[seat, cells] == STRUCTURE
        sound &= 0 <= player.general <= cells and 0 <= player.last_move <= no_move(rules)
        sound &= (player.dead or player.general < cells) and 0 <= state.plans[seat].spear < cells
    return sound


@inline
def rival_of(state: State, rules: Rules, seat: int) -> int:
    """The enemy with the largest army, a living one if there is any. It stands for all of them in totals."""
    rival, best = seat, -1
    for other in range(rules.params.players):
        strength = 0 if state.players[other].dead else state.players[other].army + 1
        if rules.teams[other] != rules.teams[seat] and strength > best:
            rival, best = other, strength
    return rival
