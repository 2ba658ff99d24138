"""Civilisations that grow and pay for their damage. Importing this package registers its IDs."""

from typing import TYPE_CHECKING, Any

from playfield.plugin import lazy_names, pickled_as, register, register_pettingzoo

if TYPE_CHECKING:
    from eco_civ.aec import Civilization, CommonsTurnEnv
    from eco_civ.envs import CivilizationParallelEnv, CivilizationSelfPlayEnv, CommonsParallelEnv, CommonsSelfPlayEnv

__all__ = [
    "Civilization",
    "commons_env",
    "commons_parallel_env",
    "commons_self_play_env",
    "env",
    "parallel_env",
    "self_play_env",
]


def env(*arguments: Any, **params: Any) -> "Civilization":
    """A PettingZoo AEC environment, by default of 4 players on 15 by 30 tiles. A step is one player's turn."""
    from eco_civ.aec import Civilization

    return Civilization(*arguments, **params)


def parallel_env(map_size: tuple[int, int] = (15, 30), num_agents: int = 4, **params: Any) -> "CivilizationParallelEnv":
    """A PettingZoo parallel environment. A step is one round, in seat order from a drawn first seat."""
    from eco_civ.envs import CivilizationParallelEnv

    return CivilizationParallelEnv(map_size=map_size, num_agents=num_agents, **params)


def self_play_env(num_envs: int, **params: Any) -> "CivilizationSelfPlayEnv":
    """A batch of the games of `parallel_env`: a vector environment whose values are dicts keyed by agent."""
    from eco_civ.envs import CivilizationSelfPlayEnv

    return CivilizationSelfPlayEnv(num_envs, **params)


def commons_env(map_size: tuple[int, int] = (15, 30), num_agents: int = 4, **params: Any) -> "CommonsTurnEnv":
    """The commons, in which all bear the damage of each, as a PettingZoo AEC environment."""
    from eco_civ.aec import CommonsTurnEnv

    return CommonsTurnEnv(map_size=map_size, num_agents=num_agents, **params)


def commons_parallel_env(
    map_size: tuple[int, int] = (15, 30), num_agents: int = 4, **params: Any
) -> "CommonsParallelEnv":
    """The commons as a PettingZoo parallel environment."""
    from eco_civ.envs import CommonsParallelEnv

    return CommonsParallelEnv(map_size=map_size, num_agents=num_agents, **params)


def commons_self_play_env(num_envs: int, **params: Any) -> "CommonsSelfPlayEnv":
    """A batch of the games of `commons_parallel_env`."""
    from eco_civ.envs import CommonsSelfPlayEnv

    return CommonsSelfPlayEnv(num_envs, **params)


__getattr__ = lazy_names(__name__)  # `Civilization` needs Numba.

register("EcoCiv-v0", "eco_civ.envs:EcoCivEnv", "eco_civ.envs:EcoCivVectorEnv")
register_pettingzoo("aec", "EcoCiv-v0", "eco_civ.aec:Civilization")
register_pettingzoo("parallel", "EcoCiv-v0", "eco_civ.envs:CivilizationParallelEnv")
register("EcoCivCommons-v0", "eco_civ.envs:CommonsEnv", "eco_civ.envs:CommonsVectorEnv")
register_pettingzoo("aec", "EcoCivCommons-v0", "eco_civ.aec:CommonsTurnEnv")
register_pettingzoo("parallel", "EcoCivCommons-v0", "eco_civ.envs:CommonsParallelEnv")
pickled_as({"eco_civ.opponents": "eco_civ.batch"})
