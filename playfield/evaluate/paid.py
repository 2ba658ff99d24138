"""Episodes in which a language model plays. They are slow and may cost money, so none is played twice."""

import base64
import hashlib
import json
import os
import sys
import threading
from collections import Counter
from collections.abc import Callable
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Self

from playfield._engine.game import Outcome
from playfield._util.command import GLANCE_SECONDS
from playfield._util.files import check_writable, write_text
from playfield._util.version import __version__
from playfield.evaluate.jobs import Conduct, Job, Result, play
from playfield.players.chat import USAGE

VERSION = 1  # of the files


class Ledger:
    """Plays `jobs` episodes at once, and keeps each in `folder` until its `with` block has succeeded."""

    def __init__(self, folder: Path | None = None, jobs: int = 8) -> None:
        self._folder, self._jobs = folder, jobs
        self._files: list[Path] = []
        self.usage: dict[str, dict[str, int]] = {}  # by model, over all episodes

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *details: object) -> None:
        kept = [path for path in self._files if path.exists()]
        if failure and kept:
            print(f"{len(kept)} episodes are kept in {self._folder}: run the same command to go on", file=sys.stderr)
            return
        for path in kept:
            path.unlink(missing_ok=True)
        if self._files and not any(self._files[0].parent.iterdir()):
            self._files[0].parent.rmdir()

    def play(self, jobs: list[Job], finish: Callable[[Result], Result]) -> list[Result]:
        """Each job is one episode. After a failure, those under way are finished and no other begins."""
        stopped, failures = threading.Event(), list[Exception]()

        def attempt(job: Job, path: Path | None) -> Result | None:
            try:
                return None if stopped.is_set() else finish(_episode(job, path))
            except Exception as error:
                failures.append(error)
                stopped.set()
                return None

        paths = [self._file_of(job) for job in jobs]
        with ThreadPool(min(self._jobs, len(jobs))) as pool:  # Its threads do not hold up Ctrl-C.
            try:
                results = pool.starmap_async(attempt, zip(jobs, paths, strict=True), chunksize=1)
                while not results.ready():
                    results.wait(GLANCE_SECONDS)
            finally:
                stopped.set()
        if failures:
            raise failures[0]
        played = [result for result in results.get() if result]
        for result in played:
            for name, counts in result.usage.items():
                totals = self.usage.get(name, {})
                self.usage[name] = {kind: totals.get(kind, 0) + counts.get(kind, 0) for kind in USAGE}
        return played

    def _file_of(self, job: Job) -> Path | None:
        """Its name follows from all that the episode depends on."""
        if self._folder is None:
            return None
        names, server = [player.name for player in job.players], os.environ.get("OPENAI_BASE_URL")
        identity = json.dumps(
            [VERSION, __version__, job.env_id, job.params, names, server], sort_keys=True, default=str
        )
        path = self._folder / f"{job.seeds[0]}-{hashlib.sha256(identity.encode()).hexdigest()[:16]}.json"
        self._folder.mkdir(exist_ok=True)
        check_writable(path)
        self._files.append(path)
        return path


def _episode(job: Job, path: Path | None) -> Result:
    if path and path.exists():
        return _read(path)
    (result,) = play(job)
    if path:
        replay = base64.b64encode(result.replay or b"").decode()
        write_text(
            path, json.dumps({"version": VERSION, "result": result._asdict() | {"replay": replay}}, default=float)
        )
    return result


def _read(path: Path) -> Result:
    try:
        stored = json.loads(path.read_bytes())["result"]
        conduct = tuple(each and Conduct(Counter(each[0]), each[1]) for each in stored["conduct"])
        outcome, replay = Outcome(*stored["outcome"]), base64.b64decode(stored["replay"])
        return Result(**stored)._replace(outcome=outcome, conduct=conduct, replay=replay)
    except (ValueError, TypeError, LookupError):
        raise ValueError(f"{path} is damaged: delete it, and that episode is played again") from None
