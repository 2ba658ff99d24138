"""The arrays of one game, and its parameters as the kernels read them.

Cells are numbered row by row. One more, the last, stands for everything off the board: it is a mountain to all.
A move is a number too: `cell * 8 + direction * 2 + split`, and `cells * 8` is the pass.
"""

import functools
from typing import NamedTuple

import numpy as np

from gym_generals.config import BOTS, PYTHON, Config, least_distance, obstacle_counts
from playfield.kernels import NO_LIMIT, Array, Field, Layout, Record, filled, inline, kernel, record, wide

i8 = np.int64

# The bits that describe a cell on the board.
OF_A, OF_B, GENERAL, CITY, STRUCTURE = 1, 2, 4, 8, 16
# In what a player knows, the first two change their meaning, and there are three more. NEUTRAL implies VISIBLE.
OWN, ENEMY, VISIBLE, EXPLORED, NEUTRAL = OF_A, OF_B, 32, 64, 128
OWNED = OF_A | OF_B
TERRAIN = GENERAL | CITY | STRUCTURE

RANDOM, EXPANDER, HUNTER, IN_PYTHON = range(4)  # values of `params.npc`
ROUND = 50  # all land grows once in this many ticks
MAX_ARMY = 2 * 10**9  # a player's army stops growing here, so that 32 bits hold any cell
WORK_ROWS = 6

PLAYER = record(general=i8, land=i8, army=i8, won=np.bool_)
PLAN = record(spear=i8, gathering=i8)  # what Hunter keeps from tick to tick


class State(NamedTuple):
    rng: Array
    clock: Record
    players: Array  # (2,) PLAYER
    plan: Record
    board: Array  # (cells + 1,) bits
    army: Array  # (cells + 1,)
    exits: Array  # (cells,) four bytes, one for each direction: 1 where no mountain and no edge is in the way
    towns: Array  # (cells + 1,) the cells of the generals and cities, and then the one off the board
    watchers: Array  # (2, cells + 1) how many of the player's cells see this one
    known: Array  # (2, cells + 1) bits, as the player last saw them
    known_army: Array  # (2, cells + 1) likewise
    last_moves: Array  # (2,) each player's, or the pass if it was illegal
    illegal: Array  # (2,) whether the player's last move was illegal
    sent: Array  # (2,) the army that it sent
    work: Array  # (WORK_ROWS, cells + 1)
    moves: Array  # (cells * 4 + 1,) the moves among which a bot draws


def layout(shape: tuple[int, int]) -> Layout:
    cells = shape[0] * shape[1]
    return Layout(
        State,
        players=Field(PLAYER, (2,)),
        plan=Field(PLAN),
        army=Field(np.int32, (cells + 1,)),
        known_army=Field(np.int32, (2, cells + 1)),
        exits=Field(np.uint32, (cells,)),
        towns=Field(np.uint16, (cells + 1,)),
        board=Field(np.uint8, (cells + 1,)),
        watchers=Field(np.uint8, (2, cells + 1)),
        known=Field(np.uint8, (2, cells + 1)),
        last_moves=Field(np.int32, (2,), since=2),
        illegal=Field(np.bool_, (2,), scratch=True),
        sent=Field(np.int32, (2,), scratch=True),
        moves=Field(np.int32, (cells * 4 + 1,), scratch=True),
        work=Field(np.int32, (WORK_ROWS, cells + 1), scratch=True),
    )


PARAMS = record(
    height=i8,
    width=i8,
    cells=i8,
    mountains=i8,
    cities=i8,
    least_distance=i8,
    general_a=i8,  # a cell, or -1 for a random one
    general_b=i8,
    max_steps=i8,
    random_ties=np.bool_,
    numbered=np.bool_,  # whether an action is the number of a move
    npc=i8,
    npc_split_prob=np.float64,
    npc_idle_prob=np.float64,
)


class Rules(NamedTuple):
    params: Record
    neighbours: Array  # (cells + 1, 4) the cell above, below, to the left and to the right
    grid: Array  # the symbols of the map that every episode plays, or zeros


def rules(config: Config) -> Rules:
    (height, width), factory = config.shape, config.grid_factory
    generals = [row * width + col for row, col in factory.general_positions or ()] or [-1, -1]
    mountains, cities = obstacle_counts(factory)
    params = filled(
        PARAMS,
        height=height,
        width=width,
        cells=height * width,
        mountains=mountains,
        cities=cities,
        least_distance=least_distance(factory),
        general_a=generals[0],
        general_b=generals[1],
        max_steps=config.max_steps or NO_LIMIT,
        random_ties=config.tie_break == "random",
        numbered=config.flat,
        npc=(*BOTS, PYTHON).index(config.npc),
        npc_split_prob=config.npc_split_prob,
        npc_idle_prob=config.npc_idle_prob,
    )
    return Rules(params, neighbours(height, width), symbols(config.grid or "\0" * height * width))


def symbols(grid: str) -> Array:
    return np.array([ord(symbol) for symbol in grid.replace("\n", "")], i8)


@functools.lru_cache(maxsize=16)
def neighbours(height: int, width: int) -> Array:
    outside = height * width
    padded = np.pad(np.arange(outside).reshape(height, width), 1, constant_values=outside)
    sides = np.stack([padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]], axis=-1)
    return np.vstack([sides.reshape(-1, 4), np.full(4, outside)]).astype(np.uint16)


@inline
def is_mountain(bits: int) -> bool:
    """In the fog, a city passes for a mountain too."""
    return bits & (STRUCTURE | CITY) == STRUCTURE


@inline
def move_of(cell: int, direction: int, split: int) -> int:
    return cell * 8 + direction * 2 + split


@kernel
def is_sound(state: State, rules: Rules) -> bool:
    cells = rules.params.cells
    sound = state.board[cells] == STRUCTURE and 0 <= state.plan.spear < cells
    ends = 0
    for i in range(cells + 1):
        sound &= state.towns[i] <= cells
        ends += int(state.towns[i] == cells)
    sound &= ends == 1
    for seat in range(2):
        player, land, army = state.players[seat], 0, 0
        known, known_army = state.known[seat], state.known_army[seat]
        for cell in range(cells):
            bits = wide(state.board[cell])
            owned = (bits >> seat) & 1
            land += owned
            army += owned * wide(state.army[cell])
            sound &= (state.army[cell] >= 0) & (known_army[cell] >= 0) & (bits & OWNED != OWNED)
        sound &= player.land == land and player.army == army and army <= MAX_ARMY
        sound &= known[cells] == STRUCTURE and 0 <= state.last_moves[seat] <= cells * 8
        sound &= 0 <= player.general < cells and state.board[player.general] & GENERAL != 0
    return sound
