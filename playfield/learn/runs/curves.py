"""The learning curve: a row for each update, as an array, a picture and TensorBoard's events.

`EventWriter` imports two modules that TensorBoard does not document. PyTorch's own writer imports them too.
"""

import math
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from playfield._engine.layout import Array
from playfield._util.files import replacing

Row = dict[str, float]  # An update in which no episode ended has no `mean_return`, and most have no scores.
FIRST_COLUMNS = ("steps", "episodes", "mean_return", "wins")  # all that version 1 had
_COUNTS = ("steps", "episodes", "wins")
_MOST_POINTS = 50


def as_array(rows: Sequence[Row]) -> tuple[list[str], Array]:
    columns = list(dict.fromkeys([*FIRST_COLUMNS, *(name for row in rows for name in row)]))
    return columns, np.array([[row.get(name, math.nan) for name in columns] for row in rows]).reshape(-1, len(columns))


def as_rows(record: Mapping[str, Any], array: Array) -> list[Row]:
    pairs = (zip(record.get("curve_columns", FIRST_COLUMNS), row, strict=True) for row in array.tolist())
    return [{name: int(x) if name in _COUNTS else x for name, x in row if not math.isnan(x)} for row in pairs]


def draw(rows: Sequence[Row], title: str, path: Path) -> None:
    """The scores against fixed opponents where the run has them, and otherwise the return in training."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter

    from playfield.render.palette import BLUE, as_hex

    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.set(title=title, xlabel="steps", ylabel="return in training")
    axes.xaxis.set_major_formatter(EngFormatter())
    axes.spines[["top", "right"]].set_visible(False)
    scored = [row for row in rows if any(name.startswith("score: ") for name in row)]
    if len(scored) > 1:
        kind = "score: wins" if any(name.startswith("score: wins") for name in scored[-1]) else "score: return"
        for name in (name for name in scored[-1] if name.startswith(kind)):
            points = [(row["steps"], row[name]) for row in scored if name in row]
            axes.plot(*np.transpose(points), marker=".", label=name.removeprefix("score: "))
        axes.set_ylabel("score on held-out seeds")
        axes.legend(frameon=False)
    elif ended := [[row[name] for name in FIRST_COLUMNS] for row in rows if "mean_return" in row]:
        groups = np.array_split(np.array(ended), min(len(ended), _MOST_POINTS))
        means = [np.average(group[:, [0, 2]], 0, weights=group[:, 1]) for group in groups]
        axes.plot(*np.transpose(means), color=as_hex(BLUE), marker=".")
    with replacing(path) as draft:
        figure.savefig(draft, dpi=120)


class EventWriter:
    """The writers of TensorBoard and PyTorch use a thread, which prints a traceback when the disk is full."""

    def __init__(self, file: BinaryIO, first_step: int) -> None:
        from tensorboard.compat.proto.event_pb2 import Event
        from tensorboard.summary.writer.record_writer import RecordWriter

        self._event, self._records = Event, RecordWriter(file)
        self._write(file_version="brain.Event:2")
        self._write(step=first_step + 1, session_log={"status": "START"})  # It drops what a killed run had not saved.

    def add(self, row: Row) -> None:
        values = [{"tag": name.replace(": ", "/"), "simple_value": row[name]} for name in row if name != "steps"]
        self._write(step=row["steps"], summary={"value": values})

    def _write(self, **fields: Any) -> None:
        self._records.write(self._event(wall_time=time.time(), **fields).SerializeToString())
