"""Both games as `playfield train` learns them: by the duel's candidates, with the strongest enemy as the enemy."""

from typing import Any

import numpy as np

from gym_generals.batch_bots import run
from gym_generals.encoder import CandidateEncoder, secrets
from gym_generals.features import ROW_SIZE, Sight, describe
from gym_generals.multiplayer.observe import rival_of
from gym_generals.multiplayer.state import Rules, State
from playfield.kernels import Array, row
from playfield.plugin import Encoded


class MultiplayerEncoder(CandidateEncoder):
    def rows(self, batch: Any) -> Array:
        rows = np.empty((batch.size, ROW_SIZE), np.float32)
        run(_describe_all, batch, self.seat, rows)
        return rows

    def for_critic(self, batch: Any) -> Encoded:
        found = np.empty((batch.size, *self.critic_shapes["secrets"]), np.float32)
        run(_secrets_of_all, batch, self.seat, found)
        return {"secrets": found}

    def is_out(self, batch: Any) -> Array:
        return batch.states.players["out"][:, self.seat]


def progress(game: Any, states: State) -> Array:
    """For each game and seat: the team's lead over the strongest other one, in land and army on logarithmic scales."""
    players, together = states.players, np.equal.outer(game.teams, game.teams)
    land, army = (np.log((players[key] * ~players["dead"]) @ together + 10) for key in ("land", "army"))
    size = land + army
    lead = size - np.where(together, 0, size[:, None]).max(2)
    return lead * ~(players["out"] | states.clock["terminated"][:, None])


def _describe_all(states: State, rules: Rules, seat: int, rows: Array) -> None:
    for game in range(len(rows)):
        state = row(states, game)
        own, enemy = state.players[seat], state.players[rival_of(state, rules, seat)]
        known, army = row(state.known, seat), row(state.known_army, seat)
        totals, last = (own.land, own.army, enemy.land, enemy.army), own.last_move
        describe(Sight(known, army, rules.neighbours, state.clock.steps, *totals, last, state.work), row(rows, game))


def _secrets_of_all(states: State, rules: Rules, seat: int, found: Array) -> None:
    for game in range(len(found)):
        state, both = row(states, game), row(found, game)
        rival = rival_of(state, rules, seat)
        secrets(state, rules, seat, rival, row(both, 0))
        secrets(state, rules, rival, seat, row(both, 1))
