"""A round robin of a two-player game, from both seats, and the ratings that follow from it."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from playfield.evaluate.agents import Player, entrants, is_command
from playfield.evaluate.evaluation import tally
from playfield.evaluate.plan import EvaluationPlan
from playfield.evaluate.ratings import ratings

_FROM_THE_OTHER_SEAT = {"win": "loss", "loss": "win", "draw": "draw"}


def hold(plan: EvaluationPlan, names: Sequence[str]) -> dict[str, Any]:
    """The report that `playfield tournament --json` prints."""
    entered = {name: _by_seat(name) for given in names for name in entrants(given)}
    if len(entered) < 2:
        raise ValueError("a tournament needs at least two different agents")
    names, players = list(entered), list(entered.values())
    pairs = list(itertools.permutations(range(len(names)), 2))
    played = plan.play([(players[first][0], players[second][1]) for first, second in pairs])
    points = np.zeros((len(names), len(names)))
    results: list[list[str]] = [[] for _ in names]
    matches = []
    for (first, second), episodes in zip(pairs, played, strict=True):
        firsts: list[str] = [episode.outcome.result or "draw" for episode in episodes]
        seconds = [_FROM_THE_OTHER_SEAT[result] for result in firsts]
        for one, other, found in (first, second, firsts), (second, first, seconds):
            points[one, other] += found.count("win") + found.count("draw") / 2
            results[one] += found
        matches.append({"first": names[first], "second": names[second], **tally(firsts)})
    rows = zip(names, ratings(points), results, strict=True)
    standings: list[dict[str, Any]] = [{"agent": name, "rating": rating, **tally(own)} for name, rating, own in rows]
    standings.sort(key=lambda row: -row["rating"]["value"])
    return {**plan.heading(), "agents": standings, "matches": matches}


def _by_seat(name: str) -> tuple[Player, Player]:
    """Where the seats differ, `A+B` enters as A in the first seat and as B in the second."""
    first, plus, second = name.partition("+")
    if plus and not (is_command(name) or Path(name).exists()):
        return Player.named(first), Player.named(second)
    player = Player.named(name)
    return player, player
