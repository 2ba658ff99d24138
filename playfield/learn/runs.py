"""What a training run will do, settled and checked before any work starts."""

import dataclasses
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from playfield.learn import checkpoints
from playfield.learn.settings import Settings, training_for
from playfield.params import integer
from playfield.registry import IDS

RESUME_FILE = "resume.npz"


@dataclasses.dataclass(frozen=True)
class Plan:
    env_id: str
    params: dict[str, Any]
    settings: Settings
    seed: int
    folder: Path
    resumed: checkpoints.Checkpoint | None


def plan(
    env_id: str, params: Mapping[str, Any], settings: Mapping[str, Any], seed: int, out: Path, resume: bool = False
) -> Plan:
    """`params` and `settings` go over the game's own, or over those of the run that is resumed."""
    if env_id not in IDS:
        raise ValueError(f"{env_id} is not one of Playfield's games")
    seed = integer(0, 2**32 - 1)("seed", seed)
    folder, offer = out / f"seed{seed}", training_for(env_id)
    params = _as_json(params)
    if not params.get("flat", True):
        raise ValueError("flat cannot be turned off: the learner needs flat spaces")
    if not any((folder / name).exists() for name in (RESUME_FILE, checkpoints.FILE_NAME)):
        chosen = Settings.build({**offer.settings, **settings})
        return Plan(env_id, _as_json({"flat": True, **offer.params, **params}), chosen, seed, folder, None)
    if not resume:
        raise ValueError(f"{folder} holds a run already: add --resume to go on with it, or choose another --out")
    saved = checkpoints.load(folder / RESUME_FILE)
    record = saved.record
    if (record["env_id"], record["params"]) != (env_id, record["params"] | params):
        raise ValueError(f"cannot resume {folder} on another game: it ran {record['env_id']} with {record['params']}")
    return Plan(env_id, record["params"], Settings.build({**record["settings"], **settings}), seed, folder, saved)


def _as_json(params: Mapping[str, Any]) -> dict[str, Any]:
    try:
        return json.loads(json.dumps(params))
    except TypeError as error:
        raise ValueError(f"the parameters cannot be recorded: {error}") from None
