"""What releases 0.1.0 and 0.2.0 stored. The duel had a state, and a way of seating its `npc`, of its own."""

import functools
from collections.abc import Mapping, Sequence
from pkgutil import resolve_name
from types import SimpleNamespace
from typing import Any, TypeGuard

import numpy as np

from gym_generals.agents import Agent, TrainedAgent, as_opponent
from gym_generals.bots import CHAMPION, FORMER_CHAMPION_FILE
from gym_generals.core.cells import CITY, GENERAL, OWNED, STRUCTURE
from gym_generals.core.custom_map import NOBODY, Terrain
from gym_generals.core.state import PLAN, Rules, State, no_move
from playfield.kernels import Field, Layout, record
from playfield.learn import checkpoints

LAST_OWN_STATE = 2  # the version after which the duel took the state of the other games
_PLAYER = record(general=np.int64, land=np.int64, army=np.int64, won=np.bool_)


def duel_layout(today: Layout, cells: int, version: int) -> Layout:
    engines_own = {name: field for name, field in today.fields.items() if name not in State._fields}
    return Layout(
        SimpleNamespace,
        players=Field(_PLAYER, (2,)),
        plan=Field(PLAN),  # the npc's
        army=Field(np.int32, (cells + 1,)),
        known_army=Field(np.int32, (2, cells + 1)),
        exits=Field(np.uint32, (cells,)),
        earlier_towns=Field(np.uint16, (cells + 1,)),
        board=Field(np.uint8, (cells + 1,)),  # the bits of what a player knows, with A as OWN and B as ENEMY
        watchers=Field(np.uint8, (2, cells + 1)),
        known=Field(np.uint8, (2, cells + 1)),
        last_moves=Field(np.int32, (2,), since=2),
        **engines_own,
    ).at_version(version)


def migrate_duel(old: SimpleNamespace, state: State, rules: Rules) -> None:
    kinds = [old.board & bit != 0 for bit in (GENERAL, CITY, STRUCTURE)]
    state.terrain[:] = np.select(kinds, [Terrain.GENERAL, Terrain.CITY, Terrain.MOUNTAIN], Terrain.PLAIN)
    state.owner[:] = NOBODY + (old.board & OWNED).astype(np.int8)
    towns = np.flatnonzero(old.board[:-1] & (GENERAL | CITY))
    state.towns[: len(towns)] = towns
    state.map.towns = len(towns)
    state.map.height = rules.params.height
    state.map.width = rules.params.width
    state.plans[1] = old.plan
    players = state.players
    players["last_move"] = getattr(old, "last_moves", no_move(rules))
    players["dead"] = state.clock.terminated & ~players["won"]
    players["out"] = players["won"][::-1]


def with_opponents(stored: Mapping[str, Any]) -> dict[str, Any]:
    """A whole config had the field `npc`. Among the parameters that a user gave, that name still holds."""
    return {"opponents" if name == "npc" and "ids" in stored else name: value for name, value in stored.items()}


def pickled_params(params: Mapping[str, Any], objects: Sequence[Agent | None], reward_fn: Any) -> dict[str, Any]:
    """The `objects` were those of `agents` or, where the config says "python", the npc."""
    params = with_opponents(params)
    if params["opponents"] != "python":
        return {**params, "agent_objects": objects, "reward_fn": reward_fn}
    npc = objects[1]
    return {**params, "opponents": npc.checkpoint if _is_network(npc) else npc, "reward_fn": reward_fn}


def with_former_champion(stored: Mapping[str, Any]) -> dict[str, Any]:
    """The site and the competition stored their opponents as a tuple, and "champion" in it without its weights."""
    opponents = stored.get("opponents")
    if not isinstance(opponents, tuple) or CHAMPION not in opponents:
        return dict(stored)
    former = {"name": CHAMPION, "checkpoint": vars(checkpoints.load(FORMER_CHAMPION_FILE))}
    return {**stored, "opponents": [former if each == CHAMPION else each for each in opponents]}


def npc_memories(extra: Any) -> Any:
    """A batch stored a network's memory or a copy of the npc for each game, and not by seat."""
    if extra is None or isinstance(extra, dict):
        return extra
    return {1: [each for each in extra if not _is_network(each)]}


def _is_network(npc: Any) -> TypeGuard[TrainedAgent]:
    return isinstance(npc, TrainedAgent) and as_opponent(npc) is not npc


def _game(name: str, config: Any, *objects: Any) -> Any:
    return resolve_name(f"gym_generals.duel.game:{name}").from_pickle((vars(config), *objects))


# A pickle of version 1 calls these as classes of `gym_generals.game`.
Generals, TwoSeats = functools.partial(_game, "Generals"), functools.partial(_game, "TwoSeats")
