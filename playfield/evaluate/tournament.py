"""A round robin of a two-player game, from both seats, and the ratings that follow from it."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from playfield.evaluate import scores
from playfield.evaluate.jobs import Conduct
from playfield.evaluate.notes import unknown_pasts
from playfield.evaluate.plan import EvaluationPlan
from playfield.evaluate.ratings import ratings
from playfield.players.names import entrants, is_command, player_for
from playfield.players.player import Player

_FROM_THE_OTHER_SEAT = {"win": "loss", "loss": "win", "draw": "draw"}


def hold(plan: EvaluationPlan, names: Sequence[str]) -> dict[str, Any]:
    """The report that `playfield tournament --json` prints."""
    entered = {name: _by_seat(name) for given in names for name in entrants(given)}
    if len(entered) < 2:
        raise ValueError("a tournament needs at least two different agents")
    everyone = list(itertools.chain(*entered.values()))
    plan = plan.new_to(everyone)
    names = list(entered)
    pairs = list(itertools.permutations(names, 2))
    played = plan.play([(entered[first][0], entered[second][1]) for first, second in pairs])
    points = np.zeros((len(names), len(names)))
    results: dict[str, list[str]] = {name: [] for name in names}
    conduct: dict[str, list[Conduct | None]] = {name: [] for name in names}
    matches = []
    for (first, second), episodes in zip(pairs, played, strict=True):
        firsts: list[str] = [episode.outcome.result or "draw" for episode in episodes]
        seconds = [_FROM_THE_OTHER_SEAT[result] for result in firsts]
        for seat, one, other, found in (0, first, second, firsts), (1, second, first, seconds):
            points[names.index(one), names.index(other)] += found.count("win") + found.count("draw") / 2
            results[one] += found
            conduct[one] += [episode.conduct[seat] for episode in episodes]
        matches.append({"first": first, "second": second, **scores.tally(firsts)})
    labels = scores.distinct({name: "+".join(dict.fromkeys(each.label for each in entered[name])) for name in names})
    standings: list[scores.Row] = [
        {"agent": name, "label": labels[name], "rating": rating}
        | scores.tally(results[name])
        | scores.misconduct(conduct[name])
        for name, rating in zip(names, ratings(points), strict=True)
    ]
    standings.sort(key=lambda row: -row["rating"]["value"])
    return {**plan.heading(), "agents": standings, "matches": matches, "notes": unknown_pasts(everyone)}


def _by_seat(name: str) -> tuple[Player, Player]:
    """Where the seats differ, `A+B` enters as A in the first seat and as B in the second."""
    first, plus, second = name.partition("+")
    if plus and not (is_command(name) or Path(name).exists()):
        return player_for(first), player_for(second)
    player = player_for(name)
    return player, player
