"""Generals as `playfield train` learns it: the candidates of `features`, what the critic knows besides, and shaping."""

import math
from typing import Any

import numpy as np
from gymnasium import spaces

from gym_generals.bots import CANDIDATES_MODEL, TACTICS_MODEL
from gym_generals.bots.candidates import (
    CANDIDATES,
    ROW_SIZE,
    SHAPES,
    TACTIC_SHAPES,
    TACTICS,
    Sheet,
    blank_sheet,
    read_off,
    unpacked,
)
from gym_generals.bots.features import describe, describe_pass, logarithm, nearness, squashed
from gym_generals.bots.tactics import survey
from gym_generals.bots.view import Table, sight_of
from gym_generals.core.cells import CITY, ENEMY, GENERAL, OWN, VISIBLE, apart
from gym_generals.core.state import Rules, State, rival_of
from playfield.envs import Batch
from playfield.kernels import Array, kernel, row, wide
from playfield.plugin import Encoded, Encoder

_SECRETS = 11  # for each of two players. The model `candidates` has those before GARRISON.
LARGEST, NEARNESS, MARGIN, FOUND, CITIES, GARRISON, STEPS_OUT, STEPS_HOME, WIDE_MARGIN, CLASH, APART = range(_SECRETS)


class CandidateEncoder(Encoder):
    shapes = SHAPES
    critic_shapes = {"secrets": (2, GARRISON)}  # noqa: RUF012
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
        secrets = batch.rows_of(_write_secrets, 2 * _SECRETS, np.float32, self.seat).reshape(-1, 2, _SECRETS)
        return {"secrets": secrets[..., : self.critic_shapes["secrets"][1]]}

    def is_out(self, batch: Batch) -> Array | None:
        out = batch.states.players["out"]
        return out[:, self.seat] if out.shape[1] > 2 else None


class TacticsEncoder(CandidateEncoder):
    shapes = TACTIC_SHAPES
    critic_shapes = {"secrets": (2, _SECRETS)}  # noqa: RUF012
    choices = spaces.Discrete(2 * TACTICS)

    def encode(self, batch: Batch, observation: Any) -> Encoded:
        batch.require_started()
        sheet = blank_sheet(batch.size, self.game.cells)
        batch.fill_for_seat(_write_sheet, self.seat, sheet)
        return read_off(sheet)


ENCODERS = {CANDIDATES_MODEL: CandidateEncoder, TACTICS_MODEL: TacticsEncoder}


@kernel
def _write_sheet(state: State, rules: Rules, seat: int, sheet: Sheet) -> None:
    enemies = finders = 0
    for other in range(0 if state.clock.terminated or state.players[seat].dead else rules.params.players):
        if rules.teams[other] != rules.teams[seat] and not state.players[other].dead:
            enemies += 1
            finders += wide(state.news[seat].found_by) >> other & 1
    strongest = state.players[rival_of(state, rules, seat)].army
    table = Table(rules.params.builds, rules.params.width, enemies, strongest, finders > 0, row(state.doubt, seat))
    survey(sight_of(state, rules, seat, _neighbour(state, rules, seat)), table, sheet)


@kernel
def _neighbour(state: State, rules: Rules, seat: int) -> int:
    """The enemy with the most army in sight, or else the strongest."""
    best, most = rival_of(state, rules, seat), 0
    for other in range(rules.params.players if rules.params.players > 2 else 0):
        army = 0
        for cell in range(rules.params.cells):
            in_sight = state.known[seat, cell] & (ENEMY | VISIBLE) == ENEMY | VISIBLE
            army += wide(state.army[cell]) * (int(in_sight) & int(state.owner[cell] == other))
        if army > most:
            best, most = other, army
    return best


@kernel
def _write_row(state: State, rules: Rules, seat: int, out: Array) -> None:
    if state.clock.terminated:
        describe_pass(rules.params.cells, out)
    else:
        describe(sight_of(state, rules, seat, rival_of(state, rules, seat)), out)


@kernel
def _write_secrets(state: State, rules: Rules, seat: int, out: Array) -> None:
    rival = rival_of(state, rules, seat)
    own = _secrets(state, rules, seat, rival, out[:_SECRETS])
    theirs = _secrets(state, rules, rival, seat, out[_SECRETS:])
    out[CLASH] = squashed(wide(state.army[own]) - wide(state.army[theirs]), 20)
    out[_SECRETS + CLASH] = nearness(apart(own, theirs, rules.params.width))


@kernel
def _secrets(state: State, rules: Rules, seat: int, rival: int, out: Array) -> int:
    """How well the player's largest stack is placed to take the rival's general. Returns its cell."""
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
    home = state.players[seat].general
    out[GARRISON] = logarithm(state.army[home])
    out[STEPS_OUT] = min(steps, 30) / 15
    out[STEPS_HOME] = min(apart(largest, home, rules.params.width), 30) / 15
    out[WIDE_MARGIN] = squashed(margin, 40)
    out[APART] = min(apart(home, prey, rules.params.width), 30) / 15
    return largest
