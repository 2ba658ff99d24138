"""The state, the rules and the observation. The player names P, is paid KL(P‖Q), and Q then drifts towards P."""

import math
from typing import NamedTuple

import numpy as np

from playfield.kernels import Array, Field, Layout, Record, inline, kernel, record, uniform

LOWEST_LOG = -30.0
PULL, NOISE = 2.0, 0.1  # Q becomes Q + PULL·P + NOISE·u, normalised
FLAT_SCALE = 5.0
_LEAST_Q = 1e-300  # Its logarithm is finite, and the noise keeps a real game far above it.

CLASS = record(q=np.float64, log_q=np.float64, p=np.float64)  # `p` is the last action's, or 0 at the start


class State(NamedTuple):
    rng: Array
    clock: Record
    classes: Array  # (nclass,) CLASS


class Rules(NamedTuple):
    """Empty: the parameters decide only the sizes of the arrays, and which `play` runs."""


def layout(nclass: int) -> Layout:
    return Layout(State, classes=Field(CLASS, (nclass,)))


@kernel
def start(state: State, rules: Rules, setup: Array) -> None:
    for each in state.classes:
        each.q = math.exp(uniform(state.rng))
    normalise(state.classes)


@kernel
def play_logs(state: State, rules: Rules, action: Array, rewards: Array) -> None:
    """`action` holds log P, but for a constant."""
    classes, peak = state.classes, -math.inf
    for value in action:
        peak = max(peak, value)
    total = gain = 0.0
    for i in range(len(classes)):
        log_weight = action[i] - peak
        weight = classes[i].p = math.exp(log_weight)
        if weight > 0:
            total += weight
            gain += weight * (log_weight - classes[i].log_q)
    rewards[0] = gain / total - math.log(total)
    drift(state, total)


@kernel
def play_samples(state: State, rules: Rules, action: Array, rewards: Array) -> None:
    """`action` holds samples of P. Each class counts once more than it was drawn."""
    classes = state.classes
    for each in classes:
        each.p = 1
    for sample in action:
        classes[sample].p += 1
    total, gain = len(action) + len(classes), 0.0
    for each in classes:
        gain += each.p * (math.log(each.p) - each.log_q)
    rewards[0] = gain / total - math.log(total)
    drift(state, total)


@inline
def drift(state: State, total: float) -> None:
    """Turn the weights in `p`, which add up to `total`, into P, and move Q."""
    for each in state.classes:
        each.p /= total
        each.q += PULL * each.p + NOISE * uniform(state.rng)
    normalise(state.classes)
    state.clock.steps += 1


@inline
def normalise(classes: Array) -> None:
    total = 0.0
    for each in classes:
        total += each.q
    for each in classes:
        each.q /= total
        each.log_q = math.log(each.q)


@inline
def observe(state: State, rules: Rules, seat: int, out: Array) -> None:
    for i in range(len(out)):
        out[i] = max(state.classes[i].log_q, LOWEST_LOG)


@inline
def observe_flat(state: State, rules: Rules, seat: int, out: Array) -> None:
    """log Q relative to the uniform distribution, so that its scale is the same for any number of classes."""
    log_uniform = -math.log(len(out))
    for i in range(len(out)):
        out[i] = min(max((state.classes[i].log_q - log_uniform) / FLAT_SCALE, -1.0), 1.0)


@kernel
def is_sound(state: State, rules: Rules) -> bool:
    total = 0.0
    for each in state.classes:
        if not (_LEAST_Q <= each.q <= 1 and 0 <= each.p <= 1 and each.log_q <= 0):
            return False
        if abs(each.log_q - math.log(each.q)) > 1e-9:
            return False
        total += each.q
    return abs(total - 1) < 1e-9


def first_without_distribution(rows: Array) -> int:
    """The first row of log-probabilities that holds NaN or +inf, or nothing but -inf; or -1."""
    for i in range(len(rows)):
        some_mass, all_real = False, True
        for value in rows[i]:
            some_mass |= value > -math.inf
            all_real &= value < math.inf
        if not (some_mass and all_real):
            return i
    return -1
