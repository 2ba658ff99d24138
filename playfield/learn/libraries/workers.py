"""Calls in processes of their own, which end when this one does."""

import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from multiprocessing.connection import wait
from typing import Any, TypeVar

R = TypeVar("R")


def side_by_side(function: Callable[..., R], calls: Iterable[Sequence[Any]], jobs: int) -> Iterator[tuple[int, R]]:
    """Yield each call's index and result as it ends, with `jobs` calls at a time. One job needs no other process.

    If a call fails or this process is interrupted, the others get a KeyboardInterrupt, and time to save their work.
    """
    waiting = list(enumerate(calls))
    if min(jobs, len(waiting)) <= 1:
        yield from ((index, function(*arguments)) for index, arguments in waiting)
        return
    context = multiprocessing.get_context("spawn")
    running: dict[Any, tuple[int, Any]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < jobs:
                (index, arguments), (reader, writer) = waiting.pop(0), context.Pipe(duplex=False)
                process = context.Process(target=_work, args=(function, arguments, writer))
                process.start()
                running[reader] = index, process
                writer.close()
            ready: Any = wait(list(running))[0]
            index, process = running.pop(ready)
            yield index, _result(ready, process)
    finally:
        for reader, (_, process) in running.items():
            process.terminate()
            reader.close()
        for _, process in running.values():
            process.join()


def _result(reader: Any, process: Any) -> Any:
    try:
        with reader:
            result, error = reader.recv()
    except EOFError:
        process.join()
        raise ChildProcessError(f"a worker ended with the status {process.exitcode} before its work was done") from None
    process.join()
    if error:
        raise error
    return result


def _work(function: Callable[..., Any], arguments: Sequence[Any], writer: Any) -> None:
    """Ctrl-C and a closed terminal reach every process, so only the parent heeds them, and passes them on once."""
    for ending in signal.Signals:
        if ending.name in ("SIGINT", "SIGHUP"):
            signal.signal(ending, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _interrupt_once)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        writer.send((function(*arguments), None))
    except (KeyboardInterrupt, BrokenPipeError):
        pass
    except Exception as error:
        error.add_note(traceback.format_exc())
        writer.send((None, error))


def _interrupt_once(number: int, frame: Any) -> None:
    signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def _end_with_parent() -> None:
    parent: Any = multiprocessing.parent_process()
    parent.join()
    os._exit(1)
