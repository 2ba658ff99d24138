"""A program that runs one outside bot, and ends all its processes: supervisor.py COMMAND LIFELINE MOST_BYTES

The bot gets this program's standard input and output. It is ended once it has exited itself, when it uses more than
MOST_BYTES of memory, or when the socket LIFELINE closes, as it does however the game's process ends. This program then
answers on that socket with the fields of an `Ending`, as JSON.
"""

import contextlib
import ctypes
import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import IO, NamedTuple

import psutil  # type: ignore[import-untyped]

TAIL_BYTES = 1000  # of a log's end go into an error message
_LOG_BYTES = 2**20  # of the bot's standard error are passed on
_LEAST_PAUSE, _PAUSE_FACTOR = 0.1, 200  # between looks at the memory: in seconds, and in the CPU time of one look
_SET_CHILD_SUBREAPER = 36


class Ending(NamedTuple):
    reason: str  # "" if the bot was still running
    log: str  # the end of its standard error


def main(command: str, lifeline: socket.socket, most_bytes: int) -> None:
    if sys.platform == "linux":  # A process that leaves its parent and its session is then still found below this one.
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    bot = subprocess.Popen(command, shell=True, stderr=subprocess.PIPE, start_new_session=True)
    os.close(0)
    os.close(1)
    tail, over = bytearray(), threading.Event()
    log = threading.Thread(target=_pass_on, args=(bot.stderr, tail), daemon=True)
    log.start()
    for wait in (bot.wait, lambda: lifeline.recv(1)):
        threading.Thread(target=_set_after, args=(wait, over), daemon=True).start()
    reason = "it passed the memory limit" if _outgrows(most_bytes, over) else _exit_in_words(bot.returncode)
    _end_all(bot.pid)
    log.join(0.5)
    with contextlib.suppress(OSError):
        lifeline.sendall(json.dumps(Ending(reason, tail.decode(errors="replace").strip())).encode())


def _set_after(wait: Callable[[], object], over: threading.Event) -> None:
    with contextlib.suppress(OSError):
        wait()
    over.set()


def _outgrows(most_bytes: int, over: threading.Event) -> bool:
    """Watch until it is over. A look goes through all the machine's processes, so with many bots looks become rare."""
    pause = _LEAST_PAUSE
    while not over.wait(pause):
        begun = time.thread_time()
        if _memory() > most_bytes:
            return True
        pause = max(_LEAST_PAUSE, _PAUSE_FACTOR * (time.thread_time() - begun))
    return False


def _exit_in_words(status: int | None) -> str:
    if status is None:
        return ""
    return f"it exited with status {status}" if status >= 0 else f"it exited on signal {-status}"


def _pass_on(log: IO[bytes], tail: bytearray) -> None:
    left = _LOG_BYTES
    while chunk := os.read(log.fileno(), 2**16):
        tail[:] = (tail + chunk)[-TAIL_BYTES:]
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
    main(sys.argv[1], socket.socket(fileno=int(sys.argv[2])), int(sys.argv[3]))
    os._exit(0)  # The log's thread may be stuck in a write.
