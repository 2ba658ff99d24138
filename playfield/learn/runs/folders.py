"""A run's folder. `resume.npz` holds the whole run and is written first; the other files follow from it."""

import contextlib
import json
import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from playfield._util.extras import require
from playfield._util.files import write_csv, write_text
from playfield.learn.runs import curves
from playfield.players import checkpoints
from playfield.players.checkpoints import Checkpoint
from playfield.players.opinions import Units

RESUME_FILE, BEST_FILE, _LOCK = "resume.npz", "best.npz", ".lock"
_ALWAYS_WRITTEN = ("run.json", "curve.csv", "curve.png")
_DRAFT = f".draft-{'[0-9a-f]' * 8}.*"


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make the folder, and refuse it to every other process until the block or this process ends."""
    require("train", "filelock")
    import filelock

    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = filelock.FileLock(folder / _LOCK).acquire(blocking=False)
    except filelock.Timeout:
        raise ValueError(f"another command is training in {folder}: wait for it, or choose another --out") from None
    with held:
        yield


def require_unused(folder: Path) -> None:
    if (folder / _LOCK).exists():
        with locked(folder):
            pass


def require_free(folder: Path, resumed: Checkpoint | None, keeps: bool) -> None:
    """Refuse a folder in which the run might replace a file that it did not write. `keeps`: it has `--keep`."""
    record = resumed.record if resumed else {}
    names = [] if resumed else list(_ALWAYS_WRITTEN)
    if keeps and "best" not in record:
        names.append(BEST_FILE)
    for path in folder.glob("step*.npz") if keeps else ():
        if (found := re.fullmatch(r"step(\d+)", path.stem)) and int(found[1]) > record.get("steps_done", 0):
            names.append(path.name)
    for name in names:
        if (folder / name).exists():
            raise ValueError(f"training would replace {folder / name}: move it, or choose another --out")


class RunFolder:
    """Holds the folder while it is open. `resumed` is what its `resume.npz` held when the run was planned."""

    def __init__(self, folder: Path, resumed: Checkpoint | None) -> None:
        self._folder, self._resumed, self._stack = folder, resumed, contextlib.ExitStack()
        self._events: curves.EventWriter | None = None
        self._kept: list[int] = resumed.record.get("kept", []) if resumed else []

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            stack.enter_context(locked(self._folder))
            path = self._folder / RESUME_FILE
            if (checkpoints.load(path).record if path.exists() else None) != (self._resumed and self._resumed.record):
                raise ValueError(f"another command has trained in {self._folder} since this one began")
            for draft in self._folder.glob(_DRAFT):  # left by a process that was killed
                draft.unlink()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *error: object) -> None:
        self._stack.close()

    def note(self, row: curves.Row) -> None:
        with self._writing():
            if self._events is None:
                path = self._folder / f"events.out.tfevents.{time.time_ns()}"
                first_step = self._resumed.record["steps_done"] if self._resumed else 0
                self._events = curves.EventWriter(self._stack.enter_context(path.open("wb", buffering=0)), first_step)
            self._events.add(row)

    def save(self, whole: Checkpoint) -> None:
        """The record lists the steps whose weights are `kept`. Only a file that it has listed is ever deleted."""
        folder, record = self._folder, whole.record
        rows = curves.as_rows(record, whole.arrays["curve"])
        columns = record.get("curve_columns", curves.FIRST_COLUMNS)
        with self._writing():
            whole.save(folder / RESUME_FILE)
            player = playable(whole)
            player.save(folder / checkpoints.FILE_NAME)
            if record.get("best", {}).get("steps") == record["steps_done"]:
                player.save(folder / BEST_FILE)
            kept = record.get("kept", [])
            if record["steps_done"] in kept:
                player.save(folder / f"step{record['steps_done']}.npz")
            for steps in set(self._kept) - set(kept):
                (folder / f"step{steps}.npz").unlink(missing_ok=True)
            self._kept = kept
            about = json.dumps({"version": checkpoints.VERSION, **player.record}, indent=2)
            try:
                write_text(folder / "run.json", about + "\n")
                curves.draw(rows, f"{record['env_id']}, seed {record['seed']}", folder / "curve.png")
                write_csv(folder / "curve.csv", [columns, *([row.get(name, "") for name in columns] for row in rows)])
            except PermissionError as error:  # On Windows, a spreadsheet holds the file that it shows.
                print(f"warning: {error}. The run is saved; the next save or --resume writes it", file=sys.stderr)

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = error.strerror or error
            raise OSError(f"cannot write in {self._folder}: {cause}; --resume goes on from the last save") from None


def playable(whole: Checkpoint) -> Checkpoint:
    """The weights alone, and what their estimates mean."""
    prefixes = [checkpoints.prefix_of(side, whole.sides) for side in whole.sides]
    kept = tuple(prefix + start for prefix in prefixes for start in ("body.", "log_std"))
    record: dict[str, Any] = {name: value for name, value in whole.record.items() if name != "curve_columns"}
    record["critic_units"] = {side: list(Units.of(whole, side)) for side in whole.sides}
    return Checkpoint(
        record, {name: array for name, array in whole.arrays.items() if name.startswith(kept)}, whole.network
    )
