"""A run of Playfield's learner, given by MAPPO's flags. Training in a folder that holds one goes on with it."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from eco_civ import offers
from eco_civ.mappo import earlier, log
from eco_civ.mappo.plots import RUN_PLOTS
from eco_civ.mappo.settings import GAMES, flags_of, joined, split
from playfield import learn
from playfield.learn import checkpoints

_RESUME_FILE = "resume.npz"


def train(folder: Path, given: Mapping[str, Any], **machine: Any) -> tuple[checkpoints.Checkpoint, list[log.Row]]:
    """Train up to `steps`, which alone may differ from the folder's run. Returns the checkpoint and the log."""
    path = next((folder / name for name in (_RESUME_FILE, earlier.FILE_NAME) if (folder / name).exists()), None)
    if path is None:
        settings, config = split(given)
        require_absent(folder, [log.FILE_NAME, *RUN_PLOTS])
        params, chosen = config.changed(), settings.for_learner()
    else:
        saved = checkpoints.load(path)
        settings, _ = split(_going_on(folder, flags_of(saved), given))
        params, chosen = {}, {"steps": settings.for_learner()["steps"]}
        if path.name == earlier.FILE_NAME:
            with learn.locked(folder):
                saved.save(folder / _RESUME_FILE)
    kind = GAMES[settings.game]
    run = learn.train(kind.env_id, folder, params, chosen, settings.seed, **machine)
    rows = log.from_curve(folder / "curve.csv", run.sides, offers.columns(kind.game))
    log.write_table(folder / log.FILE_NAME, rows)
    return run, rows


def require_absent(folder: Path, names: Iterable[str]) -> None:
    """For a folder that holds no run yet, whose files are therefore the user's."""
    for name in names:
        if os.path.lexists(folder / name):
            raise ValueError(f"training would replace {folder / name}: move it, or choose another --out")


def _going_on(folder: Path, own: Mapping[str, Any], given: Mapping[str, Any]) -> Mapping[str, Any]:
    kinds = {name: given[name] for name in ("game", "actor") if given.get(name, own[name]) != own[name]}
    flags = {**own, **kinds} if kinds else joined(*split({**own, **given}))
    for name in own:
        if name != "steps" and flags[name] != own[name]:
            was = f"{name}={own[name]}, not {flags[name]}"
            raise ValueError(f"{folder} holds a run with {was}: name another folder for a new run")
    return flags
