"""The learning curve."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from playfield._util.files import replacing
from playfield.render.palette import BLUE, as_hex

_MOST_POINTS = 50


class Point(NamedTuple):
    """The episodes that ended during one rollout."""

    steps: int
    episodes: int
    mean_return: float
    wins: int


def draw(curve: list[Point], title: str, path: Path) -> None:
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.set(title=title, xlabel="steps", ylabel="return in training")
    axes.xaxis.set_major_formatter(EngFormatter())
    axes.spines[["top", "right"]].set_visible(False)
    if curve:
        groups = np.array_split(np.array(curve), min(len(curve), _MOST_POINTS))
        means = [np.average(group[:, [0, 2]], 0, weights=group[:, 1]) for group in groups]
        axes.plot(*np.transpose(means), color=as_hex(BLUE), marker=".")
    with replacing(path) as draft:
        figure.savefig(draft, dpi=120)
