"""What a training run will do, settled and checked before any work starts."""

import dataclasses
import json
from collections.abc import Mapping
from os.path import abspath
from pathlib import Path
from typing import Any

import gymnasium

from playfield._engine.registry import IDS
from playfield._util.params import integer
from playfield.learn import checkpoints
from playfield.learn.settings import Settings, training_for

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
    for name in params.keys() & {"num_envs", "autoreset_mode"}:
        raise ValueError(f"the learner chooses {name}: for the number of games, give --learner n_envs=N")
    if not any((folder / name).exists() for name in (RESUME_FILE, checkpoints.FILE_NAME)):
        if not resume:
            chosen = Settings.build({**offer.settings, **settings})
            return Plan(env_id, _as_json({"flat": True, **offer.params, **params}), chosen, seed, folder, None)
        # A seed whose turn had not come is trained as the others were.
        saved, path = None, min(out.glob(f"seed*/{RESUME_FILE}"), default=None)
        if path is None:
            raise ValueError(f"{out} holds no seed's folder to resume: give the --out of the first command")
        record = checkpoints.load(path).record
    elif resume:
        saved = checkpoints.load(folder / RESUME_FILE)
        record = saved.record
    else:
        raise ValueError(f"{folder} holds a run already: add --resume to go on with it, or choose another --out")
    if record["env_id"] != env_id:
        raise ValueError(f"cannot resume {folder} on another game: it ran {record['env_id']}")
    if other := differences(record, env_id, record["params"] | params):
        raise ValueError(f"cannot resume {folder} on another game: it differs in {', '.join(other)}; see its run.json")
    chosen = Settings.build({**record["settings"], **settings})
    for name in ("width", "depth"):
        if getattr(chosen, name) != record["settings"][name]:
            raise ValueError(f"cannot resume {folder} with another {name}: its network has {record['settings'][name]}")
    return Plan(env_id, record["params"], chosen, seed, folder, saved)


def differences(record: Mapping[str, Any], env_id: str, params: Mapping[str, Any]) -> list[str]:
    """The parameters in which a game differs from the recorded one, with defaults filled in and rule files read."""
    with gymnasium.make(env_id, **{k: v for k, v in params.items() if k != "num_threads"}) as env:
        game = env.get_wrapper_attr("game")
    now, then = _as_json(game.params()), record.get("all_params", {})
    added = now.keys() - then.keys() - game.config.changed().keys()  # since the record was made, and at their defaults
    names = [name for name, value in now.items() if name not in {"flat", *added} and value != then.get(name)]
    for name, was in record["params"].items():  # A game's own parameters do not say which checkpoint it plays against.
        if (
            isinstance(was, str)
            and checkpoints.is_checkpoint(was[:200])
            and abspath(was) != abspath(str(params.get(name)))
        ):
            names.append(name)
    return list(dict.fromkeys(names))


def _as_json(params: Mapping[str, Any]) -> dict[str, Any]:
    try:
        return json.loads(json.dumps(params))
    except TypeError as error:
        raise ValueError(f"the parameters cannot be recorded: {error}") from None
