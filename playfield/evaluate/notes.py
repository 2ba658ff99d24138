"""What the figures of a report do not show."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from playfield._util.map_params import MAP_PARAMETERS
from playfield.evaluate.jobs import Result
from playfield.evaluate.plan import EvaluationPlan
from playfield.evaluate.scores import Row
from playfield.learn.runs.games import differences
from playfield.players.checkpoints import Checkpoint
from playfield.players.player import Player


def on_training(plan: EvaluationPlan, name: str, checkpoint: Checkpoint) -> Iterator[str]:
    """That a checkpoint learnt another game, or stopped early."""
    record, settings = checkpoint.record, checkpoint.settings
    given = {key: value for key, value in record["params"].items() if key not in MAP_PARAMETERS}
    if other := [key for key in differences(record, plan.env_id, plan.params) if key in given]:
        yield f"{name} was trained with {', '.join(f'{key}={given[key]!r}' for key in other)}, unlike this game"
    done, seconds = record["steps_done"], record.get("cpu_seconds", 0)
    if settings.cpu_seconds and seconds < settings.cpu_seconds:
        yield f"{name} stopped at {seconds:,.0f} of {settings.cpu_seconds:,g} CPU seconds"
    elif not settings.cpu_seconds and done < settings.steps:
        yield f"{name} stopped at {done:,} of {settings.steps:,} steps"


def on_runs(name: str, runs: Sequence[Player]) -> Iterator[str]:
    """That runs are averaged although they were trained differently."""
    records = [run.checkpoint.record for run in runs if run.checkpoint]
    made: list[Mapping[str, object]] = [{**record.get("all_params", {}), **record["settings"]} for record in records]
    if unlike := [key for first in made[:1] for key in first if any(first[key] != rest.get(key) for rest in made)]:
        yield f"the runs in {name} differ in {', '.join(unlike)}, so their mean is not of one kind of training"


def on_open_ends(row: Row, runs: Sequence[Sequence[Result]]) -> Iterator[str]:
    """That the return's interval lacks an end, although the returns vary."""
    if None in row["return"].values() and len({episode.total for run in runs for episode in run}) > 1:
        samples = "runs" if len(runs) > 1 else "episodes"
        yield f"{row['label']}: too few {samples} for both ends of the return's interval"


def unknown_pasts(players: Iterable[Player]) -> list[str]:
    """That a checkpoint may have met these very games."""
    names = dict.fromkeys(player.name for player in players if player.checkpoint and player.checkpoint.seen is None)
    return [f"{name} does not record what its --init or --clone saw, so it may know these games" for name in names]
