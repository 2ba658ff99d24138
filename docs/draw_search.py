"""Draw `images/search.png` from `search.csv`. With `--measure`, first play each row of that file again."""

import csv
import json
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from playfield.evaluate.intervals import rate

TABLE = Path(__file__).with_name("search.csv")
rows = list(csv.DictReader(TABLE.read_text("utf-8").splitlines()))

if "--measure" in sys.argv:
    for row in rows:
        command = [sys.executable, "-m", "playfield", "eval", *shlex.split(row["game"]), "--json"]
        printed = subprocess.check_output([*command, "--agent", row["agent"], "--episodes", row["episodes"]])
        row["wins"] = json.loads(printed)["agents"][0]["wins"]["count"]
    with TABLE.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([rows[0].keys(), *(row.values() for row in rows)])

titles = list(dict.fromkeys(row["title"] for row in rows))
figure = Figure(figsize=(8, 3.2), layout="constrained")
panels = figure.subplots(1, len(titles), sharey=True, squeeze=False)[0]
for axes, title in zip(panels, titles, strict=True):
    own = [row for row in rows if row["title"] == title]  # The first is the guide's.
    rates: list[Any] = [rate(int(row["wins"]), int(row["episodes"])) for row in own]
    guide, *searches = rates
    playouts = [int(row["agent"].partition("playouts=")[2]) for row in own[1:]]
    errors = [[abs(each[end] - each["value"]) for each in searches] for end in ("low", "high")]
    axes.errorbar(playouts, [each["value"] for each in searches], errors, marker="o", capsize=3, label="search")
    axes.axhline(guide["value"], color="dimgray", linestyle="--", label=f"its guide, {own[0]['agent']}")
    axes.axhspan(guide["low"], guide["high"], color="dimgray", alpha=0.15, linewidth=0)
    axes.set(title=title, xlabel="playouts for each decision", xscale="log", ylim=(0, 1))
    axes.set_xticks(playouts, map(str, playouts))
    axes.minorticks_off()
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right")
panels[0].set_ylabel("games won")
panels[0].yaxis.set_major_formatter(PercentFormatter(1))
figure.savefig(Path(__file__).with_name("images") / "search.png", dpi=110)
