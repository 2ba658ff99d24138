"""Train an agent with PPO, with the network and settings that suit the game.

Each seed's folder gets a checkpoint, a learning curve, and a record of parameters, seeds and versions.
This needs the train extra.
"""

import argparse
from pathlib import Path

from playfield._util.command import at_least, user_path
from playfield._util.extras import require
from playfield.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("env_id", metavar="ID", help="the game to learn")
    parser.add_argument("--seed", type=at_least(0), nargs="+", action="extend", help="a run for each (default: 0)")
    parser.add_argument("--steps", type=at_least(1), help="how many in all (default: the game's own)")
    parser.add_argument(
        "--out", type=user_path, metavar="FOLDER", help="where each seed's folder goes (default: runs/ID)"
    )
    parser.add_argument("--resume", action="store_true", help="go on with the runs that the folder holds")
    options.add_settings(parser)
    parser.add_argument(
        "--learner",
        action="append",
        default=[],
        type=options.setting,
        metavar="NAME=VALUE",
        help="a setting of the learner, such as learning_rate=3e-4; may be repeated",
    )
    parser.add_argument("--threads", type=at_least(1), default=1, help="default: 1")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu", help="default: cpu")


def run(arguments: argparse.Namespace) -> None:
    require("train", "torch", "stable_baselines3", "sb3_contrib", "matplotlib", "tqdm")
    from playfield.learn import runs

    env_id = options.known_id(arguments.env_id)
    out = arguments.out or Path("runs", env_id)
    settings = dict(arguments.learner) | ({"steps": arguments.steps} if arguments.steps else {})
    seeds = dict.fromkeys(arguments.seed or [0])
    plans = [runs.plan(env_id, dict(arguments.settings), settings, seed, out, arguments.resume) for seed in seeds]
    from playfield.learn.training import train

    for plan in plans:
        if plan.resumed and (done := plan.resumed.record["steps_done"]) >= plan.settings.steps:
            print(f"{plan.folder}: {done:,} steps are done already; raise --steps to train on")
            continue
        record = train(plan, arguments.threads, arguments.device)
        print(f"{plan.folder}: {record['steps_done']:,} steps in {record['cpu_seconds']:.0f} CPU seconds", flush=True)
