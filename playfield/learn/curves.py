"""The learning curve, as a table and as a picture."""

import csv
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from playfield.files import replacing

_MOST_POINTS = 50


class Point(NamedTuple):
    """The episodes that ended during one rollout."""

    steps: int
    episodes: int
    mean_return: float
    wins: int


def write_table(curve: list[Point], path: Path) -> None:
    with replacing(path) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([Point._fields, *curve])


def draw(curve: list[Point], title: str, path: Path) -> None:
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.set(title=title, xlabel="steps", ylabel="return in training")
    axes.xaxis.set_major_formatter(EngFormatter())
    axes.spines[["top", "right"]].set_visible(False)
    if curve:
        groups = np.array_split(np.array(curve), min(len(curve), _MOST_POINTS))
        means = [np.average(group[:, [0, 2]], 0, weights=group[:, 1]) for group in groups]
        axes.plot(*np.transpose(means), color="#0072b2", marker=".")
    with replacing(path) as draft:
        figure.savefig(draft, dpi=120)
