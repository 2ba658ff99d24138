"""What a checkpoint has seen in training, so that a score is called "held out" only when it is."""

import dataclasses
import hashlib
from collections.abc import Mapping
from typing import Any, Self

from playfield._engine.game import Game
from playfield._util.map_params import MAP_PARAMETERS, MapParams


@dataclasses.dataclass(frozen=True)
class Seen:
    """Training without a pool of maps adds nothing here: no evaluation draws its seeds."""

    pools: frozenset[range] = frozenset()  # the numbers of the generated maps that it could draw
    own_maps: frozenset[str] = frozenset()  # digests of the user's maps that it could draw
    seeds: frozenset[int] = frozenset()  # of the episodes that it imitated

    @classmethod
    def in_pool(cls, params: Mapping[str, Any]) -> Self:
        """The maps of the pool that these parameters choose."""
        config = MapParams(**{name: params[name] for name in MAP_PARAMETERS if name in params})
        if (pool := config.map_numbers) is None:
            return cls()
        if config.maps:
            texts = list(config.maps.values())[pool.start : pool.stop]
            return cls(own_maps=frozenset(map(_digest, texts)))
        return cls(pools=frozenset([pool]))

    @classmethod
    def in_episode(cls, params: Mapping[str, Any], seed: int | None) -> Self:
        return dataclasses.replace(cls.in_pool(params), seeds=frozenset([] if seed is None else [int(seed)]))

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        pools = frozenset(range(start, stop) for start, stop in stored["pools"])
        return cls(pools, frozenset(stored["own_maps"]), frozenset(map(int, stored["seeds"])))

    def to_json(self) -> dict[str, Any]:
        pools = sorted([pool.start, pool.stop] for pool in self.pools)
        return {"pools": pools, "own_maps": sorted(self.own_maps), "seeds": sorted(self.seeds)}

    def union(self, *others: "Seen") -> "Seen":
        return Seen(
            self.pools.union(*(other.pools for other in others)),
            self.own_maps.union(*(other.own_maps for other in others)),
            self.seeds.union(*(other.seeds for other in others)),
        )

    def meets(self, game: Game) -> bool:
        """Whether the game's pool can give a map that has been seen. The episode of seed n is played on map n."""
        theirs = Seen.in_pool(game.params())
        return bool(self.own_maps & theirs.own_maps) or any(map(self._has_any_of, theirs.pools))

    def _has_any_of(self, numbers: range) -> bool:
        overlaps = any(pool.start < numbers.stop and numbers.start < pool.stop for pool in self.pools)
        return overlaps or any(seed in numbers for seed in self.seeds)


def _digest(text: str) -> str:
    """A map is the same under another name, or with other line ends."""
    return hashlib.blake2b(" ".join(text.split()).encode(), digest_size=8).hexdigest()
