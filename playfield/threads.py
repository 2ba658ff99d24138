"""Run a task that releases the GIL over a batch, on ordinary threads. `playfield.kernels.shift` shares the work.

Numba's own thread pools do not survive a fork. Waking a sleeping thread can cost as much as a batch's whole step, so
while calls follow closely on each other, the threads wait for the next one awake.
"""

import functools
import os
import statistics
import threading
import time
import timeit
import weakref
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

from playfield.kernels.jit import JIT_IS_OFF, compiled
from playfield.kernels.shift import BUSY, Shift, end, give_up, new_board
from playfield.params import integer, optional

_LEAST_SHARE_SECONDS = 12e-6  # A shorter share than this is not worth trying.
_ALWAYS_SHARED_SECONDS = 500e-6  # Work this long gains from threads, and a trial could only mislead.
_TRIAL_CALLS, _CALLS_BETWEEN_TRIALS = 7, 500
_AWAKE_SECONDS = 300e-6

Task = Callable[..., None]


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
        elif len(times) == 3 * _TRIAL_CALLS and statistics.median(times[-_TRIAL_CALLS:]) > 0.95 * self._alone:
            self.shares = 1
        elif len(times) == _CALLS_BETWEEN_TRIALS:
            self.shares, self._times = 1, []


class Crew:
    """The threads of one batch. With `num_threads=None` it uses all the cores where that measures faster than one."""

    def __init__(self, num_threads: int | None, size: int) -> None:
        self.num_threads = optional(integer(1, 1024))("num_threads", num_threads)
        self.alone = Shift(new_board(1), size)  # for a task that is called directly
        self._most = min(self.num_threads or available_cores(), size)
        self._tuners: dict[Task, _Tuner] = {}
        self._job, self._ended = 0, 0.0
        self._process: int | None = None

    def run(self, task: Task, *arguments: Any) -> None:
        """Call `task(shift, *arguments)` on one thread or several, and return when the whole batch is done."""
        tuner = self._tuners.get(task) or self._tuners.setdefault(task, _Tuner(self._most))
        shares, began = self._most if self.num_threads else tuner.shares, time.perf_counter()
        if shares == 1:
            task(self.alone, *arguments)
        else:
            self._share(shares, task, arguments, soon_again=began - self._ended < _AWAKE_SECONDS)
        self._ended = time.perf_counter()
        tuner.note(self._ended - began)

    def close(self) -> None:
        """End the threads. A later `run` starts new ones."""
        if self._process == os.getpid():
            _dismiss(self._workers)

    def _share(self, shares: int, task: Task, arguments: tuple[Any, ...], soon_again: bool) -> None:
        self._hire(shares - 1)
        self._job = job = self._job + 1
        board, size, patience = self._board[:shares], self.alone.size, _patience()
        errors: list[Exception] = []
        shift = Shift(board, size, job, 0, patience)
        try:
            for member in range(1, shares):
                jobs = self._workers[member - 1][1]
                if jobs.empty():  # Otherwise that thread is not getting the time to run.
                    jobs.put((task, Shift(board, size, job, member, patience * soon_again), arguments, errors))
            task(shift, *arguments)
        except BaseException:
            give_up(shift)
            raise
        finally:
            while board[:, BUSY].tolist().count(1):
                time.sleep(_AWAKE_SECONDS / 10)
        if errors:
            raise errors[0]

    def _hire(self, count: int) -> None:
        if self._process != os.getpid():  # A fork keeps none of the threads.
            self._process, self._board = os.getpid(), new_board(self._most)
            self._workers: list[tuple[threading.Thread, SimpleQueue[Any]]] = []
            weakref.finalize(self, _dismiss, self._workers)
        while len(self._workers) < count:
            jobs: SimpleQueue[Any] = SimpleQueue()
            worker = threading.Thread(target=_work, args=(jobs,), name="playfield", daemon=True)
            worker.start()
            self._workers.append((worker, jobs))


@functools.cache
def _patience() -> int:
    """How many looks take `_AWAKE_SECONDS` on this processor. Plain Python would hold the GIL, so it takes none."""
    if JIT_IS_OFF:
        return 0
    shift = Shift(new_board(2), 2, 0, 1, 2000)
    wait = compiled(end, shift)
    return int(shift.patience * _AWAKE_SECONDS / min(timeit.repeat(lambda: wait(shift), number=1)))


def _work(jobs: SimpleQueue[Any]) -> None:
    while job := jobs.get():
        task, shift, arguments, errors = job
        try:
            task(shift, *arguments)
        except Exception as error:
            errors.append(error)
            shift.board[shift.member, BUSY] = 0
        del job, task, arguments, errors  # An idle thread must not keep the batch or its observations alive.


def _dismiss(workers: list[tuple[threading.Thread, SimpleQueue[Any]]]) -> None:
    while workers:
        worker, jobs = workers.pop()
        jobs.put(None)
        if worker is not threading.current_thread():
            worker.join()
