"""Players as Python objects: the base class for your own, and the four that are built in."""

from typing import Any, TypeAlias

from gym_generals.config import CHAMPION, PLAYERS
from gym_generals.players import Agent, BuiltInAgent, Mind  # noqa: F401  Pickles name them here.
from gym_generals.trained import ChampionAgent
from playfield.plugin import number, unknown
from playfield.render import Color

__all__ = [
    "Action",
    "Agent",
    "AgentFactory",
    "ChampionAgent",
    "ExpanderAgent",
    "HunterAgent",
    "Observation",
    "RandomAgent",
]

Observation: TypeAlias = dict[str, Any]  # "observation" and "action_mask"
Action: TypeAlias = dict[str, Any]  # "pass", "cell", "direction" and "split"


class RandomAgent(BuiltInAgent):
    """A random legal move. It passes with the chance `idle_prob`, and sends half with the chance `split_prob`."""

    id, bot = "Random", "random"

    def __init__(
        self,
        id: str | None = None,
        split_prob: float = 0.25,
        idle_prob: float = 0.05,
        *,
        color: Color | None = None,
        seed: int | None = None,
    ) -> None:
        super().__init__(id, color, seed=seed)
        self.split_prob, self.idle_prob = number(0, 1)("split_prob", split_prob), number(0, 1)("idle_prob", idle_prob)


class ExpanderAgent(BuiltInAgent):
    """A random move that takes an enemy cell, else one that takes a neutral cell, else any. It never splits."""

    id, bot = "Expander", "expander"


class HunterAgent(BuiltInAgent):
    """Expands in time with the rounds, gathers, takes cities, defends its general and hunts the other."""

    id, bot = "Hunter", "hunter"


BUILT_IN = {kind.bot: kind for kind in (RandomAgent, ExpanderAgent, HunterAgent)}  # They run in the compiled step.


class AgentFactory:
    @staticmethod
    def make_agent(agent_type: str, **settings: Any) -> Agent:
        """A built-in player by name, with the arguments of its class, such as `id`."""
        if (name := str(agent_type).strip().lower()) not in PLAYERS:
            raise unknown("agent", agent_type, PLAYERS)
        return (ChampionAgent if name == CHAMPION else BUILT_IN[name])(**settings)
