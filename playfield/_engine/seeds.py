"""From a seed to a game's random stream, or to a player's generator."""

import hashlib
import random
from typing import Any

import numpy as np

from playfield._engine.layout import Array


def seeded(seed: int) -> Array:
    """A new random stream. Neighbouring seeds give unrelated ones."""
    digest = hashlib.blake2b(f"{seed:x}".encode(), digest_size=16).digest()
    return np.frombuffer(digest, "<u4").astype(np.uint32)


def streams(seed: int, count: int) -> Array:
    """Six random words for each copy of a game. They follow from the seed and the copy's number alone."""
    return np.frombuffer(hashlib.shake_128(f"fork {seed:x}".encode()).digest(24 * count), "<u4").reshape(count, 6)


def reseed(agent: Any, rng: np.random.Generator) -> None:
    """Make the attribute `rng` follow from this generator. One of another kind keeps its kind."""
    own = getattr(agent, "rng", False)
    if own is None or isinstance(own, np.random.Generator):
        agent.rng = rng
    elif isinstance(own, random.Random | np.random.RandomState):
        own.seed(int(rng.integers(2**32)))
