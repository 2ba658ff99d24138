"""The scripted players. Each turns a `View`, and a `PLAN` that it may keep, into the number of a move."""

from typing import Any

import numpy as np

from gym_generals.bots import SCRIPTS
from gym_generals.bots.hunter import hunt
from gym_generals.bots.raider import build, raid
from gym_generals.bots.view import View, no_move
from gym_generals.core.cells import ENEMY, NEUTRAL, OWN, is_mountain, move_of
from playfield.kernels import Array, Record, below, inline, row, uniform, wide

SPARE, LISTED = 0, 1  # rows of `view.work`: the army that each own cell can send, and a list of cells
# A cell that can be left at all can be left in one direction of four, so this many draws do not all fail.
_DRAWS = 256


@inline
def wander(view: View, plan: Record) -> int:
    if uniform(view.rng) < view.idle_prob:
        return no_move(view)
    _count_spare(view)
    move = _any_move(view)
    return move + int(move != no_move(view) and uniform(view.rng) < view.split_prob)


@inline
def expand(view: View, plan: Record) -> int:
    _count_spare(view)
    move = _any_capture(view)
    return move if move != no_move(view) else _any_move(view)


@inline
def sit_out(view: View, plan: Record) -> int:
    return no_move(view)


SCRIPT_NAMED = dict(zip(SCRIPTS, (wander, expand, hunt, raid, build), strict=True))


@inline
def _count_spare(view: View) -> None:
    known, army, spare = view.known, view.army, row(view.work, SPARE)
    for cell in range(len(known)):
        sent = np.int32(army[cell] - 1)
        spare[cell] = sent if known[cell] & OWN else np.int32(0)


@inline
def _any_move(view: View) -> int:
    """One of the legal moves, all equally likely."""
    spare = row(view.work, SPARE)
    count = _stacks_among(spare)
    for _ in range(_DRAWS if count else 0):
        lot = below(view.rng, 4 * count)
        cell, direction = _stack_after(spare, lot >> 2), lot & 3
        if not is_mountain(view.known[view.neighbours[cell, direction]]):
            return move_of(cell, direction, 0)
    return no_move(view)


@inline
def _stacks_among(spare: Array) -> int:
    count = 0
    for cell in range(len(spare)):
        count += wide(spare[cell] > 0)
    return count


@inline
def _stack_after(spare: Array, others: int) -> int:
    """The cell that can send an army, and has this many such `others` before it. To count is quicker than to list."""
    for first in range(0, len(spare), 32):
        some = spare[first : first + 32]
        count = _stacks_among(some)
        for place in range(len(some) if count > others else 0):
            others -= wide(some[place] > 0)
            if others < 0:
                return first + place
        others -= count
    return 0


@inline
def _any_capture(view: View) -> int:
    """One of the moves that take an enemy cell, or else one of those that take a neutral cell."""
    known, spare, neighbours = view.known, row(view.work, SPARE), view.neighbours
    targets, target_count = row(view.work, LISTED), np.uint64(0)
    for cell in range(len(known) - 1):
        targets[target_count] = cell  # Each is written down, and kept only if it counts: a branch would cost more.
        target_count += np.uint64(known[cell] & (NEUTRAL | ENEMY) != 0)
    best, count = 0, 0
    for i in range(wide(target_count)):
        target: Any = np.uint32(targets[i])  # Unsigned, so that no index is checked for a sign.
        around, defenders = row(neighbours, target), view.army[target]
        if max(spare[around[0]], spare[around[1]], spare[around[2]], spare[around[3]]) <= defenders:
            continue
        hostile = int(known[target] & ENEMY != 0)
        if hostile > best:
            best, count = hostile, 0
        for direction in range(4):
            view.moves[count] = move_of(wide(around[direction]), direction ^ 1, 0)
            count += int(hostile == best) & int(spare[around[direction]] > defenders)
    return wide(view.moves[below(view.rng, count)]) if count else no_move(view)
