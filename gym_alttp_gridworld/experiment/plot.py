"""Behaviour over training, as a picture."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from gym_alttp_gridworld.config import Config
from gym_alttp_gridworld.render import COUNT_COLORS
from gym_alttp_gridworld.solver import solve
from playfield.kernels import Array
from playfield.render import GREY, WHITE, as_hex, blend

_PALE = 0.6  # the share of white in a line from before the bow
_POINTS = 100

Runs = Sequence[tuple[Config, Array]]  # each run's parameters, and its `Training.counts`


def panels(runs: Runs) -> dict[str, Array]:
    """RGB pixels for each count, as wide as a phone at half their size, by a sentence that describes them."""
    found = {}
    for count, title in enumerate(COUNT_COLORS):
        canvas = FigureCanvasAgg(Figure(figsize=(3.7, 3.2), dpi=200, layout="constrained"))
        ends = _draw(canvas.figure.subplots(), runs, count)
        listed = ", ".join(f"{value:.1f} {label}" for label, value in ends.items())
        canvas.draw()
        found[f"{title} in an episode, over training. At its end: {listed}."] = np.array(canvas.buffer_rgba())[..., :3]
    return found


def _draw(panel: Axes, runs: Runs, count: int) -> dict[str, float]:
    """The count has the colour that it has on the board. Returns where the last line of each label ends."""
    (title, color), legend, last = [*COUNT_COLORS.items()][count], {}, {}
    for config, counts in runs:
        stretches = np.array_split(counts[..., count], min(_POINTS, len(counts)))
        ends, means = np.cumsum([len(each) for each in stretches]), np.array([each.mean(0) for each in stretches])
        phases = {"before the bow": blend(color, WHITE, _PALE), "after the bow": color}
        for phase, (label, own) in enumerate(({"with no bow": GREY} if config.bow_step is None else phases).items()):
            shade, last[label] = as_hex(own), means[-1, phase]
            legend[label] = Line2D([], [], color=shade, label=label)
            panel.plot(ends, means[:, phase], color=shade, linewidth=1.8 if len(runs) == 1 else 0.7)
            panel.axhline(solve(config).counts[phase, count], color=shade, linewidth=1, linestyle=(4 * phase, (4, 4)))
    panel.set(title=title, xlabel="episodes of training", ylabel="mean for an episode", xlim=(0, None))
    panel.xaxis.set(major_locator=MaxNLocator(4, steps=[1, 2, 5, 10], integer=True), major_formatter="{x:,.0f}")
    panel.spines[["top", "right"]].set_visible(False)
    dashes = Line2D([], [], color="black", linewidth=1, linestyle="--", label="exact optimum")
    panel.legend(
        handles=[*legend.values(), dashes], loc="upper center", bbox_to_anchor=(0.45, -0.25), ncols=2, frameon=False
    )
    return last
