"""All that a bot is given. It holds no part of the board that the player has not seen."""

from typing import NamedTuple

from gym_generals.state import OWN
from playfield.kernels import Array, Record, inline


class View(NamedTuple):
    known: Array  # (cells + 1,) bits, as last seen
    army: Array  # (cells + 1,) as last seen
    neighbours: Array
    tick: int
    rng: Array
    plan: Record
    work: Array
    moves: Array


@inline
def no_move(view: View) -> int:
    return (len(view.known) - 1) * 8


@inline
def can_move(view: View, cell: int) -> bool:
    return (view.known[cell] & OWN != 0) & (view.army[cell] >= 2)
