"""The kernels that the engine calls."""

import numpy as np

from gym_generals.generals_io.maps import generate
from gym_generals.generals_io.rules import tick
from gym_generals.multiplayer.maps import lay, settle
from gym_generals.multiplayer.observe import Observation, can_act, mark_moves, write_numbered_mask, write_view
from gym_generals.multiplayer.play import add_bots_moves, pay, read_moves
from gym_generals.multiplayer.state import Rules, State, no_move
from playfield.kernels import Array, inline, kernel, wide


@kernel
def start(state: State, rules: Rules, setup: Array) -> None:
    state.revision[0] = rules.params.revision
    given = setup if len(setup) else rules.grid
    if given[0]:
        lay(state, rules, given)
    else:
        generate(state, rules)
    settle(state, rules)


@inline
def play_all(state: State, rules: Rules, action: Array, rewards: Array) -> None:
    read_moves(state, rules, action, len(rewards))
    tick(state, rules)
    pay(state, rules, rewards)


@inline
def play_bots(state: State, rules: Rules, action: Array, rewards: Array) -> None:
    read_moves(state, rules, action, len(rewards))
    add_bots_moves(state, rules)
    tick(state, rules)
    pay(state, rules, rewards)


@inline
def observe(state: State, rules: Rules, seat: int, out: Observation) -> None:
    write_view(state, rules, seat, out)
    _write_mask(state, rules, seat, out.action_mask)


@inline
def _write_mask(state: State, rules: Rules, seat: int, out: Array) -> None:
    """Four bytes for each cell, written as one word. Only a move onto a teammate needs a closer look."""
    words, mover = out.view(np.uint32).flat, np.int8(seat if can_act(state, seat) else rules.params.players)
    for cell in range(len(state.exits)):
        ways = state.exits[cell]
        words[cell] = ways if (state.owner[cell] == mover) & (state.army[cell] >= 2) else np.uint32(0)
    if rules.params.has_teams:
        mark_moves(state, rules, seat, out.flat, wide(4), wide(1))


@kernel
def mask(state: State, rules: Rules, out: Array) -> None:
    """The mask of each seat that the caller plays, one after the other."""
    size = rules.params.cells * 4
    for seat in range(len(out) // size):
        _write_mask(state, rules, seat, out[seat * size : (seat + 1) * size])


@kernel
def mask_flat(state: State, rules: Rules, out: Array) -> None:
    size = no_move(rules) + 1
    for seat in range(len(out) // size):
        write_numbered_mask(state, rules, seat, out[seat * size : (seat + 1) * size])
