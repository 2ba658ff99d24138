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
from playfield.learn.runs.folders import RESUME_FILE, require_unused
from playfield.players import checkpoints
from playfield.players.checkpoints import Checkpoint
from playfield.players.settings import OF_THE_NETWORK, Settings, training_for


@dataclasses.dataclass(frozen=True)
class Plan:
    env_id: str
    params: dict[str, Any]
    settings: Settings
    seed: int
    folder: Path
    resumed: Checkpoint | None = None
    init: str | None = None  # the checkpoint whose weights it begins from
    clone: str | None = None  # the games that it begins by imitating

    @property
    def is_done(self) -> bool:
        record = self.resumed.record if self.resumed else None
        return record is not None and self.settings.share_spent(record["steps_done"], record["cpu_seconds"]) == 1


def plan(
    env_id: str,
    params: Mapping[str, Any],
    settings: Mapping[str, Any],
    seed: int,
    out: Path,
    resume: bool = False,
    init: str | None = None,
    clone: str | None = None,
) -> Plan:
    """`params` and `settings` go over the game's own, or over those of the run that is resumed."""
    seed = integer(0, 2**32 - 1)("seed", seed)
    folder, params = out / f"seed{seed}", _as_json(params)
    if params.get("flat", True) != 1:
        raise ValueError("flat cannot be changed: the learner needs the spaces of flat=True")
    for name in params.keys() & {"num_envs", "autoreset_mode"}:
        raise ValueError(f"the learner chooses {name}: for the number of games, give --learner n_envs=N")
    settings = {"cpu_seconds": None, **settings} if "steps" in settings else settings
    require_unused(folder)
    if not any((folder / name).exists() for name in (RESUME_FILE, checkpoints.FILE_NAME)):
        if not resume:
            return _new_plan(env_id, params, settings, seed, folder, init, clone)
        # A seed whose turn had not come is trained as the others were.
        saved, path = None, min(out.glob(f"seed*/{RESUME_FILE}"), default=None)
        if path is None:
            raise ValueError(f"{out} holds no seed's folder to resume: give the first command's --out, or no --resume")
        record = checkpoints.load(path).record
        init, clone = init or record.get("init"), clone or record.get("clone")
    elif resume:
        saved = checkpoints.load(folder / RESUME_FILE)
        record = saved.record
    else:
        raise ValueError(f"{folder} holds a run already: add --resume to go on with it, or choose another --out")
    if record["env_id"] != env_id:
        raise ValueError(f"cannot resume {folder} on another game: it ran {record['env_id']}")
    if other := differences(record, env_id, record["params"] | params):
        raise ValueError(f"cannot resume {folder} on another game: it differs in {', '.join(other)}; see its run.json")
    before, chosen = Settings.build(record["settings"]), Settings.build({**record["settings"], **settings})
    _require_same_network(f"cannot resume {folder}", before, chosen)
    for name in ("network", "opponents", "eval_opponents"):  # A file that is opened must not choose what is imported.
        stored = getattr(before, name) or ()
        if name not in settings and any(":" in each for each in ([stored] if isinstance(stored, str) else stored)):
            raise ValueError(
                f"{folder} ran code of yours, which is imported only if you name it again: {name}={stored}"
            )
    return Plan(env_id, record["params"], chosen, seed, folder, saved, init, clone)


def _new_plan(
    env_id: str,
    params: dict[str, Any],
    settings: Mapping[str, Any],
    seed: int,
    folder: Path,
    init: str | None,
    clone: str | None,
) -> Plan:
    inherited: dict[str, Any] = {}
    if init:
        first = checkpoints.load(init)
        dataclasses.replace(first, network=settings.get("network") or first.network).require_network()
        inherited = {name: getattr(first.settings, name) for name in OF_THE_NETWORK}
    # The user's own network reads the documented flat observation, unless it asks for another model's inputs.
    model = (inherited | dict(settings)).get("model") or ("dense" if settings.get("network") else None)
    offer = training_for(env_id, model)
    chosen = Settings.build({**offer.settings, **inherited, **settings, "model": offer.name})
    if init:
        _require_same_network(f"cannot begin from {init}", first.settings, chosen)
    flat = {"flat": True} if env_id in IDS else {}
    return Plan(env_id, _as_json({**flat, **offer.params, **params}), chosen, seed, folder, None, init, clone)


def _require_same_network(refusal: str, before: Settings, chosen: Settings) -> None:
    for name in OF_THE_NETWORK:
        if getattr(chosen, name) != getattr(before, name):
            raise ValueError(f"{refusal} with another {name}: its network has {getattr(before, name)}")


def game_of(env_id: str, params: Mapping[str, Any]) -> Any:
    """The `Game` of one of Playfield's IDs."""
    with gymnasium.make(env_id, **{k: v for k, v in params.items() if k != "num_threads"}) as env:
        return env.get_wrapper_attr("game")


def differences(record: Mapping[str, Any], env_id: str, params: Mapping[str, Any]) -> list[str]:
    """The parameters in which a game differs from the recorded one, with defaults filled in and rule files read."""
    if env_id not in IDS:
        return [name for name in {**record["params"], **params} if record["params"].get(name) != params.get(name)]
    game = game_of(env_id, params)
    now, then = _as_json(game.params()), record.get("all_params", {})
    added = now.keys() - then.keys() - game.config.changed().keys()  # since the record was made, and at their defaults
    names = [name for name, value in now.items() if name not in {"flat", *added} and _differs(value, then.get(name))]
    for name, was in record["params"].items():  # A game's own parameters do not say which checkpoint it plays against.
        if (
            isinstance(was, str)
            and checkpoints.is_checkpoint(was[:200])
            and abspath(was) != abspath(str(params.get(name)))
        ):
            names.append(name)
    return list(dict.fromkeys(names))


def _differs(now: Any, then: Any) -> bool:
    """A nested parameter may have gained entries since, which are None where they are not used."""
    if isinstance(now, dict) and isinstance(then, dict):
        return any(now.get(key) != then.get(key) for key in {*now, *then})
    return bool(now != then)


def _as_json(params: Mapping[str, Any]) -> dict[str, Any]:
    try:
        return json.loads(json.dumps(params))
    except TypeError as error:
        raise ValueError(f"the parameters cannot be recorded: {error}") from None
