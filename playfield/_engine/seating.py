"""The opponents of a batch who are asked between its steps. Their moves follow the caller's action in each row."""

import struct
import weakref
import zlib
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from playfield._engine.game import Game
from playfield._engine.layout import Array
from playfield._engine.loop import Operation
from playfield._engine.seats import Seat, Seated
from playfield._engine.table import Opponent

if TYPE_CHECKING:
    from playfield._engine.batch import Batch

_MAGIC, _VERSION = b"PFSM", 1
_HEADER = struct.Struct("<4sHI")  # magic, version, the length of the game's own snapshot
_ENTRY = struct.Struct("<HI")  # a seat, and how many float32 its memory has
_CHECKSUM = 4

Memories = dict[int, Array]  # of the recurrent networks in one game, by seat


class Seating:
    """A player who has the same seat in several games of the batch decides for all of them at once."""

    def __init__(self, batch: "Batch") -> None:
        self._batch: Batch = weakref.proxy(batch)
        self._seated: dict[tuple[int, Opponent], Seated] = {}
        self._places: dict[tuple[int, Opponent], Array] = {}  # whether the player has that seat in each game
        self.prepare([batch.game])
        self._places = {key: np.ones(batch.size, np.bool_) for key in self._seated}

    def __bool__(self) -> bool:
        return bool(self._places)

    def prepare(self, games: Iterable[Game]) -> None:
        """Make ready the players of these games, or raise ValueError for one who does not fit."""
        for seat, player in dict.fromkeys(pair for game in games for pair in game.outsiders.items()):
            if (seat, player) not in self._seated:
                self._seated[seat, player] = player.seated(Seat(self._batch, seat), None)

    def adopt(self, games: Mapping[int, Game], waiting: Iterable[Game]) -> None:
        """These places have new parameters. The players of the `waiting` games stay ready."""
        self.prepare(games.values())
        for index, game in games.items():
            present = game.outsiders.items()
            for key, places in self._places.items():
                if places[index] and key not in present:
                    places[index] = False
                    self._seated[key].end(np.array([index]))
            for key in present:
                self._places.setdefault(key, np.zeros(self._batch.size, np.bool_))[index] = True
        self._places = {key: places for key, places in self._places.items() if places.any()}
        if len(self._seated) > len(self._places):
            needed = {*self._places, *(pair for game in set(waiting) for pair in game.outsiders.items())}
            self._seated = {key: seated for key, seated in self._seated.items() if key in needed}

    def ask(self) -> None:
        """Write each opponent's move into the rows of the games that the next step plays."""
        batch, clock = self._batch, self._batch.states.clock
        going = (batch.operations != Operation.RESET.value) & ~(clock["terminated"] | clock["truncated"])
        rows = batch.actions.rows
        for (seat, player), places in self._places.items():
            games = np.flatnonzero(going & places & batch.game.can_move(batch.states, seat))
            if len(games):
                moves = self._seated[seat, player].moves(games)
                start = rows.shape[1] - (batch.game.seat_count - seat) * moves.shape[1]
                rows[games, start : start + moves.shape[1]] = moves

    def begin(self, started: Array) -> None:
        for _, seated, games in self._each(started):
            seated.begin(games)

    def close(self) -> None:
        for _, seated, games in self._each():
            seated.end(games)

    def at(self, index: int) -> dict[int, Seated]:
        """The players in one game, by seat."""
        return {key[0]: self._seated[key] for key, places in self._places.items() if places[index]}

    def copy_memories(self, source: "Seating | None", origins: Array, targets: Array) -> None:
        """The players in the games `targets` remember what they do in `origins` of `source`, or else nothing."""
        for key, places in self._places.items():
            original, seated = None if source is None else source._seated.get(key), places[targets]
            self._seated[key].copy_memories(original, origins[seated], targets[seated])

    # Pickles

    def kept(self) -> dict[int, list[Any]]:
        """By seat and game, what the players remember."""
        found: dict[int, list[Any]] = {}
        for seat, seated, games in self._each():
            for game in games.tolist() if seated.kept is not None else ():
                found.setdefault(seat, [None] * self._batch.size)[game] = seated.kept[game]
        return found

    def restore_kept(self, kept: Mapping[int, Any]) -> None:
        for seat, seated, games in self._each():
            for game in games[games < len(kept.get(seat, ()))].tolist() if seated.kept is not None else ():
                seated.kept[game] = kept[seat][game]

    # Snapshots

    def memories(self, index: int) -> Memories:
        """Live views."""
        here = ((seat, seated.kept) for seat, seated in self.at(index).items())
        return {seat: kept[index] for seat, kept in here if getattr(kept, "dtype", None) == np.float32 and kept.size}

    def resume(self, memories: Iterable[Memories], first: bool) -> None:
        """Each game has been restored. A network starts afresh unless the snapshot has a memory of its size."""
        for _, seated, games in self._each():
            (seated.begin if first else seated.resume)(games)
        for index, stored in enumerate(memories):
            for seat, memory in self.memories(index).items():
                memory[:] = stored[seat] if len(stored.get(seat, ())) == len(memory) else 0

    def _each(self, among: Array | bool = True) -> Iterator[tuple[int, Seated, Array]]:
        for key, places in self._places.items():
            if len(games := np.flatnonzero(places & among)):
                yield key[0], self._seated[key], games


def with_memories(snapshot: bytes, memories: Memories) -> bytes:
    """The game's snapshot, wrapped if there are any. `docs/formats.md` describes it."""
    if not memories:
        return snapshot
    entries = (_ENTRY.pack(seat, len(each)) + each.astype("<f4").tobytes() for seat, each in sorted(memories.items()))
    body = b"".join((_HEADER.pack(_MAGIC, _VERSION, len(snapshot)), snapshot, *entries))
    return body + zlib.crc32(body).to_bytes(_CHECKSUM, "little")


def split_memories(snapshot: Any) -> tuple[Any, Memories]:
    if not (isinstance(snapshot, bytes | bytearray) and snapshot.startswith(_MAGIC)):
        return snapshot, {}
    body, memories = bytes(snapshot[:-_CHECKSUM]), {}
    if len(body) < _HEADER.size or zlib.crc32(body) != int.from_bytes(snapshot[-_CHECKSUM:], "little"):
        raise ValueError("the snapshot is cut or damaged: its checksum does not match")
    _, version, length = _HEADER.unpack_from(body)
    if version != _VERSION:
        raise ValueError(f"the snapshot has format {version} and this release reads {_VERSION}: upgrade Playfield")
    at = end = _HEADER.size + length
    while at + _ENTRY.size <= len(body):
        seat, count = _ENTRY.unpack_from(body, at)
        memories[seat] = np.frombuffer(body, "<f4", count, at + _ENTRY.size)
        at += _ENTRY.size + memories[seat].nbytes
    if not all(np.isfinite(each).all() for each in memories.values()):
        raise ValueError("the snapshot is damaged: an opponent's memory is not all finite numbers")
    return body[_HEADER.size : end], memories
