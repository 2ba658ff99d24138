"""A replay and its file: gzip around one JSON object. `docs/formats.md` describes the format."""

import dataclasses
import functools
import gzip
import json
import os
import re
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Self

from playfield._util.files import replacing

FORMAT, VERSION = "playfield-replay", 1
SUFFIX = ".replay"
MAX_BYTES = 64 * 2**20  # of JSON
_HEADER_ITEMS = 100_000  # lists, dicts and quotes, in the parameters and options
APIS = ("gymnasium", "parallel", "aec")

Location = str | os.PathLike[str]


def replay_path(name: Location) -> Path:
    """`name`, with the extension added if it lacks it."""
    path = Path(name)
    return path if path.suffix.lower() == SUFFIX else path.with_name(path.name + SUFFIX)


@dataclasses.dataclass(frozen=True)
class ReplayData:
    """One episode: enough to play it again, and checksums that show whether it comes out the same."""

    env_id: str
    api: str  # whose registry has the ID: one of APIS
    params: dict[str, Any]
    identity: dict[str, Any]  # what the game must be, such as the hash of its ROM
    seed: int | None
    stream: list[int] | None  # without a seed: the game's random stream before the reset
    options: dict[str, Any]
    actions: list[list[float]]
    checksums: str  # four hexadecimal digits for the reset, and four for each step; "" if it was not recorded here
    players: list[str] = dataclasses.field(default_factory=list)  # who played the caller's seats, if that is known

    @classmethod
    def load(cls, name: Location, params: Mapping[str, Any] | None = None) -> Self:
        """Read a file. `params` replace stored ones, such as the path of a ROM that has moved."""
        path = Path(name) if Path(name).is_file() else replay_path(name)
        stored: dict[str, Any] = {"players": [], **_read(path)}
        for field, is_valid in _CHECKS.items():
            if field not in stored or not is_valid(stored[field]):
                raise ValueError(f"{path} has been edited or damaged: its field {field!r} is missing or wrong")
        if len(stored["checksums"]) != 4 * (len(stored["actions"]) + 1):
            raise ValueError(f"{path} has been edited or damaged: its checksums and its actions differ in number")
        stored["params"] |= params or {}
        return cls(**{field: stored[field] for field in _CHECKS})

    def save(self, name: Location) -> None:
        if not self.checksums:
            raise ValueError(f"cannot write {replay_path(name)}: the episode was not recorded, so it has no checksums")
        text = compact({"format": FORMAT, "version": VERSION, **vars(self)}).encode()
        if len(text) > MAX_BYTES:
            raise ValueError(f"cannot write {replay_path(name)}: a replay unpacks to at most {MAX_BYTES // 2**20} MiB")
        with replacing(replay_path(name)) as draft:
            draft.write_bytes(gzip.compress(text, mtime=0))


compact = json.JSONEncoder(separators=(",", ":")).encode


def _read(path: Path) -> dict[str, Any]:
    try:
        with gzip.open(path) as file:
            text = file.read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"{path} is not a replay, or is cut or damaged: {error}") from None
    if len(text) > MAX_BYTES:
        raise ValueError(f"{path} is too large: a replay unpacks to at most {MAX_BYTES // 2**20} MiB")
    # An empty list takes 3 bytes here and 64 in memory. A real step has a checksum, which no compression removes.
    if text.count(b"[") + text.count(b"{") + text.count(b'"') > path.stat().st_size + _HEADER_ITEMS:
        raise ValueError(f"{path} has been edited or damaged: it holds more lists than a replay of its size can")
    try:
        stored = json.loads(text, parse_int=_shared(int), parse_float=_shared(float))
    except (ValueError, RecursionError):
        stored = None
    if not (isinstance(stored, dict) and stored.get("format") == FORMAT):
        raise ValueError(f"{path} is not a replay, or is cut or damaged: it holds no replay's JSON")
    if stored.get("version") != VERSION:
        found = str(stored.get("version"))[:20]
        raise ValueError(f"{path} has format version {found} and this release reads {VERSION}: upgrade Playfield")
    return stored


def _shared(parse: Callable[[str], Any]) -> Callable[[str], Any]:
    """A number that repeats is then kept once."""
    return functools.lru_cache(2**16)(parse)


def _is_stream(words: Any) -> bool:
    whole = isinstance(words, list) and all(type(word) is int and 0 <= word < 2**32 for word in words)
    return whole and len(words) in (4, 6) and any(words[:4])


_CHECKS: dict[str, Any] = {
    "env_id": lambda value: isinstance(value, str),
    "api": lambda value: value in APIS,
    "params": lambda value: isinstance(value, dict),
    "identity": lambda value: isinstance(value, dict),
    "seed": lambda value: value is None or (type(value) is int and value >= 0),
    "stream": lambda value: value is None or _is_stream(value),
    "options": lambda value: isinstance(value, dict),
    "actions": lambda value: isinstance(value, list) and all(isinstance(row, list) for row in value),
    "checksums": lambda value: isinstance(value, str) and re.fullmatch("[0-9a-f]*", value),
    "players": lambda value: isinstance(value, list) and all(isinstance(name, str) for name in value),
}
