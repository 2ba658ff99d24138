"""The stored form of a game in progress, which is also our kind of start state. `docs/game-boy.md` describes it."""

import contextlib
import dataclasses
import itertools
import json
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from playfield.envs import SnapshotCodec
from playfield.kernels import NO_LIMIT
from pyboyenv.config import Config, Start
from pyboyenv.pyboy_states import is_color
from pyboyenv.rom import Rom, SaveFile, read_file
from pyboyenv.saving_internals import Loader, MachineState
from pyboyenv.state import MAX_VISITS

NAME, STATE_VERSION = "Game Boy", 2  # Version 1 lacks `unsaved`, `view`, the frames and the visits.
_CODEC = SnapshotCodec(NAME, STATE_VERSION, {})  # The ROM is named inside, so that an error can say which it was.
_LARGEST = 2**26
_OURS = b"PF"  # how a snapshot begins, unlike a state of plain PyBoy


class Saved(NamedTuple):
    machine: MachineState
    rng: Sequence[int] = (1, 0, 0, 0)
    steps: int = 0
    truncated: bool = False
    ending: str | None = None
    notes: dict[str, Any] | None = None  # by rule: its highest number, whether it is spent, and the places visited
    view: Any = None  # what `frames` are pictures of
    frames: bytes = b""


def pack(rom: Rom, saved: Saved) -> bytes:
    header = {"rom": rom.sha256, "title": rom.title, **saved._asdict(), "unsaved": saved.machine.unsaved}
    del header["machine"]
    header["frames"] = len(saved.frames)
    parts = json.dumps(header).encode(), b"\n", saved.machine.saved, saved.frames
    return _CODEC.encode(zlib.compress(b"".join(parts), 1))


def unpack(rom: Rom, snapshot: Any) -> Saved:
    (_, payload), inflater = _CODEC.decode(snapshot), zlib.decompressobj()
    try:
        line, _, rest = inflater.decompress(payload, _LARGEST).partition(b"\n")
        header = dict(json.loads(line))
        sha256, title, end = header.pop("rom"), header.pop("title"), len(rest) - header.pop("frames", 0)
        saved = Saved(MachineState(rest[:end], dict(header.pop("unsaved", {}))), frames=rest[end:], **header)
        sound = inflater.eof and _is_sound(saved)
    except (zlib.error, ValueError, TypeError, KeyError, AttributeError, RecursionError):
        sound = False
    if not sound:
        raise ValueError("the snapshot is damaged")
    if sha256 != rom.sha256:
        raise ValueError(f"the snapshot was made for another ROM (titled {title!r}) than {rom.path}")
    return saved


def _is_sound(saved: Saved) -> bool:
    return (
        len(saved.rng) == 4
        and any(saved.rng)
        and all(type(word) is int and 0 <= word < 2**32 for word in saved.rng)
        and type(saved.steps) is int
        and 0 <= saved.steps <= NO_LIMIT
        and type(saved.truncated) is bool
        and isinstance(saved.ending, str | None)
        and all(_is_sound_note(*note) for note in (saved.notes or {}).values())
        and all(isinstance(key, str) for key in saved.machine.unsaved)
    )


def _is_sound_note(best: Any, spent: Any, places: Any = ()) -> bool:
    in_order = all(type(b) is int and a < b < 2**63 for a, b in itertools.pairwise([-1, *places]))
    return 0 <= best < NO_LIMIT and type(spent) is bool and len(places) <= MAX_VISITS and in_order


def on_machine_of(rom: Rom, starts: Sequence[Start]) -> Rom:
    """The cartridge in the kind of Game Boy that saved the first start state. With none, its header chooses."""
    data = _contents(starts[0]) if starts else b""
    with contextlib.suppress(ValueError):  # `starts_of` will say what is wrong with it.
        data = unpack(rom, data).machine.saved if data.startswith(_OURS) else data
    return dataclasses.replace(rom, forced_color=is_color(data))


def _contents(start: Start) -> bytes:
    return start if isinstance(start, bytes) else read_file(start, "start state", _LARGEST)


def starts_of(config: Config, loader: Loader) -> list[MachineState]:
    """The machines at which episodes start: power-on, or from snapshots, or from states of plain PyBoy."""
    if config.save_file:
        return [loader.saved_again(loader.power_on, SaveFile.read(config.save_file, loader.console.rom))]
    return [_start(given, loader) for given in config.starts] or [loader.power_on]


def _start(given: Start, loader: Loader) -> MachineState:
    data = _contents(given)
    try:
        if not data.startswith(_OURS):
            return loader.saved_again(MachineState(data, {}))
        loader.image(machine := unpack(loader.console.rom, data).machine)
    except ValueError as error:
        source = "initial_state" if isinstance(given, bytes) else f"the start state {given}"
        raise ValueError(f"cannot load {source}: {error}") from None
    return machine
