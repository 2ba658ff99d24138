"""Register a game's IDs with Gymnasium, PettingZoo and old gym, and let the tools find them.

Importing this must stay cheap: it imports neither Numba, nor pygame, nor old gym.
"""

import functools
import importlib
import logging
import sys
from fnmatch import fnmatchcase
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from types import ModuleType
from typing import Any, Literal

import gymnasium
import pettingzoo

IDS: dict[str, str] = {}  # each of our Gymnasium IDs, and the package that registered it
_SUITE = "playfield-suite"  # a keyword of our own distributions, whose games come first

_log = logging.getLogger("playfield")


def register(env_id: str, single: str, vector: str, **params: Any) -> None:
    """Register an ID by the `module:class` names of its two faces. `make` returns the bare environment."""
    gymnasium.register(
        env_id, single, vector_entry_point=vector, order_enforce=False, disable_env_checker=True, kwargs=params
    )
    IDS[env_id] = _home_of(single.partition(":")[0])
    if "gym.envs.registration" in sys.modules:
        register_with_old_gym(env_id)


def register_pettingzoo(api: Literal["aec", "parallel"], env_id: str, entry_point: str, **params: Any) -> None:
    """Register an ID with PettingZoo, by the `module:name` of what makes the environment."""
    pettingzoo.register(api, env_id, entry_point, kwargs=params)


def register_with_old_gym(env_id: str) -> None:
    """This also runs while `gym` is half imported, so it touches only the two modules that are whole by then."""
    version = tuple(int(part) for part in sys.modules["gym.version"].VERSION.split(".")[:2])
    # From 0.25 on, gym wraps what it makes in a checker that fails on NumPy 2. Earlier releases reject the flag.
    checker = {"disable_env_checker": True} if version >= (0, 25) else {}
    sys.modules["gym.envs.registration"].register(
        env_id,
        entry_point="playfield.envs.old_gym:OldGymEnv",
        order_enforce=False,
        kwargs={"env_id": env_id},
        **checker,
    )


def import_games() -> None:
    """Import every installed game, which registers its IDs. One that fails is named in a warning, and skipped."""
    for game in sorted(entry_points(group="playfield.games"), key=lambda game: (not _is_ours(game), game.name)):
        _load(game)


def offered(name: str, package: str | None = None) -> list[Any]:
    """What the games, or one game, list under `name` in their `tools` modules."""
    packages = [package] if package else list(IDS.values())
    return [item for tools in dict.fromkeys(map(_tools_of, packages)) for item in getattr(tools, name, ())]


def offer_for(kind: str, env_id: str) -> Any:
    """The first offer in the game's list `kind` whose pattern `env_ids` matches this ID, or None."""
    offers = offered(kind, IDS[env_id]) if env_id in IDS else []
    return next((offer for offer in offers if fnmatchcase(env_id, offer.env_ids)), None)


def is_installed_game(module: str) -> bool:
    """Whether the module belongs to a package that has registered an ID with us."""
    return any(module.partition(".")[0] == package.partition(".")[0] for package in IDS.values())


def _home_of(module: str) -> str:
    """Of the imported packages that are or hold `module`, the innermost with `tools`; else the innermost."""
    parts = module.split(".")
    outwards = (".".join(parts[:end]) for end in range(len(parts), 0, -1))
    packages = [name for name in outwards if hasattr(sys.modules.get(name), "__path__")]
    return next(filter(_has_tools, packages), packages[0] if packages else parts[0])


def _has_tools(package: str) -> bool:
    return hasattr(sys.modules.get(package), "__path__") and find_spec(f"{package}.tools") is not None


def _is_ours(game: EntryPoint) -> bool:
    return game.dist is not None and _SUITE in "".join(game.dist.metadata.get_all("Keywords", []))


@functools.cache
def _load(game: EntryPoint) -> None:
    before = set(IDS)
    try:
        game.load()
    except (Exception, SystemExit) as error:
        for env_id in IDS.keys() - before:
            del IDS[env_id]
            gymnasium.registry.pop(env_id, None)
        _skip(game.value, error)


@functools.cache
def _tools_of(package: str) -> ModuleType | None:
    try:
        importlib.import_module(package)
        return importlib.import_module(f"{package}.tools") if _has_tools(package) else None
    except (Exception, SystemExit) as error:
        _skip(f"{package}.tools", error)
        return None


def _skip(module: str, error: BaseException) -> None:
    cause = " ".join(f"{type(error).__name__}: {error}".split())
    _log.warning("warning: Playfield skips %s, which cannot be imported (%.300s)", module, cause)
