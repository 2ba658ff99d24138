"""Civilisations that grow and pay for their damage. Importing this package registers its IDs."""

from typing import TYPE_CHECKING, Any

from playfield.plugin import lazy_names, register, register_pettingzoo

if TYPE_CHECKING:
    from eco_civ.aec import Civilization
    from eco_civ.envs import CivilizationParallelEnv, CivilizationSelfPlayEnv

__all__ = ["Civilization", "env", "parallel_env", "self_play_env"]


def env(*arguments: Any, **params: Any) -> "Civilization":
    """A PettingZoo AEC environment, by default of 4 players on 15 by 30 tiles. A step is one player's turn."""
    from eco_civ.aec import Civilization

    return Civilization(*arguments, **params)


def parallel_env(map_size: tuple[int, int] = (15, 30), num_agents: int = 4, **params: Any) -> "CivilizationParallelEnv":
    """A PettingZoo parallel environment. A step is one round, played in seat order."""
    from eco_civ.envs import CivilizationParallelEnv

    return CivilizationParallelEnv(map_size=map_size, num_agents=num_agents, **params)


def self_play_env(num_envs: int, **params: Any) -> "CivilizationSelfPlayEnv":
    """A batch of the games of `parallel_env`: a vector environment whose values are dicts keyed by agent."""
    from eco_civ.envs import CivilizationSelfPlayEnv

    return CivilizationSelfPlayEnv(num_envs, **params)


__getattr__ = lazy_names(__name__, {"eco_civ.aec": "Civilization"})  # It needs Numba.

register("EcoCiv-v0", "eco_civ.envs:EcoCivEnv", "eco_civ.envs:EcoCivVectorEnv")
register_pettingzoo("aec", "EcoCiv-v0", "eco_civ.aec:Civilization")
register_pettingzoo("parallel", "EcoCiv-v0", "eco_civ.envs:CivilizationParallelEnv")
