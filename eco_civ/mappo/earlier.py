"""Read `checkpoint.pt`, in which releases 0.1.0 and 0.2.0 kept a whole run. Opening it runs no code."""

import pickle
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch

from eco_civ.mappo import log
from eco_civ.mappo.settings import ENV_IDS, GAMES, completed, config_of, learner_settings
from playfield.learn import checkpoints
from playfield.plugin import Array

FILE_NAME, FORMAT = "checkpoint.pt", "eco_civ.mappo"


def read(path: Path) -> checkpoints.Checkpoint:
    """The run, as `resume.npz` would hold it."""
    try:
        with zipfile.ZipFile(path) as archive:
            whole = archive.testzip() is None  # PyTorch writes checksums but does not check them.
        saved = torch.load(path, map_location="cpu", weights_only=True) if whole else None
    except (zipfile.BadZipFile, pickle.UnpicklingError, RuntimeError, EOFError):
        saved = None
    if not (isinstance(saved, dict) and saved.get("format") == FORMAT and saved.get("version") in (1, 2)):
        raise ValueError(f"{path} is damaged, or is not a checkpoint of {FORMAT}")
    try:
        return _converted(saved)
    except (LookupError, TypeError, AttributeError, RuntimeError) as error:
        raise ValueError(f"{path} is damaged: {error!r:.200}") from None


def _converted(saved: Mapping[str, Any]) -> checkpoints.Checkpoint:
    flags = completed(saved["settings"])
    config = config_of(flags)
    params = config.stored_params(config.changed())
    columns, curve = log.as_curve(saved["log"])
    record = {
        "env_id": ENV_IDS[flags["game"]],
        "game": GAMES[flags["game"]].name,
        "sides": list(config.agents),
        "params": params,
        "all_params": vars(config) | params,
        "settings": learner_settings(flags) | {"stagger": False},
        "seed": flags["seed"],
        "steps_done": saved["log"][-1]["step"],
        "cpu_seconds": float(saved["seconds"]),
        "curve_columns": columns,
    }
    learnt = saved["arrays"] if saved["version"] == 2 else _from_version_1(saved)
    arrays = {name: tensor.numpy() for name, tensor in learnt.items()}
    return checkpoints.Checkpoint(record, arrays | _in_play(saved) | {"curve": curve})


def _in_play(saved: Mapping[str, Any]) -> dict[str, Array]:
    games, earned = saved["games"].numpy(), saved["earned"].numpy()
    arrays = {
        "play/games": games.ravel(),
        "play/sizes": np.full(len(games), games.shape[1]),
        "play/generator": saved["generator"].numpy(),
        "play/sums": earned,
        "play/returns": earned.sum(2),
    }
    return arrays | {f"play/memory/player_{seat}": own.numpy() for seat, own in enumerate(saved["memory"].unbind(1))}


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
