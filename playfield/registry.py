"""Register a game's IDs with Gymnasium, PettingZoo and old gym, and let the tools find them.

Importing this must stay cheap: it imports neither Numba, nor pygame, nor old gym.
"""

import importlib
import sys
from importlib.metadata import entry_points
from importlib.util import find_spec
from typing import Any, Literal

import gymnasium
import pettingzoo

IDS: dict[str, str] = {}  # each of our Gymnasium IDs, and the package that registered it


def register(env_id: str, single: str, vector: str, **params: Any) -> None:
    """Register an ID by the `module:class` names of its two faces. `make` returns the bare environment."""
    gymnasium.register(
        env_id, single, vector_entry_point=vector, order_enforce=False, disable_env_checker=True, kwargs=params
    )
    IDS[env_id] = single.split(":")[0].split(".")[0]
    if "gym.envs.registration" in sys.modules:
        register_with_old_gym(env_id)


def register_pettingzoo(api: Literal["aec", "parallel"], env_id: str, entry_point: str, **params: Any) -> None:
    pettingzoo.register(api, env_id, entry_point, kwargs=params)


def register_with_old_gym(env_id: str) -> None:
    """This also runs while `gym` is half imported, so it touches only the two modules that are whole by then."""
    version = tuple(int(part) for part in sys.modules["gym.version"].VERSION.split(".")[:2])
    # From 0.25 on, gym wraps what it makes in a checker that fails on NumPy 2. Earlier releases reject the flag.
    checker = {"disable_env_checker": True} if version >= (0, 25) else {}
    sys.modules["gym.envs.registration"].register(
        env_id, entry_point="playfield.old_gym:OldGymEnv", order_enforce=False, kwargs={"env_id": env_id}, **checker
    )


def import_games() -> None:
    """Import every installed game, which registers its IDs."""
    for game in entry_points(group="playfield.games"):
        game.load()


def offered(name: str, package: str | None = None) -> list[Any]:
    """What the games, or one game, list under `name` in their `tools` modules."""
    packages = [package] if package else dict.fromkeys(IDS.values())
    modules = [f"{each}.tools" for each in packages if hasattr(importlib.import_module(each), "__path__")]
    return [item for each in modules if find_spec(each) for item in getattr(importlib.import_module(each), name, ())]
