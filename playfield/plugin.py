"""What a game offers to the tools, and how it registers. Importing this imports neither Numba nor pygame."""

from playfield._engine.encoder import Encoded, Encoder
from playfield._engine.layout import Array
from playfield._engine.offers import Benchmark, Board, Column, Contest, Demo, Run, Scaling, SuiteTask, Training
from playfield._engine.registry import IDS, register, register_pettingzoo
from playfield._util.aliases import alias, pickled_as
from playfield._util.extras import UnsupportedVersion
from playfield._util.lazy import lazy_names
from playfield._util.map_params import MapParams
from playfield._util.params import (
    Check,
    Params,
    checked_seed,
    flag,
    integer,
    number,
    one_of,
    optional,
    param,
    player_names,
    refused,
    sequence,
    unknown,
)

__all__ = [
    "IDS",
    "Array",
    "Benchmark",
    "Board",
    "Check",
    "Column",
    "Contest",
    "Demo",
    "Encoded",
    "Encoder",
    "MapParams",
    "Params",
    "Run",
    "Scaling",
    "SuiteTask",
    "Training",
    "UnsupportedVersion",
    "alias",
    "checked_seed",
    "flag",
    "integer",
    "lazy_names",
    "number",
    "one_of",
    "optional",
    "param",
    "pickled_as",
    "player_names",
    "refused",
    "register",
    "register_pettingzoo",
    "sequence",
    "unknown",
]
