"""State to observation. Neither form shows the clock: the turn must be a reaction to the bow."""

from gym_alttp_gridworld.codes import pack
from gym_alttp_gridworld.maps import BLOCK_COUNT, COLUMNS, ROWS
from gym_alttp_gridworld.rules import has_bow
from gym_alttp_gridworld.state import Crystal, Heart, Rules, State
from playfield.kernels import Array, inline, wide

_FIRST_ROW = 3
_FIRST_COLUMN = _FIRST_ROW + ROWS
_FIRST_BLOCK = _FIRST_COLUMN + COLUMNS
FLAT_SIZE = _FIRST_BLOCK + BLOCK_COUNT

inline(pack)


@inline
def code(state: State, rules: Rules) -> int:
    world = state.world
    carrying, heart = world.crystal == Crystal.CARRIED, world.heart != Heart.NONE
    return pack(has_bow(state, rules), carrying, heart, wide(world.row), wide(world.column), wide(world.blocks))


@inline
def observe(state: State, rules: Rules, seat: int, out: Array) -> None:
    out[0] = code(state, rules)


@inline
def observe_flat(state: State, rules: Rules, seat: int, out: Array) -> None:
    world = state.world
    out[0], out[1], out[2] = has_bow(state, rules), world.crystal == Crystal.CARRIED, world.heart != Heart.NONE
    for row in range(ROWS):
        out[_FIRST_ROW + row] = row == world.row
    for column in range(COLUMNS):
        out[_FIRST_COLUMN + column] = column == world.column
    for block in range(BLOCK_COUNT):
        out[_FIRST_BLOCK + block] = (world.blocks >> block) & 1
