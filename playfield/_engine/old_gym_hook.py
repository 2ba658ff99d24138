"""Run by `import gym`, through an entry point. An import at the top of this file could break `import gym`."""

import sys


def register_imported_games() -> None:
    """Give old gym the IDs of the games that were imported before it. Later games register by themselves."""
    registry = sys.modules.get("playfield._engine.registry")
    if registry is not None:
        for env_id in registry.IDS:
            registry.register_with_old_gym(env_id)
