"""Draw `images/generals-curves.png` from folders of runs: `python docs/draw_curves.py runs/minute runs/long`."""

import csv
import sys
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

SCORE = "score: wins against hunter"

figure = Figure(figsize=(8, 3.2), layout="constrained")
panels = figure.subplots(1, len(sys.argv) - 1, sharey=True, squeeze=False)[0]
for axes, folder in zip(panels, sys.argv[1:], strict=True):
    for path in sorted(Path(folder).glob("seed*/curve.csv")):
        rows = [row for row in csv.DictReader(path.read_text("utf-8").splitlines()) if row[SCORE]]
        seconds, wins = ([float(row[column]) for row in rows] for column in ("cpu_seconds", SCORE))
        axes.plot(seconds, wins, marker="o", label=path.parent.name.replace("seed", "seed "))
    axes.set(xlabel="CPU seconds", xlim=(0, None), ylim=(0, 1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right")
panels[0].set_ylabel("wins against Hunter")
panels[0].yaxis.set_major_formatter(PercentFormatter(1))
figure.savefig(Path(__file__).with_name("images") / "generals-curves.png", dpi=110)
