"""A report's figures, as wide as a paper's text. Each method has a colour, and each form a kind of line."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from playfield._engine.layout import Array
from playfield._util.files import replacing
from playfield.evaluate.intervals import Estimate
from playfield.render import palette
from playfield.suite import aggregates
from playfield.suite.comparison import Method
from playfield.suite.results import FORMS

_WIDTH = 6.75  # inches
_COLORS = (palette.BLUE, palette.ORANGE, palette.GREEN, palette.RED, palette.PURPLE, palette.SKY, palette.INK)
_LINES = dict(zip(FORMS, ("-", "--", ":"), strict=True))
_GUIDE: dict[str, Any] = {"color": palette.as_hex(palette.LIGHT), "linewidth": 0.8, "zorder": 0}
# Publishers refuse Matplotlib's default Type 3 fonts. A method's name is never read as a formula.
_STYLE: dict[Any, Any] = {"font.size": 8, "axes.titlesize": 9, "pdf.fonttype": 42, "text.parse_math": False}
_STYLE |= {"axes.spines.top": False, "axes.spines.right": False, "figure.constrained_layout.use": True}
_THRESHOLDS = 60
NAMES = ("aggregates", "profiles", "curves")

Looks = Mapping[str, dict[str, Any]]  # how each method's lines are drawn, by its name


def draw(methods: Sequence[Method], report: Mapping[str, Any], out: Path) -> Iterator[str]:
    """Save each figure that has something to show, as PDF and PNG, and yield its name."""
    looks = {
        method.name: {"color": palette.as_hex(color), "linestyle": _LINES[method.form]}
        | {"label": f"{method.name} ({method.form})"}
        for method, color in zip(methods, itertools.cycle(_COLORS))
    }
    with matplotlib.rc_context(_STYLE):
        figures = _aggregates(report, looks), _profiles(methods, looks), _curves(methods, looks)
        for name, figure in zip(NAMES, figures, strict=True):
            for path in (out / f"{name}.pdf", out / f"{name}.png"):
                path.unlink(missing_ok=True)  # It would be that of an earlier report.
                if figure:
                    with replacing(path) as draft:
                        figure.savefig(draft, dpi=200)
            if figure:
                yield name


def _aggregates(report: Mapping[str, Any], looks: Looks) -> Figure | None:
    iqms = [(looks[row["method"]]["label"], row["method"], row["iqm"]) for row in report["methods"]]
    chances = [(f"{row['method']} over {row['over']}", row["method"], row) for row in report["improvements"]]
    if not any(estimate for *_, estimate in iqms):
        return None
    panels: list[Any] = [("Interquartile mean of the scores", iqms, (0, 1))]
    panels += [("Probability of improvement", chances, (0, 0.5, 1))] * bool(chances)
    heights = [len(rows) + 0.5 for _, rows, _ in panels]
    figure = Figure((_WIDTH, 0.22 * sum(heights) + 0.55 * len(panels)))
    grid = figure.subplots(len(panels), height_ratios=heights, squeeze=False)
    for axes, (title, rows, guides) in zip(grid.flat, panels, strict=True):
        axes.set(title=title, ylim=(len(rows) - 0.4, -0.6), yticks=range(len(rows)))
        axes.set_yticklabels(label + ("" if estimate else ": incomplete") for label, _, estimate in rows)
        for guide in guides:
            axes.axvline(guide, **_GUIDE)
        for place, (_, name, estimate) in enumerate(rows):
            for value, low, high in _with_ends([estimate] if estimate else []):
                axes.barh(place, high - low, 0.6, low, color=looks[name]["color"], alpha=0.6)
                axes.vlines(value, place - 0.3, place + 0.3, palette.as_hex(palette.INK))
        axes.use_sticky_edges = False
    return figure


def _profiles(methods: Sequence[Method], looks: Looks) -> Figure | None:
    if not (complete := [method for method in methods if method.is_complete]):
        return None
    figure = Figure((_WIDTH, 3))
    axes, scores = figure.subplots(), np.concatenate([task for method in complete for task in method.scores])
    thresholds = np.linspace(min(scores.min(), 0) - 0.05, max(scores.max(), 1) + 0.05, _THRESHOLDS)
    for method in complete:
        _band(
            axes, thresholds, [aggregates.share_above(method.scores, each) for each in thresholds], looks[method.name]
        )
    axes.set(xlabel="Score (0 is random, 1 the best script)", ylabel="Share of runs that score more")
    axes.axvline(1, **_GUIDE)
    return _with_legend(figure, [looks[method.name] for method in complete])


def _curves(methods: Sequence[Method], looks: Looks) -> Figure | None:
    """Each task has the mean of its runs and their range, and all together the interquartile mean and its interval."""
    tasks = methods[0].tasks
    shown: dict[str, dict[str, Any]] = {}
    panels = {name: [name] for name in tasks} | ({"All tasks (IQM)": list(tasks)} if len(tasks) > 1 else {})
    rows, columns = math.ceil(len(panels) / 3), min(len(panels), 3)
    figure = Figure((_WIDTH, 1.7 * rows + 0.8))
    for place, (title, names) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, columns, place, title=title, xlim=(0, 1))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.set(xlabel="Budget used" * (place > len(panels) - columns), ylabel="Score" * ((place - 1) % columns == 0))
        axes.hlines((0, 1), 0, 1, **_GUIDE)
        for method in methods:
            if found := method.curves(names):
                shares, by_task = found
                points = [
                    aggregates.iqm(each) if len(each) > 1 else _range(*each) for each in zip(*by_task, strict=True)
                ]
                _band(axes, shares, points, shown.setdefault(method.name, looks[method.name]))
    return _with_legend(figure, list(shown.values())) if shown else None


def _range(scores: Array) -> Estimate:
    return Estimate(value=scores.mean(), low=scores.min(), high=scores.max())


def _with_ends(estimates: Sequence[Estimate]) -> Array:
    """A row of value, low and high for each. A missing end is NaN, which is not drawn."""
    return np.array([[each["value"], each["low"], each["high"]] for each in estimates], float)


def _band(axes: Axes, places: Array, estimates: Sequence[Estimate], look: dict[str, Any]) -> None:
    values, low, high = _with_ends(estimates).T
    axes.plot(places, values, **look)
    axes.fill_between(places, low, high, color=look["color"], alpha=0.15, linewidth=0)


def _with_legend(figure: Figure, looks: Sequence[dict[str, Any]]) -> Figure:
    lines, labels = [Line2D([], [], **look) for look in looks], [look["label"] for look in looks]
    figure.legend(lines, labels, loc="outside upper center", ncols=min(len(looks), 3), frameon=False)
    return figure
