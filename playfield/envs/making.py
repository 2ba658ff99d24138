"""`gymnasium.make` and `make_vec` for Playfield's IDs, with the result's own type, and no import to remember."""

import importlib
from typing import Any, cast

import gymnasium

from playfield._engine.registry import IDS, import_games
from playfield._util.params import unknown
from playfield.envs.single import GameEnv
from playfield.envs.vector import GameVectorEnv


def make(env_id: str, **params: Any) -> GameEnv:
    """Make one game, with these parameters. `env_id` is an installed game's ID, or `package:ID`."""
    env = gymnasium.make(registered(env_id), **params)
    if not isinstance(env, GameEnv):
        env.close()
        raise ValueError(f"these parameters ask for the wrapper {type(env).__name__}: give them to gymnasium.make")
    return env


def make_vec(env_id: str, num_envs: int = 1, **params: Any) -> GameVectorEnv:
    """Make a batch of `num_envs` games, which one compiled call steps together."""
    return cast(GameVectorEnv, gymnasium.make_vec(registered(env_id), num_envs, "vector_entry_point", **params))


def registered(env_id: str) -> str:
    package, _, name = env_id.rpartition(":")
    if package:
        importlib.import_module(package)
    elif name not in IDS:
        import_games()
    if name not in IDS:
        raise unknown("Playfield ID", name, IDS)
    return name
