"""A run of Playfield's learner, given by MAPPO's flags. Training in a folder that holds one goes on with it."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from eco_civ import offers
from eco_civ.mappo import earlier, log
from eco_civ.mappo.plots import curve, draw
from eco_civ.mappo.settings import ENV_IDS, GAMES, Flags, checked, completed, config_of, flags_of, learner_settings
from playfield import learn
from playfield.learn import checkpoints

_RESUME_FILE = "resume.npz"
# Each has a panel for every column of the log that begins so.
_PLOTS = {"return.png": "return", "reward_terms.png": "term_", "action_mix.png": "share_"}


def train(folder: Path, given: Flags, **machine: Any) -> tuple[checkpoints.Checkpoint, list[log.Row]]:
    """Train up to `steps`, which alone may differ from the folder's run. Returns the checkpoint and the log."""
    path = next((folder / name for name in (_RESUME_FILE, earlier.FILE_NAME) if (folder / name).exists()), None)
    if path is None:
        flags = completed(given)
        require_absent(folder, [log.FILE_NAME, *_PLOTS])
        params, settings = config_of(flags).changed(), learner_settings(flags)
    else:
        saved = checkpoints.load(path)
        flags = completed(_going_on(folder, saved, given))
        params, settings = {}, {"steps": learner_settings(flags)["steps"]}
        if path.name == earlier.FILE_NAME:
            with learn.locked(folder):
                saved.save(folder / _RESUME_FILE)
    run = learn.train(ENV_IDS[flags["game"]], folder, params, settings, flags["seed"], **machine)
    rows = log.from_curve(folder / "curve.csv", run.sides, offers.columns(GAMES[flags["game"]]))
    log.write_table(folder / log.FILE_NAME, rows)
    return run, rows


def plot(folder: Path, players: Sequence[str], rows: Sequence[log.Row]) -> None:
    for name, prefix in _PLOTS.items():
        columns = [column for column in rows[0] if column.startswith(prefix)]
        panels = {key: {player: curve(rows, "step", key, player=player) for player in players} for key in columns}
        draw(folder / name, panels, "Rounds of training", "Mean in an update")


def require_absent(folder: Path, names: Iterable[str]) -> None:
    """For a folder that holds no run yet, whose files are therefore the user's."""
    for name in names:
        if os.path.lexists(folder / name):
            raise ValueError(f"training would replace {folder / name}: move it, or choose another --out")


def _going_on(folder: Path, saved: checkpoints.Checkpoint, given: Flags) -> Flags:
    own = flags_of(saved)
    flags = own | checked(given)
    if learner_settings(flags)["batch_size"] == saved.settings.batch_size:  # Several counts give the same size.
        flags["minibatches"] = own["minibatches"]
    for name, was in own.items():
        if name != "steps" and not np.array_equal(was, flags[name]):
            raise ValueError(f"{folder} holds a run with {name}={was}, not {flags[name]}: choose another --out")
    return flags
