"""From a name, or an object of the user's, to a player."""

import contextlib
import importlib
import os
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from typing import Any

from playfield._engine.registry import IDS
from playfield._engine.seats import Seat, Seated
from playfield._util.params import refused
from playfield.players.built_in import BuiltIn
from playfield.players.called import Called
from playfield.players.chat import CHAT, Chat
from playfield.players.checkpoints import Checkpoint, is_checkpoint, load, runs_in
from playfield.players.importing import imported
from playfield.players.player import Agent, Player
from playfield.players.programs import EXEC, Program
from playfield.players.trained import Trained, TrainedPolicy

SEARCH = "search"
_NAMING_PLAYERS = ("opponents", "opponent", "npc")
_reading_a_file = ContextVar("reading_a_file", default=False)


class Recorded(Player):
    """Stands for a player whose moves a replay holds. Nobody is asked."""

    can_be_forked = False

    def seated(self, seat: Seat, seed: int | None) -> Seated:
        raise ValueError(f"{self.name!r:.80} is a name from a file, so it cannot play")


@contextlib.contextmanager
def from_a_file() -> Iterator[None]:
    """Games that are made within this take every opponent but their scripts as `Recorded`, and so load nothing."""
    token = _reading_a_file.set(True)
    try:
        yield
    finally:
        _reading_a_file.reset(token)


def player_for(given: Any) -> Player:
    """Turn a name, a function or an object with `act` into a `Player`. `docs/players.md` lists the names."""
    if isinstance(given, Player):
        return given
    if _reading_a_file.get():
        return Recorded(str(given))
    if isinstance(given, str):
        return _named(given.strip())
    if isinstance(given, os.PathLike):
        return Trained(load(given), os.fspath(given))
    if isinstance(given, Checkpoint):
        return Trained(given)
    if isinstance(given, TrainedPolicy):
        return Trained(given.checkpoint, memory=given.memory)
    if isinstance(given, dict) and given.keys() == {"name", "checkpoint"}:  # as `Trained.to_pickle` gives it
        return Trained(Checkpoint(**given["checkpoint"]), given["name"])
    if callable(getattr(given, "act", given)):
        return Called(given)
    raise refused("a player", "a name, a function of the observation, or an object with act", given)


def _named(name: str) -> Player:
    if is_command(name):
        return Chat(name) if name.lower().startswith(CHAT) else Program(name)
    if name.partition("?")[0].strip().lower() == SEARCH:  # That module is written with `player_for`.
        return importlib.import_module("playfield.players.search").Search.named(name)
    if is_checkpoint(name):
        return Trained(load(name), name)
    if not is_code(name):
        return BuiltIn(name)
    code = imported(name, "agent")
    if not callable(getattr(code, "act", code)):
        raise ValueError(f"the agent {name} is not callable, and has no act method")
    return Called(code, name)


def is_command(name: str) -> bool:
    """Whether the name is that of something outside this process: a program, or a model on a server."""
    return name.lstrip().lower().startswith((EXEC, CHAT))


def is_code(name: str) -> bool:
    """Whether the name would import, start or call something. Such a name must come from the user, never a file."""
    return is_command(name) or (":" in name and ("@" in name or not is_checkpoint(name)))


def without_code(params: Mapping[str, Any]) -> dict[str, Any]:
    """Parameters that were read from a file, less those that name a player who `is_code`."""

    def names_code(value: Any) -> bool:
        return any(map(names_code, value)) if isinstance(value, list | tuple) else is_code(str(value))

    return {name: value for name, value in params.items() if not (name in _NAMING_PLAYERS and names_code(value))}


def entrants(name: str) -> list[str]:
    """The names that one stands for: those of its runs, if it is a folder of several."""
    return [name] if is_command(name) else runs_in(name)


def agent_for(env: Any, name: Any, seed: int, seat: int | str = 0) -> Agent:
    """Any player, as a function of (observation, info). In a PettingZoo game, `seat` is its agent, or that number."""
    agents = getattr(env.unwrapped, "possible_agents", [0])
    if seat not in (*agents, *range(len(agents))):
        raise refused("seat", f"one of {agents} or its number", seat)
    return player_for(name).agent(env, seed, agents.index(seat) if isinstance(seat, str) else seat)


def params_for(env_id: str, name: str) -> dict[str, Any]:
    """The parameters that the player called `name` wants: for a checkpoint, those that it was trained with."""
    player = player_for(name)
    if player.checkpoint and player.checkpoint.record["env_id"] == env_id:
        return without_code(player.checkpoint.params)
    return {"flat": True} if player.flat and env_id in IDS else {}
