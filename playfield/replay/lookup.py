"""From the ID in a replay to a game's classes. They come from the registries: a replay cannot name code to import."""

from fnmatch import fnmatchcase
from typing import Any

import gymnasium
import pettingzoo
from gymnasium.envs.registration import load_env_creator

from playfield._engine.registry import import_games, is_installed_game, offered
from playfield.envs.base import OneGameEnvBase
from playfield.render.story import Story


def spec_of(api: str, env_id: str) -> Any:
    registries: dict[str, Any] = {
        "gymnasium": gymnasium.registry,
        "parallel": pettingzoo.parallel_registry,
        "aec": pettingzoo.aec_registry,
    }
    if env_id not in registries[api]:
        import_games()
    spec = registries[api].get(env_id)
    entry_point = getattr(spec, "entry_point", None)
    if not (isinstance(entry_point, str) and is_installed_game(entry_point.partition(":")[0])):
        raise ValueError(f"the replay is of {env_id[:80]!r}, which is not an installed Playfield game")
    return spec


def env_class_of(api: str, env_id: str) -> type[OneGameEnvBase]:
    return load_env_creator(spec_of(api, env_id).entry_point)  # type: ignore[return-value]


def story_class_of(env_id: str) -> type[Story]:
    names = [name for pattern, name in offered("STORIES") if fnmatchcase(env_id, pattern)]
    return load_env_creator(names[0]) if names else Story  # type: ignore[return-value]
