"""From episodes to the figures of a report's row."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from playfield._engine.game import Game
from playfield.evaluate import intervals
from playfield.evaluate.jobs import Conduct, Result

RESULTS = {"wins": "win", "losses": "loss", "draws": "draw"}
_ANY = (-math.inf, math.inf)
Row = dict[str, Any]  # as `--json` prints it


def of_agent(episodes: Sequence[Result], game: Game | None) -> Row:
    """`game` is None in another package's environment."""
    means = {key: intervals.of_episodes(*figure) for key, figure in _figures(episodes, game).items()}
    of_opponents = misconduct(conduct for episode in episodes for conduct in episode.conduct[1:])
    return {
        **means,
        **tally([episode.outcome.result for episode in episodes]),
        **misconduct(episode.conduct[0] for episode in episodes),
        **{f"opponent_{key}": counts for key, counts in of_opponents.items()},
        "measures": {name: intervals.of_episodes(values, _ANY) for name, values in _measures(episodes).items()},
        "endings": dict(sorted(Counter(episode.outcome.reason for episode in episodes).items())),
        "returns": [episode.total for episode in episodes],
    }


def of_runs(runs: Sequence[Sequence[Result]], game: Game | None) -> Row:
    """The mean of several runs, whose interval tells how much training varies from seed to seed."""
    row: Row = {"runs": len(runs)}
    figures = [_figures(episodes, game) for episodes in runs]
    for key, (_, possible) in figures[0].items():
        row[key] = intervals.of_runs([each[key][0] for each in figures], possible)
    results = [[episode.outcome.result for episode in episodes] for episodes in runs]
    for key, result in RESULTS.items() if any(map(any, results)) else ():
        row[key] = intervals.of_runs([[each == result for each in run] for run in results], (0.0, 1.0))
    measured = [_measures(episodes) for episodes in runs]
    shared = [name for name in measured[0] if all(name in run for run in measured)]
    row["measures"] = {name: intervals.of_runs([run[name] for run in measured], _ANY) for name in shared}
    return row


def tally(results: Sequence[str | None]) -> Row:
    """The count and the rate of wins, losses and draws; nothing for a game that has no winner."""
    counts = {key: results.count(result) for key, result in RESULTS.items() if any(results)}
    return {key: {"count": count, **intervals.rate(count, len(results))} for key, count in counts.items()}


def misconduct(episodes: Iterable[Conduct | None]) -> Row:
    """An outside bot's faults and forfeits, in all and by kind; nothing for another player."""
    judged = [conduct for conduct in episodes if conduct]
    counts = {
        "faults": sum((conduct.faults for conduct in judged), Counter[str]()),
        "forfeits": Counter(conduct.forfeit for conduct in judged if conduct.forfeit),
    }
    return {key: {"count": kinds.total(), "kinds": dict(kinds)} for key, kinds in counts.items() if judged}


def distinct(labels: Mapping[str, str]) -> dict[str, str]:
    """Each name's short label, or the whole name where two have the same label."""
    uses = Counter(labels.values())
    return {name: label if uses[label] == 1 else name for name, label in labels.items()}


def _figures(episodes: Sequence[Result], game: Game | None) -> dict[str, tuple[list[float], intervals.Range]]:
    """Each episode's return and length, and what each can be."""
    returns = game.return_range if game else _ANY
    longest = game.max_steps if game else None
    return {
        "return": ([episode.total for episode in episodes], returns),
        "length": ([episode.length for episode in episodes], (1, longest or math.inf)),
    }


def _measures(episodes: Sequence[Result]) -> dict[str, list[float]]:
    """Each of the game's own figures, in the episodes that have it."""
    found: dict[str, list[float]] = {}
    for episode in episodes:
        for name, value in episode.measures.items():
            found.setdefault(name, []).append(float(value))
    return found
