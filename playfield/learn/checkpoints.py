"""The checkpoint format: a NumPy `.npz` file of arrays and one JSON record. Opening it runs no code."""

import dataclasses
import json
import os
import zipfile
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from playfield._engine.layout import Array
from playfield._util.extras import require
from playfield._util.files import replacing
from playfield.learn.settings import Settings

FORMAT, VERSION = "playfield-checkpoint", 1
FILE_NAME = "checkpoint.npz"
MAX_BYTES = 2**30
_REQUIRED = {"env_id": str, "game": str, "params": dict, "settings": dict, "seed": int, "steps_done": int}


@dataclasses.dataclass(frozen=True, eq=False)
class Checkpoint:
    record: dict[str, Any]
    arrays: dict[str, Array]

    @property
    def settings(self) -> Settings:
        return Settings.build(self.record["settings"])

    def save(self, path: Path) -> None:
        record = json.dumps({"format": FORMAT, "version": VERSION, **self.record})
        entries: dict[str, Any] = {"record": np.frombuffer(record.encode(), np.uint8), **self.arrays}
        with replacing(path) as draft:
            np.savez(draft, **entries)


def load(name: str | os.PathLike[str]) -> Checkpoint:
    """Read a checkpoint, or the one in a run's folder."""
    require("train", "torch")
    path = Path(name).expanduser()
    if path.is_dir():
        runs = runs_in(str(path))
        path = Path(runs[0] if len(runs) == 1 else path, FILE_NAME)
        if len(runs) > 1:
            raise ValueError(f"{name} holds {len(runs)} runs: name one, such as {runs[0]}")
    if not path.is_file():
        raise ValueError(f"there is no checkpoint at {path}")
    with path.open("rb") as file:
        try:
            arrays = _arrays(file)
            record = json.loads(arrays.pop("record").tobytes())
            kind, version = record.pop("format"), record.pop("version")
        except Exception as error:  # zipfile, zlib, NumPy and json each have their own errors for a damaged file.
            raise ValueError(f"{path} is not a checkpoint of playfield train, or is damaged: {error}") from None
    if kind == FORMAT and version != VERSION:
        raise ValueError(f"{path} has format {version!r:.20} and this release reads {VERSION}: upgrade Playfield")
    if kind != FORMAT or not all(isinstance(record.get(name), form) for name, form in _REQUIRED.items()):
        raise ValueError(f"{path} is damaged: its record is not that of a checkpoint")
    if not all(array.dtype in (np.float32, np.float64) and np.isfinite(array).all() for array in arrays.values()):
        raise ValueError(f"{path} is damaged: its weights are not all finite numbers")
    Settings.build(record["settings"])
    return Checkpoint(record, arrays)


def is_checkpoint(name: str) -> bool:
    """Whether a player's name is meant as the path of a checkpoint, or of a run's folder."""
    inside = (path for pattern in ("checkpoint.npz", "seed*/checkpoint.npz") for path in Path(name).glob(pattern))
    return name.endswith(".npz") or "/" in name or any(inside)


def runs_in(name: str) -> list[str]:
    """The seeds' folders, if `name` is a folder of runs; otherwise just `name`."""
    found = [str(path.parent) for path in Path(name).expanduser().glob(f"seed*/{FILE_NAME}")]
    return sorted(found, key=lambda run: (len(run), run)) or [name]


def _arrays(file: BinaryIO) -> dict[str, Array]:
    with zipfile.ZipFile(file) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_BYTES // 2**30} GiB")
        return {
            name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name), allow_pickle=False)
            for name in archive.namelist()
        }
