"""What all of our commands share: argument types, and how a failure reaches the user."""

import argparse
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path

import gymnasium

from playfield._util.extras import UnsupportedVersion
from playfield._util.params import UnknownParameter
from playfield._util.streams import tolerant_streams

REFUSED = 2
INTERRUPTED = 130  # the exit status after Ctrl-C
ENDINGS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]  # Each system has two.
GLANCE_SECONDS = 0.2  # On Windows, Ctrl-C does not end a wait for a lock, so we wait this long at a time.


def exit_status(program: str, run: Callable[[], int | None]) -> int:
    """Run a command. Bad input ends it with one line on standard error.

    SIGTERM and a closed terminal act as Ctrl-C does, so that runs and recordings are saved. If the output's
    reader leaves, as `head` does, the work goes on.
    """
    taken = [each for each in ENDINGS if signal.getsignal(each) == signal.SIG_DFL]  # `nohup` keeps its say.
    for each in taken:
        signal.signal(each, signal.default_int_handler)
    try:
        with tolerant_streams():
            return run() or 0
    except (ValueError, OSError, UnsupportedVersion, gymnasium.error.Error) as error:
        # `gymnasium.make` raises a TypeError again, with every parameter added to its message.
        cause = error.__context__ if isinstance(error.__context__, UnknownParameter) else error
        with tolerant_streams():
            print(f"{program}: {cause}", file=sys.stderr)
        return REFUSED
    except KeyboardInterrupt:
        return INTERRUPTED
    finally:
        for each in taken:
            signal.signal(each, signal.SIG_DFL)


def at_least(least: int) -> Callable[[str], int]:
    """An argparse type for a whole number of at least `least`."""

    def integer(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be at least {least}")
        return int(text)

    return integer


def user_path(text: str) -> Path:
    """An argparse type for a path. It expands the ~ of `--out=~/runs`, which a shell leaves alone."""
    return Path(os.path.expanduser(text))
