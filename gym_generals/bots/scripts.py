"""The scripted players. Each turns a `View`, and a `PLAN` that it may keep, into the number of a move."""

from typing import Any

import numpy as np

from gym_generals.bots import SCRIPTS
from gym_generals.bots.hunter import hunt
from gym_generals.bots.raider import build, raid
from gym_generals.bots.view import View, list_stacks, no_move
from gym_generals.core.cells import ENEMY, NEUTRAL, is_mountain, move_of
from playfield.kernels import Record, below, inline, row, uniform, wide

STACKS = 0  # the row of `view.work` that lists the cells which can send an army
_SECOND_BEST = 1 << 20  # in the order of captures, what puts a neutral cell after every enemy one
# A cell that can be left at all can be left in one direction of four, so this many draws do not all fail.
_DRAWS = 256


@inline
def wander(view: View, plan: Record) -> int:
    if uniform(view.rng) < view.idle_prob:
        return no_move(view)
    move = _any_move(view, list_stacks(view, row(view.work, STACKS)))
    return move + int(move != no_move(view) and uniform(view.rng) < view.split_prob)


@inline
def expand(view: View, plan: Record) -> int:
    stacks = list_stacks(view, row(view.work, STACKS))
    move = _any_capture(view, stacks)
    return move if move != no_move(view) else _any_move(view, stacks)


@inline
def sit_out(view: View, plan: Record) -> int:
    return no_move(view)


SCRIPT_NAMED = dict(zip(SCRIPTS, (wander, expand, hunt, raid, build), strict=True))


@inline
def _any_move(view: View, stacks: int) -> int:
    """One of the legal moves, all equally likely."""
    for _ in range(_DRAWS if stacks else 0):
        lot = below(view.rng, 4 * stacks)
        cell, direction = wide(view.work[STACKS, lot >> 2]), lot & 3
        if not is_mountain(view.known[view.neighbours[cell, direction]]):
            return move_of(cell, direction, 0)
    return no_move(view)


@inline
def _any_capture(view: View, stacks: int) -> int:
    """One of the moves that take an enemy cell, or else one of those that take a neutral cell.

    Each is listed as its target and the direction from there to the stack. The draw is among them in that order.
    """
    known, captures, count, hostile = view.known, view.moves, 0, 0
    for i in range(stacks):
        cell: Any = np.uint32(view.work[STACKS, i])
        around = row(view.neighbours, cell)
        if not (known[around[0]] | known[around[1]] | known[around[2]] | known[around[3]]) & (NEUTRAL | ENEMY):
            continue
        for direction in range(4):
            target = around[direction]
            is_enemy = int(known[target] & ENEMY != 0)
            takes = int(known[target] & (NEUTRAL | ENEMY) != 0) & int(view.army[cell] - 1 > view.army[target])
            captures[np.uint64(count)] = (1 - is_enemy) * _SECOND_BEST + 4 * wide(target) + (direction ^ 1)
            count += takes
            hostile += takes & is_enemy
    if not count:
        return no_move(view)
    for i in range(1, count):
        while i and captures[i] < captures[i - 1]:
            captures[i - 1], captures[i] = captures[i], captures[i - 1]
            i -= 1
    chosen = wide(captures[below(view.rng, hostile if hostile else count)]) % _SECOND_BEST
    return move_of(wide(view.neighbours[chosen >> 2, chosen & 3]), (chosen & 3) ^ 1, 0)
