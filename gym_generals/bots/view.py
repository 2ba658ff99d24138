"""All that a built-in player is given. It holds no part of the board that the player has not seen."""

from typing import NamedTuple

from gym_generals.core.cells import OWN
from gym_generals.core.state import Rules, State, rival_of
from playfield.kernels import Array, inline, row

NOWHERE = -1  # in place of a cell, or of a move


class View(NamedTuple):
    """For a script."""

    known: Array  # (cells + 1,) bits, as last seen
    army: Array  # (cells + 1,) as last seen
    neighbours: Array
    tick: int
    rng: Array
    work: Array
    moves: Array
    split_prob: float
    idle_prob: float
    total: int  # of the player's army
    enemy_land: int
    enemy_total: int
    width: int  # of the board
    builds: bool  # whether these are the competition's rules


class Sight(NamedTuple):
    """For a network's features."""

    known: Array
    army: Array
    neighbours: Array
    tick: int
    land: int
    total: int  # of the player's army
    enemy_land: int
    enemy_total: int
    last_move: int  # the player's own
    work: Array


class Table(NamedTuple):
    """What the model `tactics` knows of the game besides."""

    builds: bool  # whether the rules are the competition's
    width: int
    enemies: int  # that are alive; 0 once the player has nothing to decide
    strongest: int  # the largest total army among them
    found: bool  # whether an enemy has seen the player's general
    doubt: Array  # the player's row of `state.doubt`


@inline
def view_of(state: State, rules: Rules, seat: int, rng: Array, chances: tuple[float, float]) -> View:
    known, army = row(state.known, seat), row(state.known_army, seat)
    enemy = state.players[rival_of(state, rules, seat)]
    public = state.players[seat].army, enemy.land, enemy.army, rules.params.width, rules.params.builds
    return View(known, army, rules.neighbours, state.clock.steps, rng, state.work, state.moves, *chances, *public)


@inline
def sight_of(state: State, rules: Rules, seat: int, rival: int) -> Sight:
    known, army = row(state.known, seat), row(state.known_army, seat)
    own, enemy = state.players[seat], state.players[rival]
    totals = own.land, own.army, enemy.land, enemy.army
    return Sight(known, army, rules.neighbours, state.clock.steps, *totals, own.last_move, state.work)


@inline
def no_move(view: View) -> int:
    return (len(view.known) - 1) * 8


@inline
def can_move(view: View, cell: int) -> bool:
    return (view.known[cell] & OWN != 0) & (view.army[cell] >= 2)
