"""The state, the rules and the observation."""

from typing import NamedTuple

import numpy as np

from playfield.kernels import Array, Field, Layout, Record, below, inline, kernel, record, wide

COSTS = np.array([0, 1, 3, 10])
LIFTS = np.array([0, 1, 4, 20])
TOP, MAX_BUDGET = 100, 20
LOWEST_START, HIGHEST_START = 5, 12
STEP_REWARD = -0.001

DISK = record(height=np.int32, budget=np.int32, action=np.int64)  # `action` is what the last step really did


class State(NamedTuple):
    rng: Array
    clock: Record
    disk: Record


class Rules(NamedTuple):
    """Empty: the rules have no parameters."""


LAYOUT = Layout(State, disk=Field(DISK))


@inline
def start(state: State, rules: Rules, setup: Array) -> None:
    state.disk.height = LOWEST_START + below(state.rng, HIGHEST_START - LOWEST_START + 1)


@inline
def play(state: State, rules: Rules, action: Array, rewards: Array) -> None:
    rewards[0] = push(state.disk, action[0])
    state.clock.steps += 1
    state.clock.terminated = is_over(state.disk)


@inline
def push(disk: Record, action: int) -> float:
    """One step. Returns its reward."""
    action *= COSTS[action] <= disk.budget  # What the budget cannot pay for becomes action 0.
    disk.action = action
    disk.height += LIFTS[action] - 1
    disk.budget = min(disk.budget - COSTS[action] + 1, MAX_BUDGET)
    return -1.0 if disk.height <= 0 else 1.0 if disk.height >= TOP else STEP_REWARD


@inline
def is_over(disk: Record) -> bool:
    return not 0 < disk.height < TOP


@inline
def observe(state: State, rules: Rules, seat: int, out: Array) -> None:
    out[0] = min(wide(state.disk.height), TOP) / TOP
    out[1] = state.disk.budget / MAX_BUDGET


@inline
def mask(state: State, rules: Rules, out: Array) -> None:
    for action in range(len(COSTS)):
        out[action] = COSTS[action] <= state.disk.budget


@kernel
def is_sound(state: State, rules: Rules) -> bool:
    disk = state.disk
    return (
        0 <= disk.height < TOP + LIFTS[-1]
        and 0 <= disk.budget <= MAX_BUDGET
        and 0 <= disk.action < len(COSTS)
        and state.clock.terminated == is_over(disk)
    )
