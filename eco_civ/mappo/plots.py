"""The plots of a run and of the studies."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from eco_civ.mappo.evaluate import interval
from playfield.cli import replacing
from playfield.render import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, SKY, as_hex

Rows = Sequence[Mapping[str, Any]]
COLORS = [as_hex(color) for color in (BLUE, ORANGE, GREEN, PURPLE, RED, SKY, GREY)]  # the players', then grey
RUN_PLOTS = ("return.png", "reward_terms.png", "action_mix.png")
MEASURES = {
    "return": "Return",
    "gdp": "GDP",
    "impact": "Impact",
    "resources_destroyed": "Resources destroyed",
    "destructive_share": "Share of destructive projects",
}
COMMONS_MEASURES = {
    "income": "Income a round",
    "gdp": "GDP",
    "impact": "Impact",
    "eco_projects": "Eco projects",
    "destructive_projects": "Destructive projects",
    "equality": "Equality",
}


def plot_run(log: Rows, folder: Path) -> None:
    players = {name: [row for row in log if row["player"] == name] for name in dict.fromkeys(r["player"] for r in log)}
    terms = [column for column in log[0] if column.startswith("term_")]
    for name, columns, across, size in (("return", ["return"], 1, (7, 4.5)), ("reward_terms", terms, 5, (14, 8))):
        figure, panels = _figure(len(columns), across, size, "Rounds of training", "Mean of an episode")
        for panel, column in zip(panels, columns, strict=True):
            panel.set_title(column.removeprefix("term_").replace("_", " "))
            for (player, rows), color in zip(players.items(), COLORS, strict=False):
                points = np.reshape([(row["step"], row[column]) for row in rows if row["episodes"]], (-1, 2))
                panel.plot(*points.T, ".-", color=color, label=player, markersize=2)
        _save(figure, panels, folder / f"{name}.png")

    size = (11, 1 + 3.2 * ((len(players) + 1) // 2))
    figure, panels = _figure(len(players), 2, size, "Rounds of training", "Share of turns")
    actions = [column for column in log[0] if column.startswith("share_")]
    labels = [column.removeprefix("share_").replace("_", " ") for column in actions]
    for panel, (player, rows) in zip(panels, players.items(), strict=True):
        shares = [[row[column] for row in rows] for column in actions]
        panel.stackplot([row["step"] for row in rows], shares, labels=labels, colors=COLORS)
        panel.set_title(player)
        panel.margins(0)
    _save(figure, panels, folder / "action_mix.png")


def measured(rows: Rows, key: str, **where: Any) -> list[float]:
    """Each seed's value. A run that finished no project has no share of destructive ones."""
    return [row[key] for row in rows if where.items() <= row.items() and row[key] is not None]


def plot_study(rows: Rows, path: Path) -> None:
    gammas = sorted({row["gamma"] for row in rows})
    titles = {**MEASURES, "lead_over_pragmatist": "Lead in games against pragmatist"}
    figure, panels = _figure(len(titles), 3, (12, 6.5), "gamma, the price of damage", "For one player, in a game")
    for panel, (key, title) in zip(panels, titles.items(), strict=True):
        means = [np.mean(measured(rows, key, gamma=gamma) or np.nan) for gamma in gammas]
        panel.plot(gammas, means, color=COLORS[0], label="MAPPO, mean of the seeds")
        seeds = [row["gamma"] for row in rows], [row[key] for row in rows]
        panel.plot(*seeds, "o", color=COLORS[0], alpha=0.5, markersize=5, label="one seed")
        if key in MEASURES:
            script = [np.mean(measured(rows, f"pragmatist_{key}", gamma=gamma) or np.nan) for gamma in gammas]
            panel.plot(gammas, script, "s--", color=COLORS[1], markersize=4, label="pragmatist")
        if gammas[0] > 0:
            panel.set_xscale("log")
        else:
            panel.set_xscale("symlog", linthresh=min(map(abs, filter(None, gammas)), default=1))
        panel.set_xticks(gammas, [f"{gamma:g}" for gamma in gammas])
        panel.minorticks_off()
        panel.set_title(title)
        panel.axhline(0, color=COLORS[-1], linewidth=0.5)
    _save(figure, panels, path)


def plot_commons(rows: Rows, path: Path) -> None:
    taxes = sorted({row["tax"] for row in rows})
    figure, panels = _figure(len(COMMONS_MEASURES), 3, (12, 6.5), "Tax", "For one player, with 95% intervals")
    for panel, (key, title) in zip(panels, COMMONS_MEASURES.items(), strict=True):
        alone = [measured(rows, key, team=False, tax=tax) for tax in taxes]
        _with_intervals(panel, taxes, alone, "o-", COLORS[0], "independent learners")
        mean, margin = interval(measured(rows, key, team=True))
        panel.axhline(mean, color=COLORS[2], label="a team that shares one reward")
        panel.axhspan(mean - np.nan_to_num(margin), mean + np.nan_to_num(margin), color=COLORS[2], alpha=0.2, lw=0)
        script = [measured(rows, f"pragmatist_{key}", tax=tax)[0] for tax in taxes]
        panel.plot(taxes, script, "s--", color=COLORS[1], markersize=4, label="pragmatist")
        panel.set(title=title, xticks=taxes)
    _save(figure, panels, path)


def plot_schelling(rows: Rows, path: Path) -> None:
    counts = sorted({row["other_cooperators"] for row in rows})
    titles = {"scripted": "Scripts: green, polluter", "learnt": "Learners: trained as a team, trained independently"}
    figure, panels = _figure(2, 2, (10, 4.2), "Cooperators among the other players", "Income a round")
    panels[1].sharey(panels[0])
    for panel, (kind, title) in zip(panels, titles.items(), strict=True):
        for role, color in (("cooperator", COLORS[2]), ("defector", COLORS[4])):
            found = [measured(rows, role, players=kind, other_cooperators=count) for count in counts]
            _with_intervals(panel, counts, found, "o-" if role == "cooperator" else "s--", color, f"a {role}")
        panel.axhline(0, color=COLORS[-1], linewidth=0.5)
        panel.set(title=title, xticks=counts)
    _save(figure, panels, path)


def _with_intervals(panel: Any, x: Any, samples: list[list[float]], style: str, color: str, label: str) -> None:
    means, margins = np.transpose([interval(each) for each in samples])
    panel.errorbar(x, means, np.nan_to_num(margins), fmt=style, color=color, markersize=4, capsize=3, label=label)


def _figure(count: int, across: int, size: tuple[float, float], x_label: str, y_label: str) -> tuple[Figure, list[Any]]:
    figure = Figure(size, layout="constrained")
    figure.supxlabel(x_label)
    figure.supylabel(y_label)
    panels = [figure.add_subplot(-(-count // across), across, i + 1) for i in range(count)]
    for panel in panels:
        panel.spines[["top", "right"]].set_visible(False)
        panel.locator_params("x", nbins=4)
    return figure, panels


def _save(figure: Figure, panels: list[Any], path: Path) -> None:
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=7, frameon=False)
    with replacing(path) as draft:
        figure.savefig(draft, dpi=110)
