"""State to observation. Neither form shows the clock: the turn must be a reaction to the bow."""

import numpy as np

from gym_alttp_gridworld.rules import has_bow, is_seen_away
from gym_alttp_gridworld.state import Crystal, Heart, Rules, State
from playfield.kernels import Array, inline, wide

FLAGS = 3  # the places of a flat observation before Link's row
_BITS = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(np.float32)


@inline
def code(state: State, rules: Rules) -> int:
    world, (rows, columns) = state.world, rules.cells.shape
    carrying, heart = world.crystal == Crystal.CARRIED, world.heart != Heart.NONE
    flags = is_seen_away(state, rules) * 8 + has_bow(state, rules) * 4 + carrying * 2 + heart
    cell = wide(world.row) * columns + wide(world.column)
    return (flags * rows * columns + cell) << rules.params.block_count | wide(world.blocks)


@inline
def observe(state: State, rules: Rules, seat: int, out: Array) -> None:
    out[0] = code(state, rules)


@inline
def observe_flat(state: State, rules: Rules, seat: int, out: Array) -> None:
    """Bit k of `facts` goes to place k. Copying eight places at a time is twice as fast as one."""
    world, (rows, columns) = state.world, rules.cells.shape
    facts = is_seen_away(state, rules) << rules.params.block_count | wide(world.blocks)
    facts = facts << columns | 1 << wide(world.column)
    facts = facts << rows | 1 << wide(world.row)
    facts = facts << FLAGS | (world.heart != Heart.NONE) * 4 + (world.crystal == Crystal.CARRIED) * 2
    facts |= has_bow(state, rules)
    for byte in range(len(out) >> 3):
        for bit in range(8):
            out[8 * byte + bit] = _BITS[facts & 255, bit]
        facts >>= 8
    for bit in range(len(out) & 7):
        out[(len(out) & ~7) + bit] = _BITS[facts, bit]
