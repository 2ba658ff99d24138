"""The kernels that the engine calls."""

from gym_generals.competition.maps import generate
from gym_generals.competition.rules import can_build, tick
from gym_generals.multiplayer.maps import lay, settle
from gym_generals.multiplayer.observe import Observation, can_act, mark_moves, write_numbered_mask, write_view
from gym_generals.multiplayer.play import add_bots_moves, pay, read_moves
from gym_generals.multiplayer.state import Rules, State, no_move
from playfield.kernels import Array, fill, inline, kernel, wide

ENTRIES = 5  # of a cell in the mask: four directions, and the build


@kernel
def start(state: State, rules: Rules, setup: Array) -> None:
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


@kernel
def _write_mask(state: State, rules: Rules, seat: int, out: Array) -> None:
    fill(out, 0)
    entries = out.flat
    mark_moves(state, rules, seat, entries, wide(ENTRIES), wide(1))
    for cell in range(rules.params.cells if can_act(state, seat) else 0):
        entries[cell * ENTRIES + 4] = can_build(state, rules, seat, cell)


@kernel
def mask(state: State, rules: Rules, out: Array) -> None:
    """The mask of each seat that the caller plays, one after the other."""
    size = rules.params.cells * ENTRIES
    for seat in range(len(out) // size):
        _write_mask(state, rules, seat, out[seat * size : (seat + 1) * size])


@kernel
def mask_flat(state: State, rules: Rules, out: Array) -> None:
    size = no_move(rules) + 1 + rules.params.cells
    for seat in range(len(out) // size):
        own = out[seat * size : (seat + 1) * size]
        write_numbered_mask(state, rules, seat, own)
        for cell in range(rules.params.cells if can_act(state, seat) else 0):
            own[no_move(rules) + 1 + cell] = can_build(state, rules, seat, cell)
