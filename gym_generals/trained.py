"""A checkpoint of `playfield train` as a player, and the one that ships."""

import dataclasses
import functools
import os
from pathlib import Path
from typing import Any

import numpy as np

from gym_generals.encoder import CandidateEncoder
from gym_generals.features import ROW_SIZE, Sight, describe, unpacked
from gym_generals.observe import PLANES, legal_moves, observe_flat
from gym_generals.players import BuiltInAgent, Mind
from gym_generals.spaces import pass_move
from gym_generals.state import Rules, State, neighbours
from playfield.kernels import Array, Kernel, compiled, kernel
from playfield.learn import TrainedPolicy, checkpoints
from playfield.plugin import IDS
from playfield.render import Color

CHAMPION_FILE = Path(__file__).with_name("champion.npz")
CANDIDATES = "candidates"  # the name of the model that `CandidateEncoder` serves


@functools.cache
def champion(site: bool = False) -> checkpoints.Checkpoint:
    """The duel's, or the one that went on to learn the site's rules."""
    return checkpoints.load(CHAMPION_FILE.with_stem("champion-site") if site else CHAMPION_FILE)


class TrainedAgent(BuiltInAgent):
    """Plays the checkpoint at `path`, on a board of any size. As an `npc`, it plays a whole batch at once."""

    id = "Trained"

    def __init__(
        self,
        path: str | os.PathLike[str],
        id: str | None = None,
        color: Color | None = None,
        *,
        seed: int | None = None,
    ) -> None:
        super().__init__(id, color, seed=seed)
        self.checkpoint = champion() if path == CHAMPION_FILE else checkpoints.load(path)
        if IDS.get(env_id := self.checkpoint.record["env_id"]) != "gym_generals":
            raise ValueError(f"{path} does not fit this game: it was trained on {env_id}")

    def __getstate__(self) -> dict[str, Any]:
        plain = {name: value for name, value in super().__getstate__().items() if name not in ("_policy", "checkpoint")}
        return plain | {"_checkpoint": vars(self.checkpoint)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        stored = state.pop("_checkpoint")
        super().__setstate__({"_mind": None, **state})
        self.checkpoint = checkpoints.Checkpoint(**stored) if isinstance(stored, dict) else stored

    def choose(self, mind: Mind) -> int:
        row = np.empty((1, ROW_SIZE), np.float32)
        _describer()(_sight(mind), row[0])
        encoded = unpacked(row)
        choice = self._policy.choose(encoded, self.rng)
        mind.last_move = int(self._policy.encoder.decode(encoded, choice)[0])
        return mind.last_move

    @functools.cached_property
    def _policy(self) -> TrainedPolicy:
        if self.checkpoint.settings.model != CANDIDATES:
            raise ValueError("this checkpoint reads flat observations: play it as an npc, or through agent_for")
        return TrainedPolicy(self.checkpoint, None, encoder=CandidateEncoder(None, 0))


class ChampionAgent(TrainedAgent):
    """A small network that learnt by playing itself. It needs no PyTorch."""

    id = "Champion"

    def __init__(self, id: str | None = None, color: Color | None = None, *, seed: int | None = None) -> None:
        super().__init__(CHAMPION_FILE, id, color, seed=seed)


class TrainedNpc:
    """General B's move in every game of a batch."""

    def __init__(self, agent: TrainedAgent, game: Any) -> None:
        flat = type(game)(dataclasses.replace(game.config, flat=True))
        self.policy, self._shape = TrainedPolicy(agent.checkpoint, flat, 1), game.shape

    def moves(self, batch: Any) -> Array:
        if isinstance(self.policy.encoder, CandidateEncoder):
            return self.policy.act(batch)
        planes = batch.rows_of(_planes_of_b, len(PLANES) * self._shape[0] * self._shape[1], np.float32)
        mask = batch.rows_of(_mask_of_b, pass_move(self._shape) + 1, np.int8)
        return self.policy.act(batch, planes.reshape(batch.size, -1, *self._shape), mask)


def _sight(mind: Mind) -> Sight:
    return Sight(mind.known, mind.army, neighbours(*mind.shape), mind.tick, *mind.totals, mind.last_move, mind.work)


@functools.cache
def _describer() -> Kernel:
    return compiled(describe, _sight(Mind((1, 2))), np.empty(ROW_SIZE, np.float32)).unchecked


@kernel
def _planes_of_b(state: State, rules: Rules, out: Array) -> None:
    observe_flat(state, rules, 1, out.reshape(len(PLANES), rules.params.height, rules.params.width))


@kernel
def _mask_of_b(state: State, rules: Rules, out: Array) -> None:
    legal_moves(state, rules, 1, out)
