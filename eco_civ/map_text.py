"""A map of the user's own, as text: a line for each row, and a character for each tile."""

import itertools
from typing import Any

import numpy as np

from playfield.plugin import Array, refused

START_DISTANCE = 5  # between settlers, so that the first territories cannot overlap
SYMBOLS = ".emw012345"  # nothing, energy, material, water, and each seat's settler
FIRST_START = SYMBOLS.index("0")
_CODES = bytes.maketrans(SYMBOLS.encode(), bytes(range(len(SYMBOLS))))
_LONGEST = 2**18


def parsed(text: Any, players: int) -> Array:
    """Each tile's place in `SYMBOLS`. Case, spaces and blank lines do not matter."""
    if not (isinstance(text, str) and len(text) <= _LONGEST):
        raise refused("a map", f"text of at most {_LONGEST:,} characters", text)
    rows = ["".join(line.lower().split()) for line in text.removeprefix("\ufeff").splitlines() if line.strip()]
    for number, row in enumerate(rows, 1):
        if strange := set(row) - set(SYMBOLS):
            raise ValueError(f"row {number} has {min(strange)!r}, and a tile is one of {' '.join(SYMBOLS)}")
        if len(row) != len(rows[0]):
            raise ValueError(f"row {number} has {len(row)} tiles, and the first has {len(rows[0])}")
    codes = "".join(rows).encode().translate(_CODES)
    seats = sorted(code - FIRST_START for code in codes.translate(None, bytes(range(FIRST_START))))
    if seats != list(range(players)):
        raise refused("its starts", f"0 to {players - 1}, each once, since num_agents is {players}", seats)
    starts = [divmod(codes.index(FIRST_START + seat), len(rows[0])) for seat in seats]
    for one, other in itertools.combinations(seats, 2):
        if max(abs(a - b) for a, b in zip(starts[one], starts[other], strict=True)) < START_DISTANCE:
            raise ValueError(f"the starts {one} and {other} must be at least {START_DISTANCE} tiles apart")
    return np.frombuffer(codes, np.uint8).astype(np.int64).reshape(len(rows), -1)
