"""From the `agent`, `npc` and `agents` that users give, to the plain parameters of `Config`."""

import os
from collections.abc import Mapping
from typing import Any

from gym_generals.agents import BUILT_IN, Agent, AgentFactory, RandomAgent
from gym_generals.config import COLORS, PLAYERS, PYTHON
from gym_generals.trained import TrainedAgent
from playfield.learn import checkpoints
from playfield.plugin import refused, unknown

Players = tuple[Agent | None, Agent | None]  # by seat, the objects that the environment must call or serve


def against_npc(params: dict[str, Any]) -> tuple[Players, dict[str, Any]]:
    agent, npc = params.pop("agent", None), params.pop("npc", None)
    if not (agent is None or isinstance(agent, Agent)):
        raise refused("agent", "an Agent", agent)
    if npc == PYTHON and "ids" in params:  # The parameters of a recorded game: its rows hold the npc's moves.
        return (None, None), {"npc": PYTHON, **params}
    if isinstance(npc, os.PathLike) or (isinstance(npc, str) and checkpoints.is_checkpoint(npc)):
        npc = TrainedAgent(npc)
    if npc is None or isinstance(npc, str):
        if npc is not None and npc.strip().lower() not in PLAYERS:
            raise unknown("npc", npc, PLAYERS)
        npc = AgentFactory.make_agent(npc or "random")
    if not isinstance(npc, Agent):
        raise refused("npc", f"an instance of Agent, the path of a checkpoint, or one of {PLAYERS}", npc)
    # A subclass or a replaced `act` may play differently, so only the built-in classes themselves run compiled.
    bot = next((name for name, kind in BUILT_IN.items() if type(npc) is kind and "act" not in vars(npc)), PYTHON)
    ids = (agent.id if agent else "Agent", npc.id)
    settings: dict[str, Any] = {"npc": bot, "ids": ids, "colors": _colors((agent, npc))}
    if type(npc) is RandomAgent:
        settings |= {"npc_split_prob": npc.split_prob, "npc_idle_prob": npc.idle_prob}
    return (None, npc if bot == PYTHON else None), settings | params


def face_to_face(params: dict[str, Any]) -> tuple[Players, dict[str, Any]]:
    agents = params.pop("agents", None)
    if agents is None:
        return (None, None), params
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
    a, b = (each if isinstance(each, Agent) else None for each in agents)
    return (a, b), {"ids": ids, "colors": _colors((a, b)), **params}


def _colors(players: Players) -> list[Any]:
    """Each player's own colour, or the seat's. Where both come to the same, one gives way."""
    a, b = (None if player is None or player.color is None else tuple(player.color) for player in players)
    a = a or COLORS[b == COLORS[0]]
    return [a, b if b and b != a else COLORS[a != COLORS[1]]]
