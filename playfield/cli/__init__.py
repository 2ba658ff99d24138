"""The `playfield` command. Each subcommand is a module with `add_arguments(parser)` and `run(arguments)`.

The other public names are for a game's own commands.
"""

import argparse
import importlib
from collections.abc import Sequence

from playfield._engine.registry import import_games
from playfield._util.command import INTERRUPTED, at_least, exit_status, user_path
from playfield._util.cores import available_cores
from playfield._util.files import check_writable, replacing, unused, write_csv, write_text
from playfield._util.version import __version__
from playfield.cli.reports import print_table

__all__ = [
    "INTERRUPTED",
    "at_least",
    "available_cores",
    "check_writable",
    "exit_status",
    "main",
    "print_table",
    "replacing",
    "unused",
    "user_path",
    "write_csv",
    "write_text",
]

COMMANDS = ("demo", "play", "replay", "train", "eval", "tournament", "suite", "collect", "export-bot", "serve", "bench")


def main(argv: Sequence[str] | None = None) -> int:
    """Run the `playfield` command with these arguments, and return its exit status."""
    return exit_status("playfield", lambda: _run(argv))


def _run(argv: Sequence[str] | None) -> int:
    import_games()
    parser = argparse.ArgumentParser(prog="playfield", description="Reinforcement-learning games on one engine.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name in COMMANDS:
        module = importlib.import_module(f"playfield.cli.{name.replace('-', '_')}")
        command = commands.add_parser(name, help=(module.__doc__ or "").splitlines()[0], description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    arguments = parser.parse_args(argv)
    return exit_status(f"playfield {arguments.command}", lambda: arguments.run(arguments))
