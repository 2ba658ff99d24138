"""Read a .gior file: a JSON array, compressed by LZ-String. Nothing in it is trusted."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gym_generals.config import MAX_SIDE
from gym_generals.generals_io.config import NEWEST, OLDEST
from gym_generals.multiplayer.custom_map import MAX_PLAYERS, MAX_START, Terrain
from gym_generals.multiplayer.state import MAX_STEPS
from playfield.plugin import Array, integer, optional, refused, sequence

MAX_BYTES, MAX_CHARACTERS = 2**21, 2**23  # of the file, and unpacked
_FIELDS = {
    **{"version": 0, "width": 2, "height": 3, "names": 4, "cities": 6, "city armies": 7, "generals": 8, "mountains": 9},
    **{"moves": 10, "departures": 11, "teams": 12, "neutrals": 14, "neutral armies": 15, "swamps": 16, "modifiers": 21},
    **{"observatories": 22, "lookouts": 23, "deserts": 24, "tunnels": 28, "strongholds": 34},
}
_TERRAINS = {"swamps": Terrain.SWAMP, "deserts": Terrain.DESERT, "cities": Terrain.CITY}
_TERRAINS |= dict.fromkeys(("mountains", "observatories", "lookouts"), Terrain.MOUNTAIN)
_LEAPFROG, _TORUS = 0, 7
_MODIFIERS = (_LEAPFROG, 1, 2, 3, 4, 6, _TORUS, 8)  # the others among them are in the map, or change only the sight


class SiteGame(NamedTuple):
    params: dict[str, Any]  # of `GeneralsIO-v0`
    moves: Array  # a row for each: player, from, to, split, clock


def read(path: str | os.PathLike[str]) -> SiteGame:
    with Path(path).open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ValueError(f"it has more than {MAX_BYTES // 2**20} MiB")
    return _game(_parsed(decompress(data)))


def decompress(data: bytes) -> str:
    """Written out here because the LZ-String packages cannot stop at a limit."""
    # With the bits of each byte reversed, a number is a slice of one long little-endian integer.
    stream, at = np.packbits(np.unpackbits(np.frombuffer(data, np.uint8)), bitorder="little").tobytes(), 0

    def take(width: int) -> int:
        nonlocal at
        start, at = at, at + width
        if at > 8 * len(stream):
            raise ValueError("it is cut short, or is no .gior file")
        return int.from_bytes(stream[start >> 3 : (at >> 3) + 1], "little") >> (start & 7) & ((1 << width) - 1)

    table, pieces, length = ["", "", ""], [""], 0
    while (code := take(len(table).bit_length())) != 2:
        previous = pieces[-1]
        if code < 2:
            table.append(piece := chr(take(8 << code)))
        elif code < len(table) or (code == len(table) and previous):
            piece = table[code] if code < len(table) else previous + previous[0]
        else:
            raise ValueError("it is damaged, or is no .gior file")
        if (length := length + len(piece)) > MAX_CHARACTERS:
            raise ValueError(f"it unpacks to more than {MAX_CHARACTERS:,} characters")
        pieces.append(piece)
        if previous:
            table.append(previous + piece[0])
    return "".join(pieces)


def _parsed(text: str) -> dict[str, Any]:
    if text.count("[") + text.count("{") > MAX_CHARACTERS // 12:  # Even a move takes 12 characters.
        raise ValueError("it holds more lists than a game can")
    try:
        stored = json.loads(text)
    except (ValueError, RecursionError):
        stored = None
    if not (isinstance(stored, list) and stored):
        raise ValueError("it holds no replay of generals.io")
    found = {name: stored[index] if index < len(stored) else None for name, index in _FIELDS.items()}
    return {name: [] if value is None else value for name, value in found.items()}


def _game(fields: dict[str, Any]) -> SiteGame:
    def listed(name: str, check: Callable[[str, Any], Any], most: int = MAX_SIDE**2) -> tuple[Any, ...]:
        return sequence(check, 0, most)(f"its {name}", fields[name])

    version = integer(-(2**31), 2**31)("its version", fields["version"])
    if not OLDEST <= version <= NEWEST:
        raise ValueError(f"it has version {version}, and only the rules of {OLDEST} to {NEWEST} are implemented")
    modifiers = listed("modifiers", integer(-(2**31), 2**31))
    strange = [f"modifier {each}" for each in sorted(set(modifiers) - set(_MODIFIERS))[:3]]
    if strange := strange + [name for name in ("tunnels", "strongholds") if fields[name]]:
        raise ValueError(f"it uses {' and '.join(strange)}, whose rules are not implemented")

    height, width = (integer(1, MAX_SIDE)(f"its {name}", fields[name]) for name in ("height", "width"))
    cell = integer(0, height * width - 1)
    generals = sequence(optional(cell), 2, MAX_PLAYERS)("its generals", fields["generals"])
    terrain, army = np.full(height * width, Terrain.PLAIN.value), np.zeros(height * width, np.int64)
    kinds = [(name, kind, list(listed(name, cell))) for name, kind in _TERRAINS.items()]
    for name, kind, cells in [*kinds, ("generals", Terrain.GENERAL, [each for each in generals if each is not None])]:
        if not np.isin(terrain[cells], (Terrain.PLAIN, kind)).all():
            raise ValueError(f"one of its {name} lies on other terrain")
        terrain[cells] = kind
    for name, sizes in (("cities", "city armies"), ("neutrals", "neutral armies")):
        cells, armies = list(listed(name, cell)), listed(sizes, integer(-MAX_START, MAX_START))
        if len(cells) != len(armies):
            raise ValueError(f"it has {len(cells)} {name} and {len(armies)} {sizes}")
        army[cells] = armies

    rows = {name: each.reshape(height, width).tolist() for name, each in (("terrain", terrain), ("army", army))}
    params = {
        "grid": rows | {"generals": generals},
        "names": _names(fields["names"], len(generals)),
        "teams": fields["teams"] or None,
        "departures": fields["departures"],
        "version": version,
        "torus": _TORUS in modifiers,
        "leapfrog": _LEAPFROG in modifiers,
        "max_steps": None,
    }
    return SiteGame(params, _moves(fields["moves"], len(generals), height * width))


def _names(stored: Any, players: int) -> list[str]:
    """LZ-String counts in UTF-16 units, so a character may have come as two."""
    given = stored if isinstance(stored, list) else []
    names = [name[:100] if isinstance(name, str) else "" for name in (given + [""] * players)[:players]]
    whole = (name.encode("utf-16", "surrogatepass").decode("utf-16", "replace") for name in names)
    return [name if name.strip() else f"player_{seat}" for seat, name in enumerate(whole)]


def _moves(stored: Any, players: int, cells: int) -> Array:
    if not isinstance(stored, list):
        raise refused("its moves", "a list", stored)
    ends = (players, cells, cells, 2, MAX_STEPS)
    for move in stored:
        whole = isinstance(move, list) and len(move) >= len(ends)
        if not (whole and all(isinstance(n, int) and 0 <= n < end for n, end in zip(move, ends, strict=False))):
            raise refused("each of its moves", "a player, two cells, 0 or 1, and a clock", move)
    moves = np.array([move[: len(ends)] for move in stored], np.int64).reshape(-1, len(ends))
    if len(np.unique(moves[:, 4] * players + moves[:, 0])) < len(moves):
        raise ValueError("a player has two moves in one turn")
    return moves
