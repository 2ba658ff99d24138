"""`playfield export-bot`: a built-in player or a checkpoint as a submission to the competition."""

import io
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from gym_generals.bots import CHAMPION, COMPETITION_CHAMPION_FILE, PLAYERS
from gym_generals.bots.encoder import ENCODERS
from gym_generals.competition import bundle, standalone
from playfield.learn import TrainedPolicy, checkpoints
from playfield.plugin import IDS, unknown

_RUN = """#!/bin/bash
cd "$(dirname "$0")"
OMP_NUM_THREADS=1 exec "${PYTHON:-python3}" -B bot.py
"""
_BOT = '''"""A bot for the generals-bots competition, exported from Playfield (MIT License). It needs NumPy alone."""

import numpy as np

from {module} import {kind}, serve

serve({kind}({arguments}))
'''


def export(player: str | checkpoints.Checkpoint, path: Path) -> None:
    files: dict[str, str | bytes] = {"run.sh": _RUN}
    if isinstance(player, str) and player.lower() not in PLAYERS:
        raise unknown("scripted player", player, PLAYERS)
    if isinstance(player, str) and player.lower() != CHAMPION:
        kind, arguments = "scripted", repr(player.lower())
    else:
        checkpoint = checkpoints.load(COMPETITION_CHAMPION_FILE) if isinstance(player, str) else player
        files["weights.npz"], settings = _weights(checkpoint), checkpoint.settings
        options = f"{settings.model!r}, greedy={settings.greedy}, idle_bias={settings.idle_bias}"
        kind, arguments = "trained", f'np.load("weights.npz"), {options}'
    files["bot.py"] = _BOT.format(module=standalone.__name__, kind=kind, arguments=arguments)
    files |= bundle.sources(standalone.__name__, [kind, "serve"])
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if name == "run.sh" else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)


def _weights(checkpoint: checkpoints.Checkpoint) -> bytes:
    settings, env_id = checkpoint.settings, checkpoint.record["env_id"]
    if IDS.get(env_id) != "gym_generals":
        raise ValueError(f"the checkpoint was trained on {env_id:.80}, and the protocol is for generals")
    if settings.model not in ENCODERS or settings.network or settings.interval > 1:
        models = " and ".join(map(repr, ENCODERS))
        raise ValueError(f"only the models {models}, with their own network and interval=1, run with NumPy alone")
    encoder = ENCODERS[settings.model](None, 0)
    TrainedPolicy(checkpoint, None, encoder=encoder)  # It refuses weights that do not fit.
    stored = io.BytesIO()
    arrays: dict[str, Any] = checkpoints.under("body.", checkpoint.weights(encoder.side))
    np.savez(stored, **arrays)
    return stored.getvalue()
