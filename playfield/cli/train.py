"""Train an agent with PPO, with the network and settings that suit the game.

Each seed's folder gets a checkpoint, a learning curve, TensorBoard's events, and a record of parameters, seeds and
versions. This needs the train extra.
"""

import argparse
import dataclasses
from pathlib import Path
from typing import Any

from playfield._util.command import at_least, user_path
from playfield._util.extras import require
from playfield.cli import options
from playfield.players.settings import Settings

_SETTINGS = {field.name for field in dataclasses.fields(Settings)}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("env_id", metavar="ID", help="the game to learn")
    add("--seed", type=at_least(0), nargs="+", action="extend", help="a run for each (default: 0, or all to resume)")
    budget = parser.add_mutually_exclusive_group().add_argument
    budget("--steps", type=at_least(0), help="how many in all (default: the game's own)")
    budget("--cpu-seconds", type=float, metavar="N", help="a budget in place of --steps; the schedules follow it")
    add("--out", type=user_path, metavar="FOLDER", help="where each seed's folder goes (default: runs/ID)")
    add("--resume", action="store_true", help="go on with the runs that the folder holds")
    options.add_settings(parser)
    add(
        "--learner",
        action="append",
        default=[],
        type=options.setting,
        metavar="NAME=VALUE",
        help="a setting of the learner, such as learning_rate=3e-4; may be repeated",
    )
    add("--self-play", action="store_true", default=None, help="play itself, and a pool of its earlier selves")
    add("--team", action="store_true", default=None, help="in self-play, pay each seat the mean of all their rewards")
    add("--opponent", dest="opponents", action="append", metavar="NAME", help=f"{options.AGENT_HELP}; may be repeated")
    add("--init", metavar="CHECKPOINT", help="begin from these weights")
    add("--clone", metavar="DATASET", help="begin by imitating a Minari dataset, or a folder of replays")
    add("--network", metavar="MODULE:CLASS", help="your own PyTorch module")
    add("--eval-every", type=at_least(1), metavar="N", help="score it on held-out seeds after every N steps")
    add("--eval-opponent", dest="eval_opponents", action="append", metavar="NAME", help="whom to score it against")
    add("--keep", type=at_least(0), metavar="N", help="keep the last N checkpoints, and the one that scored best")
    where = parser.add_mutually_exclusive_group().add_argument
    where("--jobs", type=at_least(1), default=1, metavar="N", help="train this many seeds side by side (default: 1)")
    where("--ray", nargs="?", const="local", metavar="ADDRESS", help="train on a Ray cluster (default: a local one)")
    add("--threads", type=at_least(1), default=1, help="for each run (default: 1)")
    add("--device", choices=("cpu", "cuda"), default="cpu", help="default: cpu")


def run(arguments: argparse.Namespace) -> None:
    require("train", "torch", "matplotlib", "tqdm", "tensorboard", "filelock", "loky")
    from playfield.learn.runs.plans import Request, plans_in

    env_id = options.known_id(arguments.env_id)
    flags = {name: given for name, given in vars(arguments).items() if name in _SETTINGS and given is not None}
    settings = dict(arguments.learner) | flags
    request = Request(env_id, dict(arguments.settings), settings, arguments.init, arguments.clone)
    plans = plans_in(arguments.out or Path("runs", env_id), request, arguments.seed or (), arguments.resume)

    from playfield.learn.runs.launch import train_all
    from playfield.learn.runs.run import Machine

    machine = Machine(arguments.threads, arguments.device)
    for plan, record in train_all(plans, machine, arguments.jobs, arguments.ray):
        if plan.is_done:
            budget = "--cpu-seconds" if plan.settings.cpu_seconds else "--steps"
            print(f"{plan.folder}: {record['steps_done']:,} steps are done already; raise {budget} to train on")
        else:
            _print_result(plan.folder, record)


def _print_result(folder: Path, record: dict[str, Any]) -> None:
    print(f"{folder}: {record['steps_done']:,} steps in {record['cpu_seconds']:.0f} CPU seconds", flush=True)
    for side, found in record.get("imitation", {}).get("sides", {}).items():
        print(f"  {side} imitated {found['steps']:,} steps, {found['possible']:.0%} of them among its choices")
    for name, value in record.get("scores", {}).items():
        print(f"  {name}: {value:{'.0%' if name.startswith('wins') else '.3f'}}", flush=True)
