"""Tower defense as `playfield train` and its checkpoints see it: a few candidate moves for each side."""

from typing import Any

import numpy as np
from gymnasium import spaces

from gym_td import features, waves
from gym_td.config import MAX_ROADS
from gym_td.features import FEATURES, HEAD, LEGAL, MOVE, OVERALL, SIZES, WIDTH
from gym_td.spaces import ATTACKER, flat_defense
from gym_td.state import AIMS
from playfield.kernels import Array
from playfield.plugin import Encoder


class CandidateEncoder(Encoder):
    """The model `candidates`: one side's choice among those of `features`."""

    idle_choice, reads_observation = 0, False

    def __init__(self, game: Any, seat: int) -> None:
        super().__init__(game, seat)
        self.side, self._attacking = game.sides[seat], game.sides[seat] == ATTACKER
        if self._attacking:
            self._describe, count = features.describe_attack, 1 + MAX_ROADS * game.config.enemy_types * SIZES
        else:
            self._describe, count = features.describe_defense, 1 + game.config.tower_types * AIMS
        self.shapes = {"candidates": (count, FEATURES), "overall": (OVERALL,)}
        self.choices, self._width = spaces.Discrete(count), WIDTH

    def encode(self, batch: Any, observation: Any) -> dict[str, Array]:
        if len(self.game.sides) == 2 and not self.game.agents:
            raise ValueError("this model takes one side at a time: play it on a TD-def or TD-atk ID, or in self-play")
        (count, figures), (overall,) = self.shapes["candidates"], self.shapes["overall"]
        rows = batch.rows_of(self._describe, overall + count * self._width, np.float32)
        table = rows[:, overall:].reshape(len(rows), count, self._width)
        return {
            "candidates": table[..., HEAD : HEAD + figures],
            "overall": rows[:, :overall],
            "mask": table[..., LEGAL] > 0,
            "moves": table[..., MOVE],
            "second_moves": table[..., HEAD + figures :],  # It has no columns where no wave is mixed.
        }

    def decode(self, encoded: dict[str, Array], choices: Array) -> Array:
        config, rows = self.game.config, np.arange(len(choices))
        moves = encoded["moves"][rows, choices].astype(np.int64)
        if not self._attacking:
            return flat_defense(config, moves)
        order = np.arange(config.max_cluster_length)
        slots = self._slots(moves, order)
        for second in encoded["second_moves"][rows, choices].astype(np.int64).T:  # It takes the last slots of its road.
            slots = np.minimum(slots, self._slots(second, order[::-1]))
        return slots.reshape(len(rows), -1)

    def _slots(self, moves: Array, order: Array) -> Array:
        """The type in each slot of each road, for waves that fill their road's slots in this order."""
        config = self.game.config
        group, size = divmod(moves[:, None, None], config.max_cluster_length + 1)
        sent = (np.arange(config.max_num_of_roads)[:, None] == group // config.enemy_types) & (order < size)
        return np.where(sent, group % config.enemy_types, config.enemy_types)


class RehearsalEncoder(CandidateEncoder):
    """The model `rehearsal`: the attacker chooses among the candidates of `waves`, and the defender as above."""

    def __init__(self, game: Any, seat: int) -> None:
        super().__init__(game, seat)
        if self._attacking:
            count = 1 + game.config.enemy_types * SIZES + 1
            self.shapes = {"candidates": (count, waves.SECOND_MOVE - HEAD), "overall": (waves.OVERALL,)}
            self.choices, self._width, self._describe = spaces.Discrete(count), waves.WIDTH, waves.describe
