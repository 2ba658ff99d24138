"""Opponents that play from Python: a function of the user's, or a checkpoint."""

import inspect
import os
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from eco_civ import seats
from eco_civ.config import BOTS, IN_PYTHON, MAX_PLAYERS
from eco_civ.encoders import SeatEncoder
from playfield.envs import Batch, ObservationBuffers
from playfield.kernels import Array
from playfield.plugin import refused


def seated(given: Any) -> tuple[Any, Any]:
    """`opponents` as `Config` takes it, and the same with the functions and the loaded checkpoints in it."""
    if isinstance(given, list | tuple | np.ndarray) and np.ndim(np.asarray(given, object)) and len(given) < MAX_PLAYERS:
        pairs = [_one(each) for each in given]
        return tuple(name for name, _ in pairs), tuple(player for _, player in pairs)
    return _one(given)


def _one(given: Any) -> tuple[Any, Any]:
    if isinstance(given, str) and given.strip().lower() in (*BOTS, IN_PYTHON):
        return given.strip().lower(), given.strip().lower()
    from playfield.learn import checkpoints

    if isinstance(given, os.PathLike) or (isinstance(given, str) and checkpoints.is_checkpoint(given)):
        return IN_PYTHON, checkpoints.load(given)
    if isinstance(given, checkpoints.Checkpoint):
        return IN_PYTHON, given
    if callable(given):
        _extras(given)
        return IN_PYTHON, given
    return given, given  # for `Config` to refuse


def _extras(function: Callable[..., Any]) -> list[str]:
    try:
        signature = inspect.signature(function)
        wanted = [name for name in ("info", "mask", "rng") if name in signature.parameters]
        signature.bind(None, **dict.fromkeys(wanted))
    except (TypeError, ValueError):
        raise refused("an opponent", "a function of an observation, which may take info, mask, rng", function) from None
    return wanted


class FunctionOpponent:
    """Calls the function for each game, with an observation in the caller's form."""

    def __init__(self, function: Callable[..., Any], seat: int) -> None:
        self._function, self._seat, self._wanted = function, seat, _extras(function)

    def moves(self, batch: Batch, games: Array) -> list[int]:
        game: Any = batch.game
        seat, masks = self._seat, seats.masks(batch, self._seat)
        buffers = seats.as_seen_by(batch, seat, batch.look)
        buffers = type(buffers)(**seats.renumbered(buffers._asdict(), seat, game.config.num_agents))
        outputs: ObservationBuffers = batch.observations
        report = game.report(batch.states, seat) if "info" in self._wanted else {}
        moves = []
        for index in games.tolist():
            extras = {"mask": masks[index], "info": plain_row(report, index) | {"action_mask": masks[index]}}
            if "rng" in self._wanted:
                extras["rng"] = np.random.default_rng([*batch.states.rng[index], batch.states.clock[index].steps, seat])
            action = self._function(outputs.select(buffers, index), **{name: extras[name] for name in self._wanted})
            try:
                moves.append(game.number_of(action))
            except ValueError as error:
                raise ValueError(f"the opponent in seat {seat} returned a malformed action: {error}") from None
        return moves


class CheckpointOpponent:
    """One forward pass serves the whole batch."""

    def __init__(self, checkpoint: Any, game: Any, seat: int) -> None:
        from playfield.learn import TrainedPolicy

        self._seat = seat
        self._policy = TrainedPolicy(checkpoint, game.from_params({**game.params(), "flat": True}), seat)

    def moves(self, batch: Batch, games: Array) -> Array:
        if isinstance(self._policy.encoder, SeatEncoder):
            return self._policy.act(batch, games=games)
        seen = seats.renumbered(seats.flat_observations(batch, self._seat), self._seat, batch.game.config.num_agents)
        return self._policy.act(batch, seen, seats.masks(batch, self._seat), games)


def opponent_for(player: Any, game: Any, seat: int) -> FunctionOpponent | CheckpointOpponent:
    return FunctionOpponent(player, seat) if callable(player) else CheckpointOpponent(player, game, seat)


def plain_row(report: Mapping[str, Any], index: int) -> dict[str, Any]:
    """One game's `info`, from views that have a row for each game."""
    return {key: plain_row(v, index) if isinstance(v, dict) else v.item(index) for key, v in report.items()}
