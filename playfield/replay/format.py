"""A replay and its file: gzip around one JSON object. `docs/formats.md` describes the format."""

import dataclasses
import functools
import gzip
import json
import os
import re
import sys
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Self

from playfield._util.files import replacing
from playfield.replay.lookup import env_class_of

FORMAT, VERSION = "playfield-replay", 2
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
    opponents: list[str] = dataclasses.field(default_factory=list)  # who played the other seats, likewise
    notes: list[list[Any]] = dataclasses.field(default_factory=list)  # steps played, seat, and the fields of a `Note`

    @classmethod
    def load(cls, name: Location, params: Mapping[str, Any] | None = None) -> Self:
        """Read a file. `params` replace stored ones, such as the path of a ROM that has moved."""
        path = Path(name) if Path(name).is_file() else replay_path(name)
        stored: dict[str, Any] = {"players": [], "opponents": [], "notes": [], **_read(path)}
        for field, is_valid in _CHECKS.items():
            if field not in stored or not is_valid(stored[field]):
                raise ValueError(f"{path} has been edited or damaged: its field {field!r} is missing or wrong")
        if len(stored["checksums"]) != 4 * (len(stored["actions"]) + 1):
            raise ValueError(f"{path} has been edited or damaged: its checksums and its actions differ in number")
        if stored["version"] == 1:
            stored["params"] = env_class_of(stored["api"], stored["env_id"]).game_class.stored_params(stored["params"])
        stored["params"] |= params or {}
        return cls(**{field: stored[field] for field in _CHECKS})

    def save(self, name: Location) -> None:
        if not self.checksums:
            raise ValueError(f"cannot write {replay_path(name)}: the episode was not recorded, so it has no checksums")
        text = compact({"format": FORMAT, "version": VERSION, **vars(self)}).encode()
        if len(text) > MAX_BYTES:
            raise ValueError(f"cannot write {replay_path(name)}: a replay unpacks to at most {MAX_BYTES // 2**20} MiB")
        packed = gzip.compress(text, mtime=0)
        if _is_crowded(text, len(packed)):  # Notes that repeat themselves can pack that well.
            packed = gzip.compress(text, 0, mtime=0)
        with replacing(replay_path(name)) as draft:
            draft.write_bytes(packed)


compact = json.JSONEncoder(separators=(",", ":")).encode


def _read(path: Path) -> dict[str, Any]:
    try:
        with gzip.open(path) as file:
            text = file.read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"{path} is not a replay, or is cut or damaged: {error}") from None
    if len(text) > MAX_BYTES:
        raise ValueError(f"{path} is too large: a replay unpacks to at most {MAX_BYTES // 2**20} MiB")
    if _is_crowded(text, path.stat().st_size):
        raise ValueError(f"{path} has been edited or damaged: it holds more lists than a replay of its size can")
    try:
        stored = json.loads(text, parse_int=_shared(int), parse_float=_shared(float))
    except (ValueError, RecursionError):
        stored = None
    if not (isinstance(stored, dict) and stored.get("format") == FORMAT):
        raise ValueError(f"{path} is not a replay, or is cut or damaged: it holds no replay's JSON")
    if stored.get("version") not in range(1, VERSION + 1):
        found = str(stored.get("version"))[:20]
        raise ValueError(f"{path} has format version {found} and this release reads {VERSION}: upgrade Playfield")
    return stored


def _is_crowded(text: bytes, packed_size: int) -> bool:
    """An empty list takes 3 bytes here and 64 in memory. A real step has a checksum, which no compression removes."""
    return text.count(b"[") + text.count(b"{") + text.count(b'"') > packed_size + _HEADER_ITEMS


def _shared(parse: Callable[[str], Any]) -> Callable[[str], Any]:
    """A number that repeats is then kept once."""
    return functools.lru_cache(2**16)(parse)


def _is_stream(words: Any) -> bool:
    whole = isinstance(words, list) and all(type(word) is int and 0 <= word < 2**32 for word in words)
    return whole and len(words) in (4, 6) and any(words[:4])


def is_note(note: Any) -> bool:
    match note:
        case [int(), int(), value, list(options), str()]:
            return (value is None or _is_number(value)) and all(map(_is_option, options))
    return False


def _is_option(option: Any) -> bool:
    match option:
        case [str() | list() as move, share]:
            return _is_number(share) and (isinstance(move, str) or all(map(_is_number, move)))
    return False


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= sys.float_info.max


def _is_names(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(name, str) for name in value)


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
    "players": _is_names,
    "opponents": _is_names,
    "notes": lambda value: isinstance(value, list) and all(map(is_note, value)),
}
