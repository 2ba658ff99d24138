"""What a network thinks of one position, from its outputs: the parts of a replay's `Note`."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from gymnasium import spaces

from playfield._engine.encoder import Encoded, Encoder
from playfield._engine.layout import Array
from playfield.players.checkpoints import Checkpoint
from playfield.players.flat import rows_of

SHOWN, _DECODED = 3, 16  # of the likeliest moves; several choices may stand for one
_LEAST_SHARE = 0.005


def weighed(encoder: Encoder, encoded: Encoded, logits: Array) -> list[tuple[tuple[int, ...], float]]:
    """The likeliest moves and their chances. A network that makes several choices a step has no such list."""
    if not isinstance(encoder.choices, spaces.Discrete):
        return []
    logits = np.where(encoded["mask"][0], logits, -np.inf) if "mask" in encoded else logits
    chances = np.exp(logits - logits.max())
    best = np.argsort(-chances)[:_DECODED]
    moves = encoder.decode(rows_of(encoded, np.zeros_like(best)), best).reshape(len(best), -1)
    shares: dict[tuple[int, ...], float] = defaultdict(float)
    for move, share in zip(moves.tolist(), (chances[best] / chances.sum()).tolist(), strict=True):
        shares[tuple(move)] += share
    return sorted((each for each in shares.items() if each[1] >= _LEAST_SHARE), key=lambda each: -each[1])[:SHOWN]


class Units(NamedTuple):
    """What turns a critic's value into units of reward, as far as its checkpoint has kept them.

    Under shaping a critic learns only the progress that is still to come, so that which has been made is added.
    """

    gain: float
    offset: float
    shaping: float

    @classmethod
    def of(cls, checkpoint: Checkpoint, side: str) -> "Units":
        settings, record, arrays = checkpoint.settings, checkpoint.record, checkpoint.weights(side)
        if "reward_scale" not in arrays and "critic_units" in record:  # It holds the weights alone.
            return cls(*record["critic_units"].get(side) or next(iter(record["critic_units"].values())))
        shaping = settings.shaping_at(settings.share_spent(record["steps_done"], record.get("cpu_seconds", 0)))
        weight, total, squares = map(float, arrays.get("moments", (0, 0, 0)))
        if settings.scaling == "values" and weight:
            return cls(math.sqrt(max(squares / weight - (total / weight) ** 2, 0)), total / weight, shaping)
        variance = arrays.get("reward_scale", (0, 1))[1] if settings.scaling == "rewards" else 1
        return cls(math.sqrt(variance), 0, shaping)
