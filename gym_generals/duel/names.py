"""From the `agent`, `npc` and `agents` that users give, to the parameters `ids` and `colors`."""

from collections.abc import Mapping
from typing import Any

from gym_generals.agents import Agent
from gym_generals.bots import PLAYERS
from gym_generals.duel.config import COLORS
from playfield.plugin import refused


def id_of(opponent: Any) -> str:
    if isinstance(opponent, Agent):
        return opponent.id
    name = opponent.strip().lower() if isinstance(opponent, str) else None
    return name.title() if name in PLAYERS else "Opponent"


def against_npc(agent: Any, opponent: Any) -> dict[str, Any]:
    if not (agent is None or isinstance(agent, Agent)):
        raise refused("agent", "an Agent", agent)
    return {"ids": (agent.id if agent else "Agent", id_of(opponent)), "colors": _colors(agent, opponent)}


def face_to_face(agents: Any) -> dict[str, Any]:
    if isinstance(agents, Mapping) and len(agents) == 1:
        raise ValueError(
            f"agents has only the id {next(iter(agents))!r}, and a game needs two. "
            "Two agents with the same id make one entry of a dict: give each its own, as in Agent(id=...)"
        )
    if not (isinstance(agents, Mapping | list | tuple) and len(agents) == 2):
        raise refused("agents", "a dict from two ids to Agents, or a list of two ids", agents)
    ids = [each.id if isinstance(each, Agent) else each for each in agents]
    if isinstance(agents, Mapping):
        if not all(isinstance(each, Agent) for each in agents.values()):
            raise refused("agents", "a dict whose values are Agents", agents)
        agents = agents.values()
    objects = tuple(each if isinstance(each, Agent) else None for each in agents)
    return {"ids": ids, "colors": _colors(*objects), "agent_objects": objects}


def _colors(*players: Any) -> list[tuple[int, ...]]:
    """Each `Agent`'s own colour, or the seat's. Where both come to the same, one gives way."""
    a, b = (tuple(each.color) if isinstance(each, Agent) and each.color is not None else None for each in players)
    a = a or COLORS[b == COLORS[0]]
    return [a, b if b and b != a else COLORS[a != COLORS[1]]]
