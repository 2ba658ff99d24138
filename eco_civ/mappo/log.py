"""`log.csv` is the run's learning curve with a row for each update and player."""

import csv
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from playfield.cli import write_csv
from playfield.plugin import Array, Column

FILE_NAME = "log.csv"
Row = dict[str, Any]
_IN_THE_CURVE = {"return": "mean_return", "policy_entropy": "entropy"}
_LOSSES = ("policy_loss", "value_loss", "policy_entropy")


def from_curve(path: Path, players: Sequence[str], columns: Sequence[Column]) -> list[Row]:
    """An update in which no episode ended has no means of episodes. The log has half of the squared error of values."""
    with path.open(encoding="utf-8") as file:
        updates = [{name: float(cell) for name, cell in row.items() if cell} for row in csv.DictReader(file)]
    blank: Row = {"return": None} | {column.name: 0.0 if column.kind == "mean" else None for column in columns}
    blank |= dict.fromkeys(_LOSSES, 0.0)
    rows = []
    for update in updates:
        for player in players:
            row: Row = {name: update.get(_column(player, name), absent) for name, absent in blank.items()}
            row["value_loss"] /= 2
            episodes = int(update[_column(player, "episodes")])
            rows.append({"step": int(update["steps"]), "player": player, "episodes": episodes} | row)
    return rows


def as_curve(log: Sequence[Row]) -> tuple[list[str], Array]:
    """The reverse, as the columns and the array of a checkpoint."""
    updates: dict[int, Row] = {}
    for row in log:
        figures = row | {"value_loss": 2 * row["value_loss"]}
        step, player = figures.pop("step"), figures.pop("player")
        update = updates.setdefault(step, {"steps": step, "wins": 0})
        update |= {_column(player, name): math.nan if value is None else value for name, value in figures.items()}
    return list(update), np.array([list(each.values()) for each in updates.values()], np.float64)


def write_table(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    cells = ([f"{row[key]:.6g}" if isinstance(row[key], float) else row[key] for key in rows[0]] for row in rows)
    write_csv(path, [rows[0], *cells])


def _column(player: str, name: str) -> str:
    name = _IN_THE_CURVE.get(name, name)
    return name if player == "player_0" else f"{player}: {name}"
