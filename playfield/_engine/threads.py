"""Run a task that releases the GIL over a batch, on ordinary threads. `playfield._engine.sharing` divides the work.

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

from playfield._engine.compiler import JIT_IS_OFF, compiled_loop
from playfield._engine.sharing import BUSY, ThreadShare, end, give_up, new_flags
from playfield._util.cores import available_cores
from playfield._util.params import integer, optional

_LEAST_SHARE_SECONDS = 12e-6  # A shorter share than this is not worth trying.
_ALWAYS_SHARED_SECONDS = 500e-6  # Work this long gains from threads, and a trial could only mislead.
_TRIAL_CALLS, _CALLS_BETWEEN_TRIALS = 7, 500
_AWAKE_SECONDS = 300e-6

Task = Callable[..., None]
_share = functools.partial(tuple.__new__, ThreadShare)  # quicker than its own constructor


class _ThreadCountTuner:
    """Times a few calls on one thread and a few on several, now and then, and keeps the faster way.

    Whether threads pay depends on the machine, and on what else runs on it.
    """

    def __init__(self, most: int) -> None:
        self.threads = 1
        self._most, self._alone = most, 0.0
        self._times: list[float] = []

    def note(self, seconds: float) -> None:
        if self._alone > _ALWAYS_SHARED_SECONDS:
            return
        times = self._times
        times.append(seconds)
        if len(times) == _TRIAL_CALLS:
            self._alone = statistics.median(times)
            self.threads = max(1, min(self._most, int(self._alone / _LEAST_SHARE_SECONDS)))
        elif len(times) == 3 * _TRIAL_CALLS and statistics.median(times[-_TRIAL_CALLS:]) > 0.95 * self._alone:
            self.threads = 1
        elif len(times) == _CALLS_BETWEEN_TRIALS:
            self.threads, self._times = 1, []


class ThreadPool:
    """The threads of one batch. With `num_threads=None` it uses all the cores where that measures faster than one."""

    def __init__(self, num_threads: int | None, size: int) -> None:
        self.num_threads = optional(integer(1, 1024))("num_threads", num_threads)
        self.alone = ThreadShare(new_flags(1), size)  # for a task that is called directly
        self._most = min(self.num_threads or size, available_cores(), size)  # More would only wait for a core.
        self._tuners: dict[Task, _ThreadCountTuner] = {}
        self._job, self._ended = 0, 0.0
        self._process: int | None = None

    def run(self, task: Task, *arguments: Any) -> None:
        """Call `task(share, *arguments)` on one thread or several, and return when the whole batch is done."""
        tuner = self._tuners.get(task) or self._tuners.setdefault(task, _ThreadCountTuner(self._most))
        threads, began = self._most if self.num_threads else tuner.threads, time.perf_counter()
        if threads == 1:
            task(self.alone, *arguments)
        else:
            self._run_shared(threads, task, arguments, soon_again=began - self._ended < _AWAKE_SECONDS)
        self._ended = time.perf_counter()
        tuner.note(self._ended - began)

    def close(self) -> None:
        """End the threads. A later `run` starts new ones."""
        if self._process == os.getpid():
            _stop_workers(self._workers)

    def _run_shared(self, threads: int, task: Task, arguments: tuple[Any, ...], soon_again: bool) -> None:
        self._start_workers(threads - 1)
        self._job = job = self._job + 1
        flags, size, spins = self._flags[threads], self.alone.size, _spins()
        errors: list[Exception] = []
        share = _share((flags, size, job, 0, spins))
        try:
            for member in range(1, threads):
                jobs = self._workers[member - 1][1]
                if jobs.empty():  # Otherwise that thread is not getting the time to run.
                    jobs.put((task, _share((flags, size, job, member, spins * soon_again)), arguments, errors))
            task(share, *arguments)
        except BaseException:
            give_up(share)
            raise
        finally:
            while 1 in self._busy:
                time.sleep(_AWAKE_SECONDS / 10)
        if errors:
            raise errors[0]

    def _start_workers(self, count: int) -> None:
        if self._process != os.getpid():  # A fork keeps none of the threads.
            self._process, flags = os.getpid(), new_flags(self._most)
            self._flags = [flags[:threads] for threads in range(self._most + 1)]
            self._busy = flags[:, BUSY].data
            self._workers: list[tuple[threading.Thread, SimpleQueue[Any]]] = []
            weakref.finalize(self, _stop_workers, self._workers)
        while len(self._workers) < count:
            jobs: SimpleQueue[Any] = SimpleQueue()
            worker = threading.Thread(target=_work, args=(jobs,), name="playfield", daemon=True)
            worker.start()
            self._workers.append((worker, jobs))


@functools.cache
def _spins() -> int:
    """How many looks take `_AWAKE_SECONDS` on this processor. Plain Python would hold the GIL, so it takes none."""
    if JIT_IS_OFF:
        return 0
    share = ThreadShare(new_flags(2), 2, 0, 1, 2000)
    wait = compiled_loop(end, share)
    return int(share.spins * _AWAKE_SECONDS / min(timeit.repeat(lambda: wait(share), number=1)))


def _work(jobs: SimpleQueue[Any]) -> None:
    while job := jobs.get():
        task, share, arguments, errors = job
        try:
            task(share, *arguments)
        except Exception as error:
            errors.append(error)
            share.flags[share.member, BUSY] = 0
        del job, task, arguments, errors  # An idle thread must not keep the batch or its observations alive.


def _stop_workers(workers: list[tuple[threading.Thread, SimpleQueue[Any]]]) -> None:
    while workers:
        worker, jobs = workers.pop()
        jobs.put(None)
        if worker is not threading.current_thread():
            worker.join()
