"""The `playfield` command. Each subcommand is a module with `add_arguments(parser)` and `run(arguments)`."""

import argparse
import importlib
import os
import signal
import sys
from collections.abc import Sequence

import gymnasium

import playfield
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
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that recordings are saved
    try:
        return arguments.run(arguments) or 0
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (ValueError, OSError, gymnasium.error.Error) as error:
        print(f"playfield {arguments.command}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    finally:
        signal.signal(signal.SIGTERM, previous)
