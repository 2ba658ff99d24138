"""Each game's own random numbers: xoshiro128** (Blackman and Vigna) over four 32-bit words in its state.

The arithmetic is done in 64 bits and masked, so compiled and interpreted runs draw the same numbers.
"""

from playfield._engine.compiler import inline
from playfield._engine.layout import Array
from playfield._engine.numba_internals.instructions import wide
from playfield._engine.seeds import seeded

__all__ = ["below", "bits", "seeded", "uniform"]

_WORD = 0xFFFFFFFF


@inline
def _rotated(word: int, by: int) -> int:
    return ((word << by) | (word >> (32 - by))) & _WORD


@inline
def bits(rng: Array) -> int:
    """32 random bits."""
    a, b, c, d = wide(rng[0]), wide(rng[1]), wide(rng[2]), wide(rng[3])
    c ^= a
    d ^= b
    rng[0] = a ^ d
    rng[1] = b ^ c
    rng[2] = c ^ ((b << 9) & _WORD)
    rng[3] = _rotated(d, 11)
    return (_rotated((b * 5) & _WORD, 7) * 9) & _WORD


@inline
def below(rng: Array, count: int) -> int:
    """An integer from 0 to `count` - 1, for a count under 2**31."""
    return (bits(rng) * wide(count)) >> 32


@inline
def uniform(rng: Array) -> float:
    """A float in [0, 1)."""
    return bits(rng) / 4294967296.0
