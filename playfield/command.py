"""What all of our commands share: argument types, and how a failure reaches the user."""

import argparse
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path

import gymnasium

REFUSED, INTERRUPTED = 2, 130


def exit_status(program: str, run: Callable[[], int | None]) -> int:
    """Run a command. Bad input ends it with one line on standard error, and SIGTERM acts as Ctrl-C does."""
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that recordings are saved
    try:
        status = run() or 0
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (ValueError, OSError, gymnasium.error.Error) as error:
        print(f"{program}: {error}", file=sys.stderr)
        return REFUSED
    except KeyboardInterrupt:
        return INTERRUPTED
    finally:
        signal.signal(signal.SIGTERM, previous)


def at_least(least: int) -> Callable[[str], int]:
    def integer(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be at least {least}")
        return int(text)

    return integer


def user_path(text: str) -> Path:
    """A shell leaves the ~ of `--out=~/runs` alone."""
    return Path(os.path.expanduser(text))
