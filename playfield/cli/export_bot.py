"""Pack a scripted player or a checkpoint as a bot that runs with NumPy alone.

The zip is a submission to its game's bot competition. It plays here as --agent exec:bot.zip.
"""

import argparse
from typing import Any

from gymnasium.envs.registration import load_env_creator

from playfield._engine.registry import offered
from playfield._util.command import user_path
from playfield._util.files import replacing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", help="one of the game's scripted players, or a checkpoint")
    parser.add_argument("out", type=user_path, metavar="FILE.zip")


def run(arguments: argparse.Namespace) -> None:
    from playfield.players import checkpoints

    exports = [contest.export for contest in offered("CONTESTS") if contest.export]
    if not exports:
        raise ValueError("no installed game has a protocol for bots")
    if arguments.out.suffix.lower() != ".zip":
        raise ValueError(f"cannot write {arguments.out}: the name must end in .zip")
    export: Any = load_env_creator(exports[0])
    name = arguments.agent.strip()
    with replacing(arguments.out) as draft:
        export(checkpoints.load(name) if checkpoints.is_checkpoint(name) else name, draft)
    print(f"saved {arguments.out}")
