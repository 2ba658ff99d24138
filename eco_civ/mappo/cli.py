"""Train MAPPO on the eco civilization game, compare it with the scripted players, or run one of two studies.

With no command, it trains.
"""

import argparse
import dataclasses
import sys
from collections.abc import Sequence
from typing import Any

from eco_civ.config import TERMS
from eco_civ.mappo import evaluate, plots, runs, studies
from eco_civ.mappo.settings import GAME_FIELDS, Settings, flags_of, joined, split
from playfield.cli import INTERRUPTED, at_least, available_cores, exit_status, user_path
from playfield.learn import checkpoints
from playfield.plugin import integer

_COMMANDS = {
    "train": "train, or go on from the folder's checkpoint; then plot, and compare with the scripted players",
    "evaluate": "compare a checkpoint with the random and scripted players",
    "study": "train for each gamma and seed, and plot growth and damage against gamma",
    "commons": "train independent learners in the commons for each tax and seed, and a team; plot what they get",
}
_GAME_HELP = {
    "map_size": "height and width",
    "num_agents": "players",
    "max_cities": "for each player",
    "max_projects": "kinds of project",
    "max_units_per_agent": "for each player",
    "visibility_range": "of units and cities",
    "max_steps": "rounds in an episode",
    "harm": "in the commons, what each point of anyone's impact costs every player a turn",
    "tax": "in the commons, on each point of a player's own impact",
    **{weight: f"weight of the term {term}" for weight, term in TERMS.items()},
    "gamma": "the price of a player's own impact: one for all, or one for each",
}
_FIELDS = [*dataclasses.fields(Settings), *GAME_FIELDS.values()]


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    arguments = _parser().parse_args(words if words and not words[0].startswith("-") else ["train", *words])
    status = exit_status("eco_civ.mappo", lambda: _run(arguments))
    if status == INTERRUPTED and arguments.command != "evaluate":
        print("Stopped. The same command goes on from the last checkpoint, if one was written.", file=sys.stderr)
    return status


def _run(arguments: argparse.Namespace) -> None:
    given = {field.name: getattr(arguments, field.name) for field in _FIELDS if field.name in arguments}
    if isinstance(given.get("gamma"), list) and len(given["gamma"]) == 1:
        given["gamma"] = given["gamma"][0]
    episodes, folder, device = integer(2, 10_000)("--episodes", arguments.episodes), arguments.out, arguments.device
    if arguments.command in ("study", "commons"):
        study = studies.Study(folder, given, arguments.seeds, episodes, arguments.jobs, device)
        if arguments.command == "study":
            print(studies.price_of_damage(study, arguments.gammas))
        else:
            print(studies.commons(study, arguments.taxes))
        return
    if arguments.command == "evaluate":
        run = checkpoints.load(folder)
        flags_of(run)
    else:
        machine = {"device": device, "threads": arguments.threads, "save_every": arguments.checkpoint_every}
        run, log = runs.train(folder, given, **machine)
        plots.plot_run(log, folder)
        steps, seconds = run.record["steps_done"], run.record["cpu_seconds"]
        print(f"{steps:,} rounds took {seconds:.0f} CPU seconds. The checkpoint, log and plots are in {folder}.")
    print(evaluate.comparison(run, episodes))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m eco_civ.mappo", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    others = "The other commands are evaluate, study and commons; each has its own -h."
    train, compare, sweep, taxed = (
        commands.add_parser(name, help=text, description=text, epilog=others * (name == "train"), allow_abbrev=False)
        for name, text in _COMMANDS.items()
    )
    default = " (default: %(default)s)"
    train.add_argument("--out", type=user_path, default="runs/mappo", help="the run's folder" + default)
    train.add_argument("--checkpoint-every", type=at_least(1), metavar="N", help="updates (default: each minute)")
    compare.add_argument("out", type=user_path, metavar="RUN", help="a run's folder or its checkpoint")
    sweep.add_argument("--out", type=user_path, default="runs/study", help="the folder of all the runs" + default)
    sweep.add_argument("--gammas", type=float, nargs="+", default=studies.GAMMAS, metavar="G", help="prices" + default)
    sweep.add_argument("--seeds", type=at_least(1), default=3, help="runs for each gamma" + default)
    taxed.add_argument("--out", type=user_path, default="runs/commons", help="the folder of all the runs" + default)
    taxed.add_argument("--taxes", type=float, nargs="+", default=studies.TAXES, metavar="T", help="rates" + default)
    taxed.add_argument("--seeds", type=at_least(1), default=5, help="runs for each tax, and for the team" + default)
    for command in (sweep, taxed):
        command.add_argument("--jobs", type=at_least(1), default=available_cores(), help="runs at once" + default)
    for command in (train, compare):
        command.add_argument("--threads", type=at_least(1), default=1, help="for training" + default)
    for command in (train, compare, sweep, taxed):
        command.add_argument("--device", default="cpu", help="for training, such as cpu or cuda" + default)
        command.add_argument("--episodes", type=int, default=200, help="unseen seeds to evaluate on" + default)
    _add_settings(train, {}, without=())
    _add_settings(sweep, {}, without=("gamma", "seed", "game", "harm", "tax"))
    _add_settings(taxed, {"game": "commons", "actor": "options"}, without=(*TERMS, "seed", "game", "team", "tax"))
    return parser


def _add_settings(parser: argparse.ArgumentParser, kind: dict[str, str], without: tuple[str, ...]) -> None:
    """A flag that is not given stays absent, so that a resumed run keeps its own value."""
    learner, game = parser.add_argument_group("the learner"), parser.add_argument_group("the game and its reward")
    defaults = joined(*split(kind))
    for field in _FIELDS:
        if field.name not in without:
            default: Any = defaults.get(field.name, field.default)
            form: dict[str, Any] = {
                "type": str if isinstance(default, str) else number,
                "nargs": {"map_size": 2, "gamma": "+"}.get(field.name),
                "metavar": {float: "X", str: "NAME"}.get(type(default), "N"),
            }
            (game if field.name in _GAME_HELP else learner).add_argument(
                f"--{field.name.replace('_', '-')}",
                **{"action": "store_true"} if isinstance(default, bool) else form,
                default=argparse.SUPPRESS,
                help=f"{_GAME_HELP.get(field.name) or field.metadata['help']} (default: {default})",
            )


def number(text: str) -> float:
    """A count may be written as 1e6 too. The settings check that it is whole."""
    value = float(text)
    return int(value) if value.is_integer() else value
