"""Train MAPPO on the eco civilization game, compare it with the scripted players, or run one of two studies.

With no command, it trains.
"""

import argparse
import sys
from collections.abc import Sequence
from typing import Any

from eco_civ.config import BOTS, TERMS
from eco_civ.mappo import runs, studies
from eco_civ.mappo.evaluate import Arena, with_interval
from eco_civ.mappo.settings import FLAGS, Flags, completed, flags_of
from playfield.cli import INTERRUPTED, at_least, available_cores, exit_status, print_table, user_path
from playfield.learn import checkpoints
from playfield.plugin import integer

_COMMANDS = {
    "train": "train, or go on from the folder's checkpoint; then plot, and compare with the scripted players",
    "evaluate": "compare a checkpoint with the random and scripted players",
    "study": "train for each gamma and seed, and plot growth and damage against gamma",
    "commons": "train independent learners in the commons for each tax and seed, and a team; plot what they get",
}
_HELP = {
    **{name: flag.meaning for name, flag in FLAGS.items()},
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


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    arguments = _parser().parse_args(words if words and not words[0].startswith("-") else ["train", *words])
    status = exit_status("eco_civ.mappo", lambda: _run(arguments))
    if status == INTERRUPTED and arguments.command != "evaluate":
        print("Stopped. The same command goes on from the last checkpoint, if one was written.", file=sys.stderr)
    return status


def _run(arguments: argparse.Namespace) -> None:
    given = {name: value for name, value in vars(arguments).items() if name in _HELP}
    if len(given.get("gamma", ())) == 1:
        given["gamma"] = given["gamma"][0]
    episodes, folder, device = integer(2, 10_000)("--episodes", arguments.episodes), arguments.out, arguments.device
    if "study" in arguments:
        study = studies.Study(folder, given, arguments.seeds, episodes, arguments.jobs, device)
        return arguments.study(study, arguments.prices)
    if arguments.command == "evaluate":
        run = checkpoints.load(folder)
        flags_of(run)  # It refuses a run that is not MAPPO's.
    else:
        machine = {"device": device, "threads": arguments.threads, "save_every": arguments.checkpoint_every}
        run, log = runs.train(folder, given, **machine)
        runs.plot(folder, run.sides, log)
        steps, seconds = run.record["steps_done"], run.record["cpu_seconds"]
        print(f"{steps:,} rounds took {seconds:.0f} CPU seconds. The checkpoint, log and plots are in {folder}.")
    _compare(Arena(run, episodes, arguments.threads))


def _compare(arena: Arena) -> None:
    print(f"Against random players on {arena.episodes} unseen seeds, in every seat, with 95% intervals:")
    table = [["player", "return", "GDP", "impact", "destroyed"]]
    for name in ("mappo", *BOTS):
        returns, *standing = arena.against(name if name in BOTS else arena.run, "random")[0].T
        table.append([name, with_interval(returns, ",.0f"), *(f"{each.mean():.1f}" for each in standing[:3])])
    print_table(table)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m eco_civ.mappo", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    train, compare, sweep, taxed = (
        commands.add_parser(name, help=text, description=text, allow_abbrev=False) for name, text in _COMMANDS.items()
    )
    default = " (default: %(default)s)"
    train.epilog = "The other commands are evaluate, study and commons; each has its own -h."
    train.add_argument("--out", type=user_path, default="runs/mappo", help="the run's folder" + default)
    train.add_argument("--checkpoint-every", type=at_least(1), metavar="N", help="updates (default: each minute)")
    compare.add_argument("out", type=user_path, metavar="RUN", help="a run's folder or its checkpoint")
    compare.add_argument("--device", choices=["cpu"], help="a checkpoint always plays on the CPU")
    sweep.set_defaults(study=studies.price_of_damage, out="runs/study", prices=studies.GAMMAS, seeds=3)
    taxed.set_defaults(study=studies.commons, out="runs/commons", prices=studies.TAXES, seeds=5)
    for command, prices in (sweep, "--gammas"), (taxed, "--taxes"):
        command.add_argument("--out", type=user_path, help="the folder of all the runs" + default)
        command.add_argument(prices, dest="prices", type=float, nargs="+", metavar="X", help="to compare" + default)
        command.add_argument("--seeds", type=at_least(1), help="runs for each of them" + default)
        command.add_argument("--jobs", type=at_least(1), default=available_cores(), help="runs at once" + default)
    for command in (train, compare):
        command.add_argument("--threads", type=at_least(1), default=1, help="for the games and for training" + default)
    for command in (train, sweep, taxed):
        command.add_argument("--device", default="cpu", help="for training, such as cpu or cuda" + default)
    for command in (train, compare, sweep, taxed):
        command.add_argument("--episodes", type=int, default=200, help="unseen seeds to evaluate on" + default)
    shaped, commons = completed({}), completed({"game": "commons", "actor": "options"})
    _add_flags(train, commons | shaped, without=())
    _add_flags(sweep, shaped, without=("gamma", "seed", "game"))
    _add_flags(taxed, commons, without=("gamma", "seed", "game", "team", "tax"))
    return parser


def _add_flags(parser: argparse.ArgumentParser, defaults: Flags, without: Sequence[str]) -> None:
    """A flag that is not given stays absent, so that a resumed run keeps its own value."""
    learner, game = parser.add_argument_group("the learner"), parser.add_argument_group("the game and its reward")
    for name, default in defaults.items():
        if name not in without:
            form: dict[str, Any] = {
                "type": str if isinstance(default, str) else number,
                "nargs": {"map_size": 2, "gamma": "+"}.get(name),
                "metavar": {float: "X", str: "NAME"}.get(type(default), "N"),
            }
            (learner if name in FLAGS else game).add_argument(
                f"--{name.replace('_', '-')}",
                **{"action": "store_true"} if isinstance(default, bool) else form,
                default=argparse.SUPPRESS,
                help=f"{_HELP[name]} (default: {default})",
            )


def number(text: str) -> float:
    """A count may be written as 1e6 too. The settings check that it is whole."""
    value = float(text)
    return int(value) if value.is_integer() else value
