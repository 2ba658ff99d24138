"""Generals as `playfield train` learns it: the candidates of `features`, what the critic knows besides, and shaping."""

import math
from typing import Any

import numpy as np
from gymnasium import spaces

from gym_generals.bots.candidates import CANDIDATES, ROW_SIZE, SHAPES, unpacked
from gym_generals.bots.features import describe, describe_pass
from gym_generals.bots.view import sight_of
from gym_generals.core.cells import CITY, GENERAL, OWN, apart
from gym_generals.core.state import Rules, State, rival_of
from playfield.envs import Batch
from playfield.kernels import Array, kernel, wide
from playfield.plugin import Encoded, Encoder

_SECRETS = 5  # for each of two players
LARGEST, NEARNESS, MARGIN, FOUND, CITIES = range(_SECRETS)


class CandidateEncoder(Encoder):
    shapes = SHAPES
    critic_shapes = {"secrets": (2, _SECRETS)}  # noqa: RUF012
    choices = spaces.Discrete(CANDIDATES)
    idle_choice, reads_observation = 0, False

    def encode(self, batch: Batch, observation: Any) -> Encoded:
        return unpacked(batch.rows_of(_write_row, ROW_SIZE, np.float32, self.seat))

    def decode(self, encoded: Encoded, choices: Array) -> Array:
        return encoded["moves"][np.arange(len(choices)), choices]

    def choices_for(self, encoded: Encoded, actions: Array) -> tuple[Array, Array]:
        matches = encoded["moves"] == actions[:, None]
        return matches.argmax(1), matches.any(1)

    def for_critic(self, batch: Batch) -> Encoded:
        return {"secrets": batch.rows_of(_write_secrets, 2 * _SECRETS, np.float32, self.seat).reshape(-1, 2, _SECRETS)}

    def is_out(self, batch: Batch) -> Array | None:
        out = batch.states.players["out"]
        return out[:, self.seat] if out.shape[1] > 2 else None


@kernel
def _write_row(state: State, rules: Rules, seat: int, out: Array) -> None:
    if state.clock.terminated:
        describe_pass(rules.params.cells, out)
    else:
        describe(sight_of(state, rules, seat), out)


@kernel
def _write_secrets(state: State, rules: Rules, seat: int, out: Array) -> None:
    rival = rival_of(state, rules, seat)
    _secrets(state, rules, seat, rival, out[:_SECRETS])
    _secrets(state, rules, rival, seat, out[_SECRETS:])


@kernel
def _secrets(state: State, rules: Rules, seat: int, rival: int, out: Array) -> None:
    """How well the player's largest stack is placed to take the rival's general."""
    prey, largest, most, cities = state.players[rival].general, 0, 0, 0
    for cell in range(rules.params.cells):
        own = int(state.known[seat, cell] & OWN != 0)
        cities += own & int(state.known[seat, cell] & CITY != 0)
        if own * wide(state.army[cell]) > most:
            largest, most = cell, wide(state.army[cell])
    steps = apart(largest, prey, rules.params.width)
    margin = most - wide(state.army[prey]) - 2 * steps
    out[LARGEST] = math.log1p(most) / 3
    out[NEARNESS] = 3 / (3 + steps)
    out[MARGIN] = margin / (abs(margin) + 10)
    out[FOUND] = state.known[seat, prey] & GENERAL != 0
    out[CITIES] = cities / 3
