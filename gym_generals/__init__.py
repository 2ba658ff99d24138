"""Generals: two armies under fog of war. Importing this package registers its ID."""

import importlib
from typing import TYPE_CHECKING, Any

from gym_generals.config import GridFactory
from playfield.plugin import register, register_pettingzoo

if TYPE_CHECKING:
    from gym_generals.agents import Action, Agent, AgentFactory, ExpanderAgent, HunterAgent, Observation, RandomAgent
    from gym_generals.envs import GeneralsSelfPlayEnv, PettingZooGenerals
    from playfield.replay import Replay

__all__ = [
    "Action",
    "Agent",
    "AgentFactory",
    "ExpanderAgent",
    "GridFactory",
    "HunterAgent",
    "Observation",
    "PettingZooGenerals",
    "RandomAgent",
    "Replay",
    "parallel_env",
    "self_play_env",
]

# These need Numba, so their modules are imported on first use.
_MODULE_OF = {
    **dict.fromkeys(("Action", "Agent", "AgentFactory", "Observation"), "agents"),
    **dict.fromkeys(("ExpanderAgent", "HunterAgent", "RandomAgent"), "agents"),
    "PettingZooGenerals": "envs",
}


def __getattr__(name: str) -> Any:
    if name == "Replay":
        return importlib.import_module("playfield.replay").Replay
    if name in _MODULE_OF.values():
        return importlib.import_module(f"{__name__}.{name}")
    if name in _MODULE_OF:
        return getattr(__getattr__(_MODULE_OF[name]), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def parallel_env(**params: Any) -> "PettingZooGenerals":
    """A PettingZoo parallel environment, by default with the agents "A" and "B"."""
    from gym_generals.envs import PettingZooGenerals

    return PettingZooGenerals(**params)


def self_play_env(num_envs: int, **params: Any) -> "GeneralsSelfPlayEnv":
    """A batch of the games of `parallel_env`: a vector environment whose values are dicts keyed by agent."""
    from gym_generals.envs import GeneralsSelfPlayEnv

    return GeneralsSelfPlayEnv(num_envs, **params)


register("gym-generals-v0", "gym_generals.envs:GeneralsEnv", "gym_generals.envs:GeneralsVectorEnv")
register_pettingzoo("parallel", "gym-generals-v0", "gym_generals.envs:PettingZooGenerals")
