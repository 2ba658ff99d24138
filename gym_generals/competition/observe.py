"""The competition's masks, which have the builds besides the moves."""

from gym_generals.competition.rules import can_build
from gym_generals.core.observe import Observation, can_act, mark_moves, write_flat_mask, write_view
from gym_generals.core.state import Rules, State, no_move
from playfield.kernels import Array, fill, inline, kernel

ENTRIES = 5  # of a cell in the mask: four directions, and the build


@inline
def observe(state: State, rules: Rules, seat: int, out: Observation) -> None:
    write_view(state, rules, seat, out)
    mask(state, rules, seat, out.action_mask)


@kernel
def mask(state: State, rules: Rules, seat: int, out: Array) -> None:
    fill(out, 0)
    entries = out.flat
    mark_moves(state, rules, seat, entries, ENTRIES, 1)
    for cell in range(rules.params.cells if can_act(state, seat) else 0):
        entries[cell * ENTRIES + 4] = can_build(state, rules, seat, cell)


@kernel
def flat_mask(state: State, rules: Rules, seat: int, out: Array) -> None:
    write_flat_mask(state, rules, seat, out)
    for cell in range(rules.params.cells if can_act(state, seat) else 0):
        out[no_move(rules) + 1 + cell] = can_build(state, rules, seat, cell)
