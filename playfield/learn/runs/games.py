"""The game that a run's parameters make, and how it differs from a recorded one."""

import json
from collections.abc import Mapping
from os.path import abspath
from typing import Any

import gymnasium
import numpy as np

from playfield._engine.game import Game
from playfield._engine.registry import IDS
from playfield._util.map_params import MAP_NUMBERS
from playfield.players import checkpoints

_OF_OPPONENTS = ("opponents", "opponent", "npc")


def game_of(env_id: str, params: Mapping[str, Any]) -> Game:
    """The `Game` of one of Playfield's IDs."""
    with gymnasium.make(env_id, **{k: v for k, v in params.items() if k != "num_threads"}) as env:
        return env.get_wrapper_attr("game")


def unseen_maps(env_id: str, params: Mapping[str, Any]) -> dict[str, Any] | None:
    """The parameters that draw from the maps after the pool of `params`; None if there is no pool, or no map after."""
    config = game_of(env_id, params).config if env_id in IDS else None
    pool = getattr(config, "map_numbers", None)
    if config is None or not pool or pool.stop >= (len(config.maps) if config.maps else MAP_NUMBERS):
        return None
    return {"first_map": pool.stop, "num_maps": 0}


def differences(record: Mapping[str, Any], env_id: str, params: Mapping[str, Any]) -> list[str]:
    """The parameters in which a game differs from the recorded one, with defaults filled in and rule files read."""
    if env_id not in IDS:
        return [name for name in {**record["params"], **params} if record["params"].get(name) != params.get(name)]
    game = game_of(env_id, params)
    now, then = as_json(game.params()), record.get("all_params", {})
    added = now.keys() - then.keys() - game.config.changed().keys()  # since the record was made, and at their defaults
    ignored = {"flat", "info", "nested_info", "opponents", *added}
    names = [name for name, value in now.items() if name not in ignored and _differs(value, then.get(name))]
    # Earlier releases stored the opponents in other forms, so the names that the user gave are compared first.
    named = [name for name in _OF_OPPONENTS if record["params"].get(name) != params.get(name)]
    if named and now.get("opponents") != np.ravel(then.get("opponents", [])).tolist():
        names += named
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


def as_json(params: Mapping[str, Any]) -> dict[str, Any]:
    try:
        return json.loads(json.dumps(params))
    except TypeError as error:
        raise ValueError(f"the parameters cannot be recorded: {error}") from None
