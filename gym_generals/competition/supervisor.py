"""A program that runs one outside bot, and ends all its processes: supervisor.py COMMAND LIFELINE MOST_BYTES

The bot gets this program's standard input and output. It is ended once it has exited itself, when it uses more than
MOST_BYTES of memory, or when the pipe LIFELINE closes, as it does however the game's process ends.
"""

import contextlib
import ctypes
import os
import select
import signal
import subprocess
import sys
import threading
from typing import IO

import psutil  # type: ignore[import-untyped]

TOO_LARGE = 125  # the exit status for a bot that passed the memory limit
_LOG_BYTES = 2**20  # of the bot's standard error are passed on
_SET_CHILD_SUBREAPER = 36


def main(command: str, lifeline: int, most_bytes: int) -> int:
    if sys.platform == "linux":  # A process that leaves its parent and its session is then still found below this one.
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    bot = subprocess.Popen(command, shell=True, stderr=subprocess.PIPE, start_new_session=True)
    os.close(0)
    os.close(1)
    log = threading.Thread(target=_pass_on, args=(bot.stderr,), daemon=True)
    log.start()
    too_large = False
    while bot.poll() is None and not too_large and not select.select([lifeline], [], [], 0)[0]:
        with contextlib.suppress(subprocess.TimeoutExpired):
            bot.wait(0.1)
        too_large = _memory() > most_bytes
    status = TOO_LARGE if too_large else bot.returncode or 0
    _end_all(bot.pid)
    log.join(0.5)
    return status


def _pass_on(log: IO[bytes]) -> None:
    left = _LOG_BYTES
    while chunk := os.read(log.fileno(), 2**16):
        with contextlib.suppress(OSError):
            os.write(2, chunk[: max(left, 0)])
        left -= len(chunk)


def _memory() -> int:
    total = 0
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            total += process.memory_info().rss
    return total


def _end_all(group: int) -> None:
    """In rounds, since a process may start another while it is being ended."""
    with contextlib.suppress(OSError):
        os.killpg(group, signal.SIGKILL)
    for _ in range(20):
        left = psutil.Process().children(recursive=True)
        if not left:
            return
        for process in left:
            with contextlib.suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(left, 0.1)


if __name__ == "__main__":
    os._exit(main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3])) % 256)  # The log's thread may be stuck in a write.
