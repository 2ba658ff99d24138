"""Reinforcement-learning games on one engine. `docs/reference.md` lists the public names."""

from typing import TYPE_CHECKING

from playfield._util.aliases import pickled_as
from playfield._util.lazy import lazy_names
from playfield._util.version import __version__

if TYPE_CHECKING:
    from playfield.envs import (
        GameEnv,
        GameParallelEnv,
        GameVectorEnv,
        Outcome,
        SeatsAsRows,
        make,
        make_vec,
        mask_in_observation,
    )
    from playfield.players.names import agent_for
    from playfield.replay import Replay, record
    from playfield.text import make_text

__all__ = [
    "GameEnv",
    "GameParallelEnv",
    "GameVectorEnv",
    "Outcome",
    "Replay",
    "SeatsAsRows",
    "__version__",
    "agent_for",
    "make",
    "make_text",
    "make_vec",
    "mask_in_observation",
    "record",
]

__getattr__ = lazy_names(__name__)
pickled_as(
    {
        "playfield.batch": "playfield._engine.batch",
        "playfield.learn.checkpoints": "playfield.players.checkpoints",
        "playfield.learn.trained": "playfield.players.trained",
        "playfield.old_gym": "playfield.envs.old_gym",
        "playfield.window": "playfield.render.window",
    }
)
