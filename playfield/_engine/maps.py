"""Where each episode's map comes from, when that is not the game's own random stream."""

import hashlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from playfield._engine.layout import Array, Field, record

# Kept in the state, beside the game's own arrays. The series gives the next map, whatever is played on this one.
MAP_FIELD = Field(record(series=np.uint64, number=np.int64))
NO_NUMBER = -1

_POOLS_KEPT = 4
_pools: dict[Hashable, list[Array]] = {}  # the last few that were parsed, the oldest first


class MapChoice(NamedTuple):
    series: int
    number: int  # in the pool, or NO_NUMBER
    seed: int | None  # of the stream that `start` draws the map from; None for the game's own
    setup: Array | None  # what `start` is given, for one of the user's maps


class MapSource(NamedTuple):
    pool: range | None
    setups: Sequence[Array]  # of the user's maps, by number
    seed: int | None  # stands in for the seed of the first reset
    repeats: bool  # and gives the map of every later one that has no seed

    @property
    def has_series(self) -> bool:
        return self.pool is not None or not self.repeats

    def can_follow(self, other: "MapSource | None") -> bool:
        """Whether a game in progress can change to this source: only the pool's contents may differ."""
        return other is not None and (self.pool is None, *self[2:]) == (other.pool is None, *other[2:])

    def choose(self, series: int, seed: int | None) -> MapChoice:
        """The map of a reset with this `seed`, or with none."""
        fixed = self.seed if seed is None and self.repeats else seed
        series = next_in_series(series if fixed is None else fixed)
        if self.pool is None:
            return MapChoice(series, NO_NUMBER, None if seed is not None else series if fixed is None else fixed, None)
        number = self.pool[series % len(self.pool)]
        return MapChoice(series, number, *((None, self.setups[number]) if self.setups else (number, None)))


def parsed_pool(maps: Mapping[str, str], parse: Callable[[str], Array], reader: Hashable) -> Sequence[Array]:
    """Each map's setup, or a ValueError that names the first bad map. Equal `reader`s must parse alike.

    Tools make a game for each episode, so a pool that was parsed lately is not parsed again.
    """
    key = reader, tuple(maps.values())
    setups = _pools.pop(key, [])
    for name, text in () if setups else maps.items():
        try:
            setups.append(parse(text))
        except ValueError as error:
            raise ValueError(f"the map {name:.80}: {error}") from None
    _pools[key] = setups
    for old in list(_pools)[:-_POOLS_KEPT]:
        _pools.pop(old, None)
    return setups


def next_in_series(number: int) -> int:
    return int.from_bytes(hashlib.blake2b(f"map {number:x}".encode(), digest_size=8).digest(), "little")
