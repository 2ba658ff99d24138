"""Score agents on the same unseen seeds."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from playfield.evaluate import intervals
from playfield.evaluate.agents import Player, entrants
from playfield.evaluate.jobs import Result
from playfield.evaluate.plan import EvaluationPlan
from playfield.learn.runs import differences
from playfield.learn.settings import Settings

RESULTS = {"wins": "win", "losses": "loss", "draws": "draw"}


def evaluate(plan: EvaluationPlan, names: Sequence[str]) -> dict[str, Any]:
    """The report that `playfield eval --json` prints."""
    groups = {name: entrants(name) for name in names}
    players = {name: Player.named(name) for group in groups.values() for name in group}
    played = plan.play([(player,) for player in players.values()])
    scores = {name: _score(player, found) for (name, player), found in zip(players.items(), played, strict=True)}
    over_runs = [_over_runs(name, [scores[run] for run in runs]) for name, runs in groups.items() if len(runs) > 1]
    records = {name: player.checkpoint.record for name, player in players.items() if player.checkpoint}
    notes = list(_notes(plan, records, groups))
    return {**plan.heading(), "agents": list(scores.values()), "over_runs": over_runs, "notes": notes}


def _notes(plan: EvaluationPlan, records: dict[str, Any], groups: dict[str, list[str]]) -> Iterator[str]:
    """What the figures do not show: checkpoints that learnt another game, stopped early or are averaged with unlike."""
    for name, record in records.items():
        given = record["params"]
        if other := [key for key in differences(record, plan.env_id, plan.params) if key in given]:
            yield f"{name} was trained with {', '.join(f'{key}={given[key]!r}' for key in other)}, unlike this game"
        settings, done, seconds = Settings.build(record["settings"]), record["steps_done"], record.get("cpu_seconds", 0)
        if settings.cpu_seconds and seconds < settings.cpu_seconds:
            yield f"{name} stopped at {seconds:,.0f} of {settings.cpu_seconds:,g} CPU seconds"
        elif not settings.cpu_seconds and done < settings.steps:
            yield f"{name} stopped at {done:,} of {settings.steps:,} steps"
    for name, runs in groups.items():
        made = [{**records[run].get("all_params", {}), **records[run]["settings"]} for run in runs if run in records]
        if unlike := [key for each in made[:1] for key in each if any(each[key] != rest.get(key) for rest in made)]:
            yield f"the runs in {name} differ in {', '.join(unlike)}, so their mean is not of one kind of training"


def tally(results: Sequence[str | None]) -> dict[str, Any]:
    """The count and the rate of wins, losses and draws; nothing for a game that has no winner."""
    counts = {key: results.count(result) for key, result in RESULTS.items() if any(results)}
    return {key: {"count": count, **intervals.rate(count, len(results))} for key, count in counts.items()}


def _score(player: Player, episodes: list[Result]) -> dict[str, Any]:
    record = player.checkpoint.record if player.checkpoint else None
    return {
        "agent": player.name,
        "trained_on": record and {key: record[key] for key in ("env_id", "params", "seed", "steps_done")},
        "return": intervals.mean([episode.total for episode in episodes]),
        "length": intervals.mean([episode.length for episode in episodes]),
        **tally([episode.outcome.result for episode in episodes]),
        "endings": dict(sorted(Counter(episode.outcome.reason for episode in episodes).items())),
        "returns": [episode.total for episode in episodes],
    }


def _over_runs(name: str, scores: list[dict[str, Any]]) -> dict[str, Any]:
    """Each run's mean is one sample, so the interval tells how much training varies from seed to seed."""
    summary: dict[str, Any] = {"agent": name, "runs": len(scores)}
    for key in ("return", "length", *RESULTS):
        if all(key in score for score in scores):
            summary[key] = found = intervals.mean([score[key]["value"] for score in scores])
            if key in RESULTS:  # Runs that happen to agree do not make a rate certain.
                counts = [(score[key]["count"], len(score["returns"])) for score in scores]
                pooled = intervals.rate(*map(sum, zip(*counts, strict=True)))
                ends = [end for each in (found, pooled) for end in (each["low"], each["high"]) if end is not None]
                found.update({"low": max(min(ends), 0.0), "high": min(max(ends), 1.0)})
    return summary
