"""Every plot of a run or of a study is a grid of panels, each with a few curves."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from eco_civ.mappo.evaluate import interval
from eco_civ.mappo.log import Row
from playfield.cli import replacing
from playfield.render import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, SKY, as_hex

Curve = Mapping[float, Sequence[float]]  # at each x, the value of each seed
Panels = Mapping[str, Mapping[str, Curve]]  # by the panel's title, and by the curve's label
_COLORS = [as_hex(color) for color in (BLUE, ORANGE, GREEN, PURPLE, RED, SKY)]  # the players'


def curve(rows: Sequence[Row], x: str, y: str, **where: object) -> Curve:
    """One column against another, in the rows that have the values of `where`. An empty cell is left out."""
    found: dict[float, list[float]] = {}
    for row in rows:
        if where.items() <= row.items() and row[y] is not None:
            found.setdefault(row[x], []).append(row[y])
    return found


def draw(path: Path, panels: Panels, x_label: str, y_label: str, ticks: Sequence[float] = ()) -> None:
    """A point is the mean of its seeds, with the 95% interval. A study's `ticks` are its x's, spaced evenly."""
    down = math.isqrt(len(panels))
    across = math.ceil(len(panels) / down)
    figure = Figure((2 + 3.2 * across, 1.2 + 2.6 * down), layout="constrained")
    for number, (title, curves) in enumerate(panels.items(), 1):
        panel = figure.add_subplot(down, across, number, title=_in_words(title))
        panel.axhline(0, color=as_hex(GREY), linewidth=0.5)
        panel.spines[["top", "right"]].set_visible(False)
        panel.locator_params("x", nbins=4)
        if ticks:
            panel.set_xticks(range(len(ticks)), [f"{tick:g}" for tick in ticks])
        for (label, points), color in zip(curves.items(), _COLORS, strict=False):
            places = [ticks.index(x) if ticks else x for x in points]
            means, margins = np.reshape([interval(values) for values in points.values()], (-1, 2)).T
            panel.errorbar(places, means, margins, fmt=".-", color=color, capsize=3, label=label)
    figure.supxlabel(x_label)
    figure.supylabel(y_label)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=6, frameon=False)
    with replacing(path) as draft:
        figure.savefig(draft, dpi=110)


def _in_words(column: str) -> str:
    return column.removeprefix("term_").removeprefix("share_").replace("_", " ").capitalize().replace("Gdp", "GDP")
