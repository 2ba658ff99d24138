"""Scripted players: the optimum, and one that cannot wait."""

import functools
from typing import Any

import numpy as np

from gym_toys.disk.rules import COSTS, DISK, MAX_BUDGET, TOP, State, is_over, push
from playfield.kernels import Array, filled


def reference(observation: Any, state: State) -> int:
    """Reaches the top in the fewest steps."""
    return int(_best_actions()[min(state.disk.height, TOP - 1), state.disk.budget])


def impatient(observation: Any, state: State) -> int:
    """Buys the greatest lift that it can pay for, and so never rises."""
    return int(np.searchsorted(COSTS, state.disk.budget, side="right")) - 1


BOTS = {"reference": reference, "impatient": impatient}


@functools.cache
def _best_actions() -> Array:
    """By height and budget, from value iteration over the rules."""
    shape = (TOP, MAX_BUDGET + 1, len(COSTS))
    rewards, heights, budgets = np.zeros(shape), np.zeros(shape, int), np.zeros(shape, int)
    for at in np.ndindex(shape):
        disk = filled(DISK, height=at[0], budget=at[1], action=0)
        rewards[at] = push(disk, at[2])
        heights[at], budgets[at] = 0 if is_over(disk) else disk.height, disk.budget
    values = np.full(shape[:2], -1.0)
    while True:
        by_action = rewards + np.where(heights > 0, values[heights, budgets], 0)
        better = np.maximum(values, by_action.max(axis=2))
        if np.array_equal(better, values):
            return by_action.argmax(axis=2)
        values = better
