"""Generals as `playfield train` learns it: the candidates of `features`, what the critic knows besides, and shaping."""

import math
from typing import Any

import numpy as np
from gymnasium import spaces

from gym_generals.features import CANDIDATES, FEATURES, OVERALL, ROW_SIZE, Sight, describe, describe_pass, unpacked
from gym_generals.state import CITY, GENERAL, OWN, Rules, State
from playfield.kernels import Array, kernel, row, wide
from playfield.plugin import Encoded, Encoder

_SECRETS = 5  # for each player


class CandidateEncoder(Encoder):
    shapes = {"candidates": (CANDIDATES, FEATURES), "overall": (OVERALL,)}  # noqa: RUF012
    critic_shapes = {"secrets": (2, _SECRETS)}  # noqa: RUF012
    choices = spaces.Discrete(CANDIDATES)
    idle_choice, reads_observation = 0, False

    def rows(self, batch: Any) -> Array:
        return batch.rows_of(_write_row, ROW_SIZE + self.seat, np.float32)[:, :ROW_SIZE]

    def encode(self, batch: Any, observation: Any) -> Encoded:
        return unpacked(self.rows(batch))

    def decode(self, encoded: Encoded, choices: Array) -> Array:
        return encoded["moves"][np.arange(len(choices)), choices]

    def choices_for(self, encoded: Encoded, actions: Array) -> tuple[Array, Array]:
        matches = encoded["moves"] == actions[:, None]
        return matches.argmax(1), matches.any(1)

    def for_critic(self, batch: Any) -> Encoded:
        by_player = batch.rows_of(_write_secrets, 2 * _SECRETS, np.float32).reshape(-1, 2, _SECRETS)
        return {"secrets": by_player[:, ::-1] if self.seat else by_player}


def progress(game: Any, states: State) -> Array:
    """For each game and seat: the lead in land and in army, on logarithmic scales. A win takes all the loser has."""
    size = np.log(states.players["land"] + 10) + np.log(states.players["army"] + 10)
    return size - size[:, ::-1]


@kernel
def _write_row(state: State, rules: Rules, out: Array) -> None:
    """Seat 1 asks for a row that is longer by 1. With a kernel for each seat, all of this would be compiled twice."""
    if state.clock.terminated:
        return describe_pass(rules.params.cells, out)
    seat = len(out) - ROW_SIZE
    own, enemy = state.players[seat], state.players[1 - seat]
    known, army, last = row(state.known, seat), row(state.known_army, seat), wide(state.last_moves[seat])
    totals = own.land, own.army, enemy.land, enemy.army
    describe(Sight(known, army, rules.neighbours, state.clock.steps, *totals, last, state.work), out)


@kernel
def secrets(state: Any, rules: Any, seat: int, rival: int, out: Array) -> None:
    """How well the player is placed to take the rival's general."""
    prey, width, largest, most, cities = state.players[rival].general, rules.params.width, 0, 0, 0
    for cell in range(rules.params.cells):
        own = int(state.known[seat, cell] & OWN != 0)
        cities += own & int(state.known[seat, cell] & CITY != 0)
        if own * wide(state.army[cell]) > most:
            largest, most = cell, wide(state.army[cell])
    steps = abs(largest // width - prey // width) + abs(largest % width - prey % width)
    margin = most - wide(state.army[prey]) - 2 * steps
    out[0], out[1], out[2] = math.log1p(most) / 3, 3 / (3 + steps), margin / (abs(margin) + 10)
    out[3], out[4] = state.known[seat, prey] & GENERAL != 0, cities / 3


@kernel
def _write_secrets(state: State, rules: Rules, out: Array) -> None:
    for player in range(2):
        secrets(state, rules, player, 1 - player, out[player * _SECRETS :])
