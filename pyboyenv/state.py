"""A game in progress, and its stored form: a snapshot, which is also our kind of start state."""

import json
import zlib
from typing import Any, NamedTuple

from playfield.envs import SnapshotCodec
from playfield.kernels import NO_LIMIT, Array, Record
from pyboyenv.console import Console, converted
from pyboyenv.referee import Referee
from pyboyenv.rom import Rom, read_file

NAME, STATE_VERSION = "Game Boy", 1
_CODEC = SnapshotCodec(NAME, STATE_VERSION, {})  # The ROM is named inside, so that an error can say which it was.
_LARGEST = 2**21


class Counters(NamedTuple):
    """The part of a state that lies in the engine's memory."""

    rng: Array
    clock: Record


class State(NamedTuple):
    rng: Array
    clock: Record
    console: Console
    referee: Referee


class Saved(NamedTuple):
    machine: bytes
    rng: tuple[int, ...] = (1, 0, 0, 0)
    steps: int = 0
    truncated: bool = False
    ending: str | None = None
    notes: dict[str, Any] | None = None


def pack(rom: Rom, saved: Saved) -> bytes:
    header = {"rom": rom.sha256, "title": rom.title, **saved._asdict()}
    del header["machine"]
    return _CODEC.encode(zlib.compress(json.dumps(header).encode() + b"\n" + saved.machine, 1))


def unpack(rom: Rom, snapshot: Any, like: bytes) -> Saved:
    """`like` is any state of this ROM's machine."""
    (_, payload), inflater = _CODEC.decode(snapshot), zlib.decompressobj()
    try:
        line, _, machine = inflater.decompress(payload, _LARGEST).partition(b"\n")
        header = dict(json.loads(line))
        sha256, title = header.pop("rom"), header.pop("title")
        saved = Saved(machine, **header)
        sound = inflater.eof and _is_sound(saved)
    except (zlib.error, ValueError, TypeError, KeyError, AttributeError, RecursionError):
        sound = False
    if not sound:
        raise ValueError("the snapshot is damaged")
    if sha256 != rom.sha256:
        raise ValueError(f"the snapshot was made for another ROM (titled {title!r}) than {rom.path}")
    if (machine[:1], len(machine)) != (like[:1], len(like)):  # The first byte is PyBoy's version of its format.
        try:
            return saved._replace(machine=converted(rom, machine))
        except ValueError as error:
            raise ValueError(f"PyBoy cannot load the machine in the snapshot: {error}") from None
    return saved


def start_state(rom: Rom, given: str | bytes | None) -> bytes:
    """The machine at which episodes start: from power-on, from a snapshot, or from a state of plain PyBoy."""
    power_on = Console(rom).save()
    if given is None:
        return power_on
    data = given if isinstance(given, bytes) else read_file(given, "start state", _LARGEST)
    try:
        return unpack(rom, data, power_on).machine if data.startswith(b"PF") else converted(rom, data)
    except ValueError as error:
        source = "initial_state" if isinstance(given, bytes) else f"the start state {given}"
        raise ValueError(f"cannot load {source}: {error}") from None


def _is_sound(saved: Saved) -> bool:
    return (
        len(saved.rng) == 4
        and any(saved.rng)
        and all(type(word) is int and 0 <= word < 2**32 for word in saved.rng)
        and type(saved.steps) is int
        and 0 <= saved.steps <= NO_LIMIT
        and type(saved.truncated) is bool
        and isinstance(saved.ending, str | None)
        and all(0 <= best < NO_LIMIT and type(spent) is bool for best, spent in (saved.notes or {}).values())
    )
