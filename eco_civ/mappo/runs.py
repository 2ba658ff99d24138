"""A run's folder: its checkpoint, log and plots. Training in a folder that has a checkpoint goes on from it."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from eco_civ.mappo import checkpoint
from eco_civ.mappo.settings import joined, split
from eco_civ.mappo.trainer import Run
from playfield.cli import check_writable, write_csv
from playfield.learn import locked

LOG = "log.csv"


def train(
    folder: Path, given: Mapping[str, Any], device: str = "cpu", checkpoint_every: int = 10, progress: bool = True
) -> tuple[Run, float]:
    """Train up to `steps`. Returns the run, and the CPU seconds that all of its training has taken."""
    path = folder / checkpoint.FILE_NAME
    new = None if path.exists() else Run(given, device)  # Bad settings must leave no folder behind.
    with locked(folder):
        run, seconds = load(path, given, device) if new is None or path.exists() else (new, 0.0)
        check_writable(path)
        for draft in folder.glob(".draft-*"):  # left by a process that was killed
            draft.unlink()
        settings = run.settings
        if run.steps and progress:
            own = joined(*split({}))
            changed = [f"{k}={v}" for k, v in joined(settings, run.config).items() if v != own.get(k)]
            print(f"Going on from {run.steps:,} rounds in {folder}, with {', '.join(changed) or 'the defaults'}.")
        total = max(settings.updates * settings.num_envs * settings.rollout, run.steps)
        with tqdm(total=total, initial=run.steps, unit=" rounds", unit_scale=True, disable=not progress) as bar:
            while run.steps < total:
                began = time.process_time()
                run.advance()
                seconds += time.process_time() - began
                latest = run.log[-len(run.agents) :]
                if latest[0]["episodes"]:
                    bar.set_postfix_str("return " + ", ".join(f"{row['return']:,.0f}" for row in latest), refresh=False)
                bar.update(run.steps - bar.n)
                if run.updates % checkpoint_every == 0 or run.steps == total:
                    _save(folder, run, seconds)
        write_table(folder / LOG, run.log)  # An earlier process may have been killed between the two files.
    return run, seconds


def load(path: Path, given: Mapping[str, Any], device: str = "cpu") -> tuple[Run, float]:
    """The run in a checkpoint, and its CPU seconds. Of the `given` settings, only `steps` may differ from its own."""
    saved = checkpoint.read(path)
    with checkpoint.checked(path):
        own = joined(*split(saved["settings"]))
        kinds = {name: given[name] for name in ("game", "actor") if given.get(name, own[name]) != own[name]}
        settings = own | kinds if kinds else joined(*split({**own, **given}))
        for name in own:
            if name != "steps" and settings[name] != own[name]:
                was = f"{name}={own[name]}, not {settings[name]}"
                raise ValueError(f"{path} holds a run with {was}: name another folder for a new run")
        run = Run(settings, device)
        run.load_state_dict(saved)
        return run, float(saved["seconds"])


def write_table(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    cells = ([f"{row[key]:.6g}" if isinstance(row[key], float) else row[key] for key in rows[0]] for row in rows)
    write_csv(path, [rows[0], *cells])


def _save(folder: Path, run: Run, seconds: float) -> None:
    try:
        checkpoint.write(folder / checkpoint.FILE_NAME, {"seconds": seconds} | run.state_dict())
        write_table(folder / LOG, run.log)
    except OSError as error:
        cause = error.strerror or error
        raise OSError(f"cannot write in {folder}: {cause}; the same command goes on from the last save") from None
