"""A run's folder: its checkpoint, log and plots. Training in a folder that has a checkpoint goes on from it."""

import pickle
import time
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from eco_civ.mappo.settings import joined, split
from eco_civ.mappo.trainer import Trainer
from playfield.cli import check_writable, replacing, write_csv

CHECKPOINT, LOG = "checkpoint.pt", "log.csv"
FORMAT, VERSION = "eco_civ.mappo", 1


def train(
    folder: Path, given: Mapping[str, Any], device: str = "cpu", checkpoint_every: int = 10, progress: bool = True
) -> tuple[Trainer, float]:
    """Train up to `steps`. Returns the run, and the CPU seconds that all of its training has taken."""
    path = folder / CHECKPOINT
    trainer, seconds = load(path, given, device) if path.exists() else (Trainer(given, device), 0.0)
    folder.mkdir(parents=True, exist_ok=True)
    check_writable(path)
    settings = trainer.settings
    if trainer.steps and progress:
        own = joined(*split({}))
        changed = [f"{k}={v}" for k, v in joined(settings, trainer.config).items() if v != own[k]]
        print(f"Going on from {trainer.steps:,} rounds in {folder}, with {', '.join(changed) or 'the defaults'}.")
    total = max(settings.updates * settings.num_envs * settings.rollout, trainer.steps)
    with tqdm(total=total, initial=trainer.steps, unit=" rounds", unit_scale=True, disable=not progress) as bar:
        while trainer.steps < total:
            began = time.process_time()
            trainer.advance()
            seconds += time.process_time() - began
            latest = trainer.log[-len(trainer.agents) :]
            if latest[0]["episodes"]:
                bar.set_postfix_str("return " + ", ".join(f"{row['return']:,.0f}" for row in latest), refresh=False)
            bar.update(trainer.steps - bar.n)
            if trainer.updates % checkpoint_every == 0 or trainer.steps == total:
                with replacing(path) as draft:
                    torch.save({"format": FORMAT, "version": VERSION, "seconds": seconds} | trainer.state_dict(), draft)
                write_table(folder / LOG, trainer.log)
    write_table(folder / LOG, trainer.log)  # An earlier process may have been killed between the two files.
    return trainer, seconds


def load(path: Path, given: Mapping[str, Any], device: str = "cpu") -> tuple[Trainer, float]:
    """The run in a checkpoint, and its CPU seconds. Of the `given` settings, only `steps` may differ from its own."""
    saved = _read(path)
    try:
        settings = joined(*split({**saved["settings"], **given}))
        for name in given:
            if name != "steps" and settings[name] != saved["settings"][name]:
                was = f"{name}={saved['settings'][name]}, not {settings[name]}"
                raise ValueError(f"{path} holds a run with {was}: name another folder for a new run")
        trainer = Trainer(settings, device)
        trainer.load_state_dict(saved)
        return trainer, float(saved["seconds"])
    except (KeyError, TypeError, AttributeError, RuntimeError) as error:
        raise ValueError(f"{path} is damaged: {error!r:.200}") from None


def write_table(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    cells = ([f"{row[key]:.6g}" if isinstance(row[key], float) else row[key] for key in rows[0]] for row in rows)
    write_csv(path, [rows[0], *cells])


def _read(path: Path) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(path) as archive:
            whole = archive.testzip() is None  # PyTorch writes checksums but does not check them.
        saved = torch.load(path, map_location="cpu", weights_only=True) if whole else None
    except (zipfile.BadZipFile, pickle.UnpicklingError, RuntimeError, EOFError):
        saved = None
    if not (isinstance(saved, dict) and saved.get("format") == FORMAT):
        raise ValueError(f"{path} is damaged, or is not a checkpoint of {FORMAT}")
    if saved.get("version") != VERSION:
        raise ValueError(f"{path} has version {saved.get('version')} and this release reads {VERSION}: upgrade eco_civ")
    return saved
