"""Calls in loky's pool of processes. Left to itself, it would kill them unsaved, or leave them running as orphans."""

import itertools
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from multiprocessing.connection import Connection, wait
from typing import TypeVar

import loky

from playfield._util.command import ENDINGS, GLANCE_SECONDS

R = TypeVar("R")
_stopped = threading.Event()  # in a worker


def side_by_side(function: Callable[..., R], calls: Iterable[Sequence[object]], jobs: int) -> Iterator[tuple[int, R]]:
    """Yield each call's index and result as it ends, with `jobs` calls at a time. One job needs no other process.

    If a call fails or this process is interrupted, the others get a KeyboardInterrupt, and time to save their work.
    """
    calls = list(calls)
    if (jobs := min(jobs, len(calls))) <= 1:
        yield from enumerate(itertools.starmap(function, calls))
        return
    stop, working = multiprocessing.Pipe(duplex=False)
    end, alive = multiprocessing.Pipe(duplex=False)
    with stop, end, alive, loky.ProcessPoolExecutor(jobs, initializer=_follow, initargs=(stop, end)) as pool, working:
        futures = {pool.submit(_work, function, arguments): index for index, arguments in enumerate(calls)}
        try:
            while futures:
                ended = loky.wait(futures, GLANCE_SECONDS, loky.FIRST_COMPLETED).done
                yield from ((futures.pop(future), future.result()) for future in ended)
        except loky.BrokenProcessPool:
            raise ChildProcessError("a worker was killed: if memory ran out, lower --jobs") from None


def _follow(stop: Connection, end: Connection) -> None:
    """Ctrl-C and a closed terminal reach every process, so only the parent heeds them. It then closes these pipes."""

    def watch() -> None:
        wait([stop])
        _stopped.set()
        if sys.platform == "win32":  # There, `os.kill` would end the process at once.
            signal.raise_signal(signal.SIGTERM)
        else:
            os.kill(os.getpid(), signal.SIGTERM)
        wait([end])
        os._exit(1)

    for ending in (signal.SIGINT, *ENDINGS):
        signal.signal(ending, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _work(function: Callable[..., R], arguments: Sequence[object]) -> R:
    signal.signal(signal.SIGTERM, _interrupt_once)
    try:
        if _stopped.is_set():
            raise KeyboardInterrupt
        return function(*arguments)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)


def _interrupt_once(number: int, frame: object) -> None:
    signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt
