"""What a learner reads of a seat, and how its choice becomes an action."""

from typing import Any

import numpy as np
from gymnasium import spaces

from eco_civ import options
from eco_civ.moves import Act
from eco_civ.options import FEATURES, OPTIONS, Option
from eco_civ.state import NONE
from playfield.envs import Batch
from playfield.plugin import Array, Encoder

_HALVES = {"gdp": 100, "impact": 50, "city_count": 4, "unit_count": 3}  # the critic reads x / (x + half)


class SeatEncoder(Encoder):
    reads_observation = False

    def is_out(self, batch: Batch) -> Array:
        return batch.states.players["eliminated"][:, self.seat]

    def idle(self) -> int:
        return self.game.flat_number(Act.NO_OP, 0, 0)


class OptionEncoder(SeatEncoder):
    """The choices of `options`. The critic also reads the other players' accounts."""

    choices, idle_choice = spaces.Discrete(OPTIONS), Option.WAIT.value

    def __init__(self, game: Any, seat: int) -> None:
        super().__init__(game, seat)
        n = game.config.num_agents
        # To the scorer there is one candidate with a logit for each option. Its bypass then reads the clock.
        self.shapes = {"candidates": (1, options.CLOCK), "overall": (FEATURES,)}
        self.critic_shapes = {"others": ((n - 1) * len(_HALVES),)}
        self._others = np.roll(np.arange(n), -seat)[1:]

    def encode(self, batch: Batch, observation: Any) -> dict[str, Array]:
        rows = batch.rows_of(options.describe, OPTIONS + FEATURES, np.float32, self.seat)
        moves, features = rows[:, :OPTIONS], rows[:, OPTIONS:]
        clock = features[:, None, OPTIONS : OPTIONS + options.CLOCK]
        return {"candidates": clock, "overall": features, "mask": moves != NONE, "moves": moves}

    def decode(self, encoded: dict[str, Array], choices: Array) -> Array:
        return encoded["moves"][np.arange(len(choices)), choices].astype(np.int64)

    def for_critic(self, batch: Batch) -> dict[str, Array]:
        accounts = np.stack([batch.states.players[key] for key in _HALVES], 2)[:, self._others].astype(np.float32)
        return {"others": (accounts / (accounts + np.array([*_HALVES.values()], np.float32))).reshape(batch.size, -1)}


class OwnOptionEncoder(OptionEncoder):
    """Each seat is a side of its own, so each has its own network."""

    def __init__(self, game: Any, seat: int) -> None:
        super().__init__(game, seat)
        self.side = game.config.agents[seat]
