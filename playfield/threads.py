"""Run a function that releases the GIL over slices of a batch, on ordinary threads.

Numba's own thread pools do not survive a fork, and a future of `concurrent.futures` costs more than many batches.
"""

import os
import threading
import time
import weakref
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

from playfield.params import integer, optional

# Waking a thread takes tens of microseconds, so a shorter share than this is not worth handing over.
_LEAST_SHARE_SECONDS = 80e-6


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Crew:
    """The threads of one batch. With `num_threads=None` it uses as many cores as the work is worth."""

    def __init__(self, num_threads: int | None, size: int) -> None:
        self.num_threads = optional(integer(1, 1024))("num_threads", num_threads)
        self._size = size
        self._most = min(self.num_threads or available_cores(), size)
        self._seconds: dict[Callable[..., None], float] = {}  # how long each task takes on one thread
        self._process = os.getpid()
        self._jobs: SimpleQueue[Any] = SimpleQueue()
        self._workers: list[threading.Thread] = []
        weakref.finalize(self, _dismiss, self._jobs, self._workers)

    def run(self, task: Callable[..., None], *arguments: Any) -> None:
        """Call `task(first, last, *arguments)` on slices that cover the batch, and wait for them all."""
        shares = self._most
        if self.num_threads is None:
            shares = max(1, min(shares, int(self._seconds.get(task, 0.0) / _LEAST_SHARE_SECONDS)))
        self._hire(shares - 1)
        done: SimpleQueue[Exception | None] = SimpleQueue()
        for share in range(1, shares):
            self._jobs.put((task, self._size * share // shares, self._size * (share + 1) // shares, arguments, done))
        try:
            began = time.perf_counter()
            task(0, self._size // shares, *arguments)
            self._seconds[task] = (time.perf_counter() - began) * shares
        finally:
            errors = [done.get() for _ in range(1, shares)]
        for error in errors:
            if error is not None:
                raise error

    def close(self) -> None:
        """End the threads. A later `run` starts new ones."""
        workers = list(self._workers)
        _dismiss(self._jobs, self._workers)
        for worker in workers:
            worker.join()

    def _hire(self, count: int) -> None:
        if count and self._process != os.getpid():  # A fork keeps none of the threads.
            self._process, self._jobs, self._workers = os.getpid(), SimpleQueue(), []
            weakref.finalize(self, _dismiss, self._jobs, self._workers)
        while len(self._workers) < count:
            self._workers.append(threading.Thread(target=_work, args=(self._jobs,), name="playfield", daemon=True))
            self._workers[-1].start()


def _work(jobs: SimpleQueue[Any]) -> None:
    while job := jobs.get():
        task, first, last, arguments, done = job
        error = None
        try:
            task(first, last, *arguments)
        except Exception as raised:
            error = raised
        del job, task, arguments  # An idle thread must not keep the batch or its observations alive.
        done.put(error)


def _dismiss(jobs: SimpleQueue[Any], workers: list[threading.Thread]) -> None:
    while workers:
        if workers.pop().is_alive():
            jobs.put(None)
