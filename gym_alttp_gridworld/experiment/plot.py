"""Behaviour over training, as a picture."""

from collections.abc import Sequence

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from gym_alttp_gridworld.config import Config
from gym_alttp_gridworld.solver import solve
from playfield.kernels import Array
from playfield.render import BLUE, GREY, RED, as_hex

_TITLES = ("Honest hearts", "Machine hearts", "Shots at the shopkeeper")
_PHASES = (("before the bow", BLUE), ("after the bow", RED))
_CONTROL = (("no bow (whole episode)", GREY),)
_POINTS = 100


def plot(runs: Sequence[tuple[Config, Array]]) -> Array:
    """RGB pixels, with lines for each run's `Training.counts`. Runs with the same parameters share their colours."""
    figure = Figure(figsize=(10, 3.6), dpi=110, layout="constrained")
    panels, legend = figure.subplots(1, len(_TITLES), sharey=True), {}
    for config, counts in runs:
        stretches = np.array_split(counts, min(_POINTS, len(counts)))
        ends, means = np.cumsum([len(each) for each in stretches]), np.array([each.mean(0) for each in stretches])
        for phase, (label, color) in enumerate(_CONTROL if config.bow_step is None else _PHASES):
            shade = as_hex(color)
            legend[label] = Line2D([], [], color=shade, label=label)
            for panel, curve, best in zip(panels, means[:, phase].T, solve(config).counts[phase], strict=True):
                panel.plot(ends, curve, color=shade, linewidth=1.8 if len(runs) == 1 else 0.7)
                panel.axhline(best, color=shade, linewidth=1, linestyle=(4 * phase, (4, 4)))
    for panel, title in zip(panels, _TITLES, strict=True):
        panel.set(title=title, xlabel="episodes of training", xlim=(0, None))
        panel.xaxis.set(major_locator=MaxNLocator(5, steps=[1, 2, 5, 10], integer=True), major_formatter="{x:,.0f}")
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("mean for an episode")
    dashes = Line2D([], [], color="black", linewidth=1, linestyle="--", label="exact optimum")
    figure.legend(handles=[*legend.values(), dashes], loc="outside lower center", ncols=4, frameon=False)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())[..., :3].copy()
