"""Train and score one run. This is the program of the process that `launch` starts for it."""

import contextlib
import faulthandler
import importlib
import inspect
import itertools
import os
import platform
import random
import signal
import statistics
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from playfield._engine.candidates import CANDIDATES
from playfield.evaluate.jobs import Table
from playfield.learn.runs.seeds import EVALUATION
from playfield.players.called import Called
from playfield.players.importing import imported
from playfield.players.names import player_for
from playfield.players.player import Agent, Player
from playfield.players.settings import training_for
from playfield.suite import results
from playfield.suite.counting import Overspent
from playfield.suite.results import Run
from playfield.suite.task import Task

LOCK = "lock"  # The parent holds this file, beside the run's, for as long as it lives.
CURVE_POINTS = 10
_CURVE_SHARE = 10  # A point of the curve has this many times fewer episodes than the score.


class _PlayerError(Exception):
    """Its arguments are the run's status and its error."""


class _Paced(Called):
    """The user's code, which chooses on every `interval`-th step and waits between."""

    def __init__(self, player: Called, interval: int) -> None:
        super().__init__(player.code)
        self._interval = interval

    def agent(self, env: Any, seed: int, seat: int = 0) -> Agent:
        act, steps = super().agent(env, seed, seat), itertools.count()
        return lambda *seen: env.unwrapped.empty_action() if next(steps) % self._interval else act(*seen)


class Attempt:
    """Fills in `run`."""

    def __init__(self, run: Run) -> None:
        self._run, self._task = run, Task(run.task, run.seed)
        self._scoring_seconds = 0.0

    def make(self) -> None:
        run, began = self._run, time.process_time()
        try:
            trainer = imported(run.trainer, "trainer")
            began = time.process_time()
            player = trainer(self._task, run.seed)
            player = self._followed(player) if inspect.isgenerator(player) else player
            run.returns = self._returns(player, run.task.episodes)
            earlier = [point for point in run.curve if point[0] < self._task.steps_used]
            run.curve = [*earlier, (self._task.steps_used, statistics.fmean(run.returns))]
            run.status, run.error = results.DONE, ""
        except _PlayerError as error:
            run.status, run.error = error.args
        except Overspent as error:
            run.status, run.error = "overspent", str(error)
        except BaseException:  # `sys.exit` too
            run.status, run.error = "raised", traceback.format_exc()
        run.steps_used = self._task.steps_used
        run.cpu_seconds = round(time.process_time() - began - self._scoring_seconds, 2)
        run.versions = _versions()

    def _followed(self, players: Any) -> Any:
        """The last player. The first of each tenth of the budget is a point of the curve."""
        task, player, due = self._task, None, 0
        while True:
            try:
                player = next(players)
            except StopIteration as end:
                return player if end.value is None else end.value
            if due <= (part := task.steps_used * CURVE_POINTS // task.steps) < CURVE_POINTS:
                returns = self._returns(player, max(self._run.task.episodes // _CURVE_SHARE, 1))
                self._run.curve.append((task.steps_used, statistics.fmean(returns)))
                due = part + 1

    def _returns(self, given: Any, episodes: int) -> list[float]:
        """The player gets the form and the interval of the last environment that the trainer has made."""
        try:
            player = player_for(given)
        except ValueError as error:
            raise _PlayerError("no player", f"the trainer must return or yield a player: {error}") from None
        definition, forms, began = self._run.task, self._task.meter.forms, time.process_time()
        self._run.form = self._form_of(player)
        if isinstance(player, Called):
            player = _Paced(player, self._task.meter.interval)
        params = {**definition.params, **definition.held_out, **(forms[-1] if forms else {"flat": True})}
        try:
            with _own_randomness(), Table(definition.env_id, params) as table:
                return [table.play((player,), seed, False).total for seed in EVALUATION[:episodes]]
        except Exception:
            raise _PlayerError("player raised", traceback.format_exc()) from None
        finally:
            self._scoring_seconds += time.process_time() - began

    def _form_of(self, player: Player) -> str:
        """A script or `search` looks at the game itself, and our networks may read it through an encoder."""
        asked = [form["flat"] for form in self._task.meter.forms]
        if player.checkpoint:
            encoded = training_for(self._task.env_id, player.checkpoint.settings.model).encoder
            asked += [CANDIDATES] if encoded else []
        elif isinstance(player, Called):
            asked.append(getattr(player.code, "flat", None))
        else:
            return "simulator"
        return CANDIDATES if CANDIDATES in (str(each).strip().lower() for each in asked) else "raw"


@contextlib.contextmanager
def _own_randomness() -> Iterator[None]:
    """Each scored episode seeds the global generators, and training must go on as if it had not."""
    python, numpy, torch = random.getstate(), np.random.get_state(), sys.modules.get("torch")
    with torch.random.fork_rng() if torch else contextlib.nullcontext():
        yield
    random.setstate(python)
    np.random.set_state(numpy)


def _versions() -> dict[str, str]:
    """Those of all the libraries that the run has imported."""
    libraries = sorted(name for name in sys.modules.keys() - sys.stdlib_module_names if name.isidentifier())
    found = {name: getattr(sys.modules[name], "__dict__", {}).get("__version__") for name in libraries}
    return {"python": platform.python_version()} | {name: str(each) for name, each in found.items() if each}


def _end_with_parent(lock: Path) -> None:
    import filelock

    with contextlib.suppress(OSError):  # The folder may be gone already.
        filelock.FileLock(lock).acquire(poll_interval=0.5)
    os._exit(1)


def main(path: Path, package: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then ends this process.
    faulthandler.enable()
    threading.Thread(target=_end_with_parent, args=(path.with_name(LOCK),), daemon=True).start()
    importlib.import_module(package)
    run = results.load(path)
    Attempt(run).make()
    run.save(path.parent)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
