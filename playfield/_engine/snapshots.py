"""The snapshot format: a header, the game's bytes and a checksum. `docs/formats.md` describes it."""

import hashlib
import json
import struct
import zlib
from collections.abc import Callable
from typing import Any

FORMAT_VERSION = 1
_MAGIC = b"PFSN"
_HEADER = struct.Struct("<4sHH4s8s")  # magic, format version, state version, game, parameters
_CHECKSUM = 4


class SnapshotCodec:
    """Wraps and unwraps the snapshots of one game with one set of parameters."""

    def __init__(self, game: str, state_version: int, identity: dict[str, Any]) -> None:
        self._game = game
        self._parameters = parameters = json.dumps(identity, sort_keys=True)
        self._fields = (_MAGIC, FORMAT_VERSION, state_version, _hash(game, 4), _hash(parameters, 8))
        self._header = _HEADER.pack(*self._fields)
        versions = range(1, state_version + 1)
        self._versions = {_HEADER.pack(*self._fields[:2], each, *self._fields[3:]): each for each in versions}

    def encode(self, payload: Any) -> bytes:
        return b"".join((self._header, payload, zlib.crc32(payload).to_bytes(_CHECKSUM, "little")))

    def decode(self, snapshot: Any) -> tuple[int, memoryview]:
        """The version of the state and its bytes, or a ValueError that says why this snapshot does not fit."""
        version = isinstance(snapshot, bytes | bytearray) and self._versions.get(bytes(snapshot[: _HEADER.size]))
        if not version:
            raise ValueError(self._misfit(snapshot))
        payload = memoryview(snapshot)[_HEADER.size : -_CHECKSUM]
        if zlib.crc32(payload) != int.from_bytes(snapshot[-_CHECKSUM:], "little"):
            raise ValueError("the snapshot is cut or damaged: its checksum does not match")
        return version, payload

    def _misfit(self, snapshot: Any) -> str:
        if not (isinstance(snapshot, bytes | bytearray) and snapshot.startswith(_MAGIC)):
            return "this is not a snapshot: set_state takes the bytes that get_state returned"
        if len(snapshot) < _HEADER.size:
            return "the snapshot is cut: it ends inside its header"
        _, version, state_version, game, _ = _HEADER.unpack_from(snapshot)
        if version == FORMAT_VERSION and game != self._fields[3]:
            return f"the snapshot is of another game than {self._game}"
        if version != FORMAT_VERSION or not 1 <= state_version <= self._fields[2]:
            ours = f"{FORMAT_VERSION}.{self._fields[2]}"
            return f"the snapshot has format {version}.{state_version} and this release reads {ours}: upgrade Playfield"
        here = "the defaults" if self._parameters == "{}" else f"{self._parameters:.300}"
        return f"the snapshot is of a game with other parameters than this one's ({here}): make it as it was made then"


def with_payload(snapshot: bytes, change: Callable[[bytearray], None]) -> bytes:
    """The snapshot with a changed payload, under a checksum that fits. It is for testing what a game refuses."""
    payload = bytearray(snapshot[_HEADER.size : -_CHECKSUM])
    change(payload)
    return snapshot[: _HEADER.size] + payload + zlib.crc32(payload).to_bytes(_CHECKSUM, "little")


def _hash(text: str, size: int) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=size).digest()
