"""Run a function that releases the GIL over slices of a batch, on ordinary threads.

Numba's own thread pools do not survive a fork, and a future of `concurrent.futures` costs more than many batches.
"""

import os
import statistics
import threading
import time
import weakref
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

from playfield.params import integer, optional

# Waking a thread takes tens of microseconds, so a shorter share than this is not worth trying.
_LEAST_SHARE_SECONDS = 60e-6
_ALWAYS_SHARED_SECONDS = 1e-3  # Work this long gains from threads, and a trial could only mislead.
_TRIAL_CALLS, _CALLS_BETWEEN_TRIALS = 7, 500


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Tuner:
    """Times a few calls on one thread and a few on several, now and then, and keeps the faster way.

    Whether threads pay depends on the machine, and on what else runs on it.
    """

    def __init__(self, most: int) -> None:
        self.shares = 1
        self._most, self._alone = most, 0.0
        self._times: list[float] = []

    def note(self, seconds: float) -> None:
        if self._alone > _ALWAYS_SHARED_SECONDS:
            return
        times = self._times
        times.append(seconds)
        if len(times) == _TRIAL_CALLS:
            self._alone = statistics.median(times)
            self.shares = max(1, min(self._most, int(self._alone / _LEAST_SHARE_SECONDS)))
        elif len(times) == 2 * _TRIAL_CALLS and statistics.median(times[_TRIAL_CALLS:]) > 0.9 * self._alone:
            self.shares = 1
        elif len(times) == _CALLS_BETWEEN_TRIALS:
            self.shares, self._times = 1, []


class Crew:
    """The threads of one batch. With `num_threads=None` it uses all the cores where that measures faster than one."""

    def __init__(self, num_threads: int | None, size: int) -> None:
        self.num_threads = optional(integer(1, 1024))("num_threads", num_threads)
        self._size = size
        self._most = min(self.num_threads or available_cores(), size)
        self._tuners: dict[Callable[..., None], _Tuner] = {}
        self._process = os.getpid()
        self._jobs: SimpleQueue[Any] = SimpleQueue()
        self._workers: list[threading.Thread] = []
        weakref.finalize(self, _dismiss, self._jobs, self._workers)

    def run(self, task: Callable[..., None], *arguments: Any) -> None:
        """Call `task(first, last, *arguments)` on slices that cover the batch, and wait for them all."""
        tuner = self._tuners.get(task) or self._tuners.setdefault(task, _Tuner(self._most))
        shares, began = self._most if self.num_threads else tuner.shares, time.perf_counter()
        if shares == 1:
            task(0, self._size, *arguments)
        else:
            self._share(shares, task, arguments)
        tuner.note(time.perf_counter() - began)

    def _share(self, shares: int, task: Callable[..., None], arguments: tuple[Any, ...]) -> None:
        self._hire(shares - 1)
        done: SimpleQueue[Exception | None] = SimpleQueue()
        for share in range(1, shares):
            self._jobs.put((task, self._size * share // shares, self._size * (share + 1) // shares, arguments, done))
        try:
            task(0, self._size // shares, *arguments)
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
        if self._process != os.getpid():  # A fork keeps none of the threads.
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
