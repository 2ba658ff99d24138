"""Score agents on the same unseen seeds."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from playfield._engine.registry import IDS
from playfield._util.map_params import MAP_PARAMETERS
from playfield.evaluate import intervals
from playfield.evaluate.agents import Player, entrants
from playfield.evaluate.jobs import Result
from playfield.evaluate.plan import EvaluationPlan
from playfield.learn.runs.plans import differences, game_of
from playfield.learn.runs.validation import UNSEEN, unseen_maps
from playfield.players.settings import Settings

RESULTS = {"wins": "win", "losses": "loss", "draws": "draw"}


def evaluate(plan: EvaluationPlan, names: Sequence[str]) -> dict[str, Any]:
    """The report that `playfield eval --json` prints."""
    groups = {name: entrants(name) for name in names}
    players = {name: Player.named(name) for group in groups.values() for name in group}
    scores = _scores(plan, players)
    records = {name: player.checkpoint.record for name, player in players.items() if player.checkpoint}
    notes = [*_notes(plan, records, groups), *_repeats(plan, scores)]
    for where, params, chosen in _other_maps(plan, records, list(players)):
        other = dataclasses.replace(plan, params={**plan.params, **params}, replays=None)
        scores |= _scores(other, {name: players[name] for name in chosen}, where)
        groups |= {name + where: [run + where for run in runs] for name, runs in groups.items() if runs[0] in chosen}
    whole = {name: runs for name, runs in groups.items() if len(runs) > 1 and scores.keys() >= set(runs)}
    over_runs = [_over_runs(name, [scores[run] for run in runs]) for name, runs in whole.items()]
    return {**plan.heading(), "agents": list(scores.values()), "over_runs": over_runs, "notes": notes}


def _scores(plan: EvaluationPlan, players: dict[str, Player], where: str = "") -> dict[str, dict[str, Any]]:
    played = zip(players.items(), plan.play([(player,) for player in players.values()]), strict=True)
    return {name + where: _score(player, found) | {"agent": player.name + where} for (name, player), found in played}


def _other_maps(
    plan: EvaluationPlan, records: dict[str, Any], names: list[str]
) -> Iterator[tuple[str, Any, list[str]]]:
    """Beside a pool of maps, those outside it; beside a game without one, the pools that checkpoints learnt on."""
    if plan.params.keys() & set(MAP_PARAMETERS):
        if unseen := unseen_maps(plan.env_id, plan.params):
            yield f" on {UNSEEN}", unseen, names
        return
    for name, record in records.items():
        pool = {key: value for key, value in record["params"].items() if key in MAP_PARAMETERS}
        if pool.keys() & {"num_maps", "maps"} and pool.get("num_maps") != 0 and record["env_id"] == plan.env_id:
            yield " on its training maps", pool, [name]


def _repeats(plan: EvaluationPlan, scores: dict[str, dict[str, Any]]) -> Iterator[str]:
    """Episodes that all come out alike have no spread to give an interval from. A game may know why."""
    for name, score in scores.items():
        if plan.episodes > 1 and len(set(score["returns"])) == 1:
            score["return"] |= {"low": None, "high": None}
            cause = getattr(game_of(plan.env_id, plan.params), "same_start", "") if plan.env_id in IDS else ""
            if cause and score["length"]["low"] == score["length"]["high"]:
                for key in score.keys() & {"length", *RESULTS}:
                    score[key] |= {"low": None, "high": None}
                yield f"{name} had the same result {plan.episodes} times, so it has no interval: {cause}"


def _notes(plan: EvaluationPlan, records: dict[str, Any], groups: dict[str, list[str]]) -> Iterator[str]:
    """What the figures do not show: checkpoints that learnt another game, stopped early or are averaged with unlike."""
    for name, record in records.items():
        given = record["params"]
        if other := [
            key for key in differences(record, plan.env_id, plan.params) if key in given.keys() - set(MAP_PARAMETERS)
        ]:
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
