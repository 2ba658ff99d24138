"""The `playfield` command. Each subcommand is a module with `add_arguments(parser)` and `run(arguments)`."""

import argparse
import importlib
from collections.abc import Sequence

import playfield
from playfield.command import exit_status
from playfield.registry import import_games

COMMANDS = ("demo", "play", "replay", "train", "eval", "tournament", "bench")


def main(argv: Sequence[str] | None = None) -> int:
    import_games()
    parser = argparse.ArgumentParser(prog="playfield", description="Reinforcement-learning games on one engine.")
    parser.add_argument("--version", action="version", version=playfield.__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name in COMMANDS:
        module = importlib.import_module(f"playfield.cli.{name}")
        command = commands.add_parser(name, help=(module.__doc__ or "").splitlines()[0], description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    arguments = parser.parse_args(argv)
    return exit_status(f"playfield {arguments.command}", lambda: arguments.run(arguments))
