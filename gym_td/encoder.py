"""Tower defense as `playfield train` and its checkpoints see it: a few candidate moves for each side."""

from typing import Any

import numpy as np
from gymnasium import spaces

from gym_td import features
from gym_td.features import FEATURES, HEAD, LEGAL, MOVE, OVERALL, WIDTH
from gym_td.spaces import ATTACKER, flat_defense
from playfield.kernels import Array
from playfield.plugin import Encoder


class CandidateEncoder(Encoder):
    """One side's choice among the candidates of `features`."""

    idle_choice, reads_observation = 0, False

    def __init__(self, game: Any, seat: int) -> None:
        super().__init__(game, seat)
        self.side, self._attacking = game.sides[seat], game.sides[seat] == ATTACKER
        count = features.candidate_count(game.config, self._attacking)
        self.shapes, self.choices = {"candidates": (count, FEATURES), "overall": (OVERALL,)}, spaces.Discrete(count)
        self.describe = features.describe_attack if self._attacking else features.describe_defense
        self.width = OVERALL + count * WIDTH

    def encode(self, batch: Any, observation: Any) -> dict[str, Array]:
        if len(self.game.sides) == 2 and not self.game.agents:
            raise ValueError("this model takes one side at a time: play it on a TD-def or TD-atk ID, or in self-play")
        return self.unpacked(batch.rows_of(self.describe, self.width, np.float32))

    def unpacked(self, rows: Array) -> dict[str, Array]:
        """The parts of the rows that `describe` wrote."""
        table = rows[:, OVERALL:].reshape(len(rows), -1, WIDTH)
        return {
            "candidates": table[..., HEAD:],
            "overall": rows[:, :OVERALL],
            "mask": table[..., LEGAL] > 0,
            "moves": table[..., MOVE],
        }

    def moves(self, encoded: dict[str, Array], choices: Array) -> Array:
        """Each choice as a row of the kernels' numbers: a wave, or one move."""
        config, chosen = self.game.config, np.take_along_axis(encoded["moves"], choices[:, None], 1).astype(np.int64)
        if not self._attacking:
            return chosen
        wave, size = divmod(chosen, config.max_cluster_length + 1)
        road, slot = divmod(np.arange(config.max_num_of_roads * config.max_cluster_length), config.max_cluster_length)
        sent = (road == wave // config.enemy_types) & (slot < size)
        return np.where(sent, wave % config.enemy_types, config.enemy_types)

    def decode(self, encoded: dict[str, Array], choices: Array) -> Array:
        moves = self.moves(encoded, choices)
        return moves if self._attacking else flat_defense(self.game.config, moves[:, 0])
