"""A bonus for exploring, in games whose observations recur exactly."""

import numpy as np

from playfield._engine.encoder import Encoded
from playfield._engine.layout import Array

_BITS = 18  # of the hash; observations that share one share a count


class VisitCounts:
    def __init__(self) -> None:
        self.counts = np.zeros(2**_BITS, np.float32)

    def bonus(self, inputs: Encoded, shape: tuple[int, ...]) -> Array:
        """Count a rollout's inputs. Each step gets 1 / sqrt(visits) of the one after it, and the last gets its own."""
        words = np.concatenate([array.reshape(*shape, -1).astype(np.float32) for array in inputs.values()], 2)
        factors = np.random.default_rng(0).integers(2**64, size=words.shape[2], dtype=np.uint64)
        keys = (words.view(np.uint32) @ factors >> np.uint64(64 - _BITS)).astype(np.int64)
        np.add.at(self.counts, keys, np.float32(1))
        return self.counts[np.vstack([keys[1:], keys[-1:]])] ** -0.5
