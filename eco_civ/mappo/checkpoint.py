"""The file `checkpoint.pt`: tensors and plain values, which hold a whole run. Opening it runs no code."""

import contextlib
import io
import pickle
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import torch

from eco_civ.game import Commons, EcoCiv
from eco_civ.mappo.settings import GAMES, split
from playfield.cli import replacing
from playfield.learn import checkpoints

FILE_NAME, FORMAT, VERSION = "checkpoint.pt", "eco_civ.mappo", 2


def write(path: Path, run: Mapping[str, Any]) -> None:
    data = io.BytesIO()  # Writing to a file, PyTorch would hide a full disk in a RuntimeError.
    torch.save({"format": FORMAT, "version": VERSION, **run}, data)
    with replacing(path) as draft:
        draft.write_bytes(data.getbuffer())


def read(path: Path) -> dict[str, Any]:
    """The run in the file, in the form of the present version."""
    try:
        with zipfile.ZipFile(path) as archive:
            whole = archive.testzip() is None  # PyTorch writes checksums but does not check them.
        saved = torch.load(path, map_location="cpu", weights_only=True) if whole else None
    except (zipfile.BadZipFile, pickle.UnpicklingError, RuntimeError, EOFError):
        saved = None
    if not (isinstance(saved, dict) and saved.get("format") == FORMAT):
        raise ValueError(f"{path} is damaged, or is not a checkpoint of {FORMAT}")
    if saved.get("version") not in (1, VERSION):
        raise ValueError(f"{path} has version {saved.get('version')} and this release reads {VERSION}: upgrade eco_civ")
    with checked(path):
        return saved | {"arrays": _from_version_1(saved)} if saved["version"] == 1 else saved


@contextlib.contextmanager
def checked(path: Path) -> Iterator[None]:
    """For a block that takes the file's contents apart."""
    try:
        yield
    except (LookupError, TypeError, AttributeError, RuntimeError) as error:
        raise ValueError(f"{path} is damaged: {error!r:.200}") from None


def as_player(path: Path) -> checkpoints.Checkpoint:
    """The networks, as the checkpoint that `--agent` and `opponents` take."""
    saved = read(path)
    with checked(path):
        settings, config = split(saved["settings"])
        record = {
            "env_id": GAMES[settings.game][0],
            "game": (Commons if settings.game == "commons" else EcoCiv).name,
            "params": config.changed(),
            "settings": settings.for_learner(),
            "seed": settings.seed,
            "steps_done": saved["log"][-1]["step"],
            "sides": list(config.agents),
        }
        return checkpoints.Checkpoint(record, {k: v.numpy() for k, v in saved["arrays"].items() if "/body." in k})


def _from_version_1(saved: Mapping[str, Any]) -> dict[str, torch.Tensor]:
    """It had one Adam, over the actors "0.SEAT." and a critic "1." with an output for each seat. Each gets a copy."""
    weights, arrays = dict(saved["networks"]), {}
    moments = weights.pop("1.moments")
    for seat in range(saved["settings"]["num_agents"]):
        side, parts = f"player_{seat}/", {f"0.{seat}.": "body.actor.", "1.": "body.critic."}
        own = [(i, name, old) for i, name in enumerate(weights) for old in parts if name.startswith(old)]
        for place, (index, name, old) in enumerate(own):
            rows = slice(seat, seat + 1) if name.startswith("1.head.") else slice(None)
            arrays[side + parts[old] + name.removeprefix(old)] = weights[name][rows]
            for key, value in saved["optimizer"]["state"].get(index, {}).items():
                arrays[f"{side}adam.{place}.{key}"] = value[rows] if value.ndim else value
        arrays |= {f"{side}moments": moments, f"{side}reward_scale": torch.tensor([0.0, 1, 1])}
    return arrays
