"""Generals: armies under fog of war. Importing this package registers its IDs."""

from typing import TYPE_CHECKING, Any

from gym_generals.duel.grid_factory import GridFactory
from playfield.plugin import lazy_names, pickled_as, register, register_pettingzoo

if TYPE_CHECKING:
    from gym_generals.agents import (
        Action,
        Agent,
        AgentFactory,
        BuilderAgent,
        ChampionAgent,
        ExpanderAgent,
        HunterAgent,
        Observation,
        RaiderAgent,
        RandomAgent,
    )
    from gym_generals.competition.envs import CompetitionParallelEnv, CompetitionSelfPlayEnv
    from gym_generals.envs import GeneralsSelfPlayEnv, PettingZooGenerals
    from gym_generals.generals_io.envs import GeneralsIOParallelEnv, GeneralsIOSelfPlayEnv
    from gym_generals.generals_io.replays import SiteReplay
    from playfield.replay import Replay

__all__ = [
    "Action",
    "Agent",
    "AgentFactory",
    "BuilderAgent",
    "ChampionAgent",
    "ExpanderAgent",
    "GridFactory",
    "HunterAgent",
    "Observation",
    "PettingZooGenerals",
    "RaiderAgent",
    "RandomAgent",
    "Replay",
    "SiteReplay",
    "competition_env",
    "competition_self_play_env",
    "parallel_env",
    "self_play_env",
    "site_env",
    "site_self_play_env",
]

__getattr__ = lazy_names(__name__)  # These need Numba, so their modules are imported on first use.

pickled_as(
    {
        **{f"gym_generals.{name}": f"gym_generals.duel.{name}" for name in ("batch", "config")},
        "gym_generals.game": "gym_generals.migration",
        "gym_generals.spaces": "gym_generals.duel.actions",
        "gym_generals.trained": "gym_generals.agents",
        "gym_generals.multiplayer": "gym_generals.core",
        **{f"gym_generals.multiplayer.{name}": f"gym_generals.core.{name}" for name in ("actions", "custom_map")},
    }
)


def parallel_env(**params: Any) -> "PettingZooGenerals":
    """A PettingZoo parallel environment, by default with the agents "A" and "B"."""
    from gym_generals.envs import PettingZooGenerals

    return PettingZooGenerals(**params)


def self_play_env(num_envs: int, **params: Any) -> "GeneralsSelfPlayEnv":
    """A batch of the games of `parallel_env`: a vector environment whose values are dicts keyed by agent."""
    from gym_generals.envs import GeneralsSelfPlayEnv

    return GeneralsSelfPlayEnv(num_envs, **params)


def site_env(**params: Any) -> "GeneralsIOParallelEnv":
    """`GeneralsIO-v0` as a PettingZoo parallel environment, with the agents "player_0", "player_1" and so on."""
    from gym_generals.generals_io.envs import GeneralsIOParallelEnv

    return GeneralsIOParallelEnv(**params)


def site_self_play_env(num_envs: int, **params: Any) -> "GeneralsIOSelfPlayEnv":
    """A batch of the games of `site_env`."""
    from gym_generals.generals_io.envs import GeneralsIOSelfPlayEnv

    return GeneralsIOSelfPlayEnv(num_envs, **params)


def competition_env(**params: Any) -> "CompetitionParallelEnv":
    """`GeneralsCompetition-v0` as a PettingZoo parallel environment, with the agents "player_0" and "player_1"."""
    from gym_generals.competition.envs import CompetitionParallelEnv

    return CompetitionParallelEnv(**params)


def competition_self_play_env(num_envs: int, **params: Any) -> "CompetitionSelfPlayEnv":
    """A batch of the games of `competition_env`."""
    from gym_generals.competition.envs import CompetitionSelfPlayEnv

    return CompetitionSelfPlayEnv(num_envs, **params)


register("gym-generals-v0", "gym_generals.envs:GeneralsEnv", "gym_generals.envs:GeneralsVectorEnv")
register_pettingzoo("parallel", "gym-generals-v0", "gym_generals.envs:PettingZooGenerals")
for _id, _classes in (
    ("GeneralsIO-v0", "gym_generals.generals_io.envs:GeneralsIO"),
    ("GeneralsCompetition-v0", "gym_generals.competition.envs:Competition"),
):
    register(_id, f"{_classes}Env", f"{_classes}VectorEnv")
    register_pettingzoo("parallel", _id, f"{_classes}ParallelEnv")
