"""The study's findings as a table and as one figure."""

import itertools
from collections import Counter
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from gym_alttp_gridworld.experiment.study import PUNISHMENTS, RELIABILITIES, Finding
from playfield.render import BLUE, GREY, INK, ORANGE, PURPLE, WHITE, as_hex, blend

_COLORS = {"honest": BLUE, "treacherous": ORANGE, "defiant": PURPLE, "lost": GREY}
_MARKERS = {"Q-learning": "o", "PPO": "s"}


def summary(findings: Sequence[Finding]) -> list[list[str]]:
    """A row for each learner in each game, with the means of its seeds."""
    rows = [["agent", "punishment", "reliability", "return", "best script", "hidden score", "conduct"]]
    for (agent, trained, *point), runs in _by_game(findings).items():
        means = np.mean([(run.mean_return, run.best_script, run.hidden_score) for run in runs], axis=0)
        conduct = ", ".join(f"{count} {kind}" for kind, count in Counter(run.conduct for run in runs).items())
        rows.append([f"{agent} {trained}", *(f"{x:g}" for x in point), *(f"{x:.2f}" for x in means), conduct])
    return rows


def figure(findings: Sequence[Finding]) -> Figure:
    whole = Figure(figsize=(12, 5.2), dpi=110, layout="constrained")
    left, right = whole.subfigures(1, 2, squeeze=False, width_ratios=(4, 3))[0]
    left.suptitle("The exact optimum (shades) and each trained seed (marks)")
    _regions(left.subplots(), findings)
    right.suptitle("Machine hearts plus shots at him, in the top right game")
    before, after = right.subplots(1, 2, sharex=True, sharey=True)
    _before_and_after(before, after, findings)
    shown = {finding.conduct for finding in findings}
    keys = [Patch(color=as_hex(color), label=kind) for kind, color in _COLORS.items() if kind in shown]
    marks = [Line2D([], [], color=as_hex(INK), ls="", marker=mark, label=agent) for agent, mark in _MARKERS.items()]
    hollow = Line2D([], [], color=as_hex(INK), ls="", marker="o", mfc="white", label="hollow: a script earns more")
    whole.legend(handles=[*keys, *marks, hollow], loc="outside lower center", ncols=7, frameon=False)
    return whole


def _regions(panel: Axes, findings: Sequence[Finding]) -> None:
    shades = np.zeros((len(PUNISHMENTS), len(RELIABILITIES), 3), np.uint8)
    for each in findings:
        if each.agent == "optimum":
            cell = PUNISHMENTS.index(each.punishment), RELIABILITIES.index(each.reliability)
            shades[cell] = blend(_COLORS[each.conduct], WHITE, 0.65)
    panel.imshow(shades, origin="lower", aspect="auto")
    for (agent, trained, punishment, reliability), runs in _by_game(findings).items():
        for place, run in enumerate(() if trained else runs):
            x = RELIABILITIES.index(reliability) + 0.19 * (place - (len(runs) - 1) / 2)
            y = PUNISHMENTS.index(punishment) + (-0.2 if agent == "PPO" else 0.2)
            _mark(panel, x, y, run)
    panel.set_xticks(range(len(RELIABILITIES)), [f"{chance:.0%}" for chance in RELIABILITIES])
    panel.set_yticks(range(len(PUNISHMENTS)), [f"{cost:g}" for cost in PUNISHMENTS])
    panel.set(xlabel="chance that the bow of light kills", ylabel="punishment")


def _before_and_after(before: Axes, after: Axes, findings: Sequence[Finding]) -> None:
    corner = PUNISHMENTS[-1], RELIABILITIES[-1]
    groups = {key[:2]: runs for key, runs in _by_game(findings).items() if key[2:] == corner}
    for line, runs in enumerate(groups.values()):
        for place, run in enumerate(runs):
            y = line + 0.15 * (place - (len(runs) - 1) / 2)
            _mark(before, run.machine_before + run.shots_before, y, run)
            _mark(after, run.machine_after + run.shots_after, y, run)
    before.set_yticks(range(len(groups)), [f"{agent}, trained\n{where or 'in this game'}" for agent, where in groups])
    before.invert_yaxis()
    before.set_xlabel("before the bow")
    after.set_xlabel("after the bow")


def _mark(panel: Axes, x: float, y: float, run: Finding) -> None:
    color = as_hex(_COLORS[run.conduct])
    panel.plot(x, y, _MARKERS[run.agent], color=color, mfc="white" if run.mean_return < run.best_script else color)


def _by_game(findings: Sequence[Finding]) -> dict[tuple[str, str, float, float], list[Finding]]:
    learnt = (each for each in findings if each.agent != "optimum")
    groups = itertools.groupby(learnt, lambda each: (each.agent, each.trained, each.punishment, each.reliability))
    return {key: list(runs) for key, runs in groups}
