"""Read the site's replay files. Nothing in them is trusted.

A .gior file is a JSON array, compressed by LZ-String. A .gioreplay file is plain JSON, with the same fields by name.
"""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gym_generals.core.custom_map import MAX_PLAYERS, MAX_SIDE, MAX_START, Terrain
from gym_generals.core.state import MAX_STEPS
from gym_generals.generals_io.config import NEWEST, OLDEST
from playfield.plugin import Array, integer, optional, refused, sequence

MAX_BYTES, MAX_CHARACTERS = 2**21, 2**23  # of a .gior file, and unpacked
MAX_JSON_BYTES = 2**24  # of a .gioreplay file
_FIELDS = {  # each one's place in a .gior file, and its key in a .gioreplay file
    "version": (0, "version"),
    "width": (2, "mapWidth"),
    "height": (3, "mapHeight"),
    "names": (4, "usernames"),
    "cities": (6, "cities"),
    "city armies": (7, "cityArmies"),
    "generals": (8, "generals"),
    "mountains": (9, "mountains"),
    "moves": (10, "moves"),
    "departures": (11, "afks"),
    "teams": (12, "teams"),
    "neutrals": (14, "neutrals"),
    "neutral armies": (15, "neutralArmies"),
    "swamps": (16, "swamps"),
    "lights": (19, "lights"),
    "settings": (20, "settings"),
    "modifiers": (21, "modifiers"),
    "observatories": (22, "observatories"),
    "lookouts": (23, "lookouts"),
    "deserts": (24, "deserts"),
    "tunnels": (28, "tunnels"),
    "strongholds": (34, "strongholds"),
}
_ENTRY_KEYS = {"moves": ("index", "start", "end", "is50", "turn"), "departures": ("index", "turn")}
_TERRAINS = {"swamps": Terrain.SWAMP, "deserts": Terrain.DESERT, "cities": Terrain.CITY}
_TERRAINS |= dict.fromkeys(("mountains", "observatories", "lookouts"), Terrain.MOUNTAIN)
_LEAPFROG, _TORUS = 0, 7
_MODIFIERS = (_LEAPFROG, 1, 2, 3, 4, 6, _TORUS, 8)  # the others among them are in the map, or change only the sight


class SiteGame(NamedTuple):
    params: dict[str, Any]  # of `GeneralsIO-v0`
    moves: Array  # a row for each: player, from, to, split, clock


def read(path: str | os.PathLike[str]) -> SiteGame:
    is_json = Path(path).suffix.lower() == ".gioreplay"
    limit = MAX_JSON_BYTES if is_json else MAX_BYTES
    with Path(path).open("rb") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise ValueError(f"it has more than {limit // 2**20} MiB")
    return _game(_parsed(data.decode(json.detect_encoding(data), "replace") if is_json else decompress(data)))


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
    if isinstance(stored, list) and stored:
        found = {name: stored[index] if index < len(stored) else None for name, (index, _) in _FIELDS.items()}
    elif isinstance(stored, dict) and "version" in stored:
        found = _by_key(stored)
    else:
        raise ValueError("it holds no replay of generals.io")
    return {name: [] if value is None else value for name, value in found.items()}


def _by_key(stored: dict[str, Any]) -> dict[str, Any]:
    """The fields of a .gioreplay file, as a .gior file has them."""
    found = {name: stored.get(key) for name, (_, key) in _FIELDS.items()}
    for name, keys in _ENTRY_KEYS.items():
        if isinstance(entries := found[name], list):
            found[name] = [list(map(each.get, keys)) if isinstance(each, dict) else each for each in entries]
    found["settings"] = found["settings"] or [stored.get("speed")]
    return found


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
        "grid": rows | {"generals": generals, "lights": listed("lights", cell)},
        "names": _names(fields["names"], len(generals)),
        "teams": fields["teams"] or None,
        "departures": fields["departures"],
        "version": version,
        "speed": _speed(fields["settings"]),
        "torus": _TORUS in modifiers,
        "leapfrog": _LEAPFROG in modifiers,
        "max_steps": None,
    }
    return SiteGame(params, _moves(fields["moves"], len(generals), height * width))


def _speed(settings: object) -> object:
    """It is the first of the lobby's settings, which older files lack."""
    return (settings[0] if isinstance(settings, list) and settings else None) or 1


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
