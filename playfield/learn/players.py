"""Players of a whole batch, and a score against them."""

import functools
import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from playfield._engine.layout import Array
from playfield._engine.seats import Seat
from playfield.learn.seats import SeatedBatch
from playfield.players import checkpoints
from playfield.players.called import Called
from playfield.players.flat import rows_of
from playfield.players.names import player_for
from playfield.players.trained import TrainedPolicy


class NamedPlayer:
    """Any player that a name stands for, in these seats of a training batch.

    The user's own code sees the plain form, as it does in `playfield eval`, unless it asks for the flat one.
    """

    def __init__(self, name: str, seated: SeatedBatch, seats: Sequence[int], seed: int) -> None:
        player = player_for(name)
        sit = functools.partial(player.seated, form=False) if isinstance(player, Called) else player.seated
        self._seated = {seat: sit(Seat(seated.batch, seat), seed + seat) for seat in seats}

    def act(self, seated: SeatedBatch, wanted: Array) -> None:
        """Write the next action of each game and seat that is `wanted` to `seated.actions`."""
        game, batch = seated.game, seated.batch
        for seat, player in self._seated.items():
            if len(games := np.flatnonzero(wanted[:, seat] & game.can_move(batch.states, seat))):
                player.begin(games[seated.steps[games] == 0])
                seated.actions[seat][games] = game.actions_of(player.moves(games), seat)

    def state(self) -> dict[str, Array]:
        """The random generators, a script's plans and a network's memory. The user's own objects are not stored."""
        arrays = {}
        for seat, player in self._seated.items():
            if player.rng:
                arrays[f"{seat}/rng"] = np.frombuffer(json.dumps(player.rng.bit_generator.state).encode(), np.uint8)
            if isinstance(player.kept, np.ndarray):
                arrays[f"{seat}/kept"] = np.frombuffer(player.kept.tobytes(), np.uint8)
        return arrays

    def load_state(self, arrays: Mapping[str, Array]) -> None:
        for seat, player in self._seated.items():
            if player.rng and f"{seat}/rng" in arrays:
                player.rng.bit_generator.state = json.loads(arrays[f"{seat}/rng"].tobytes())
            kept = arrays.get(f"{seat}/kept", np.zeros(0))
            if isinstance(player.kept, np.ndarray) and len(kept) == player.kept.nbytes:
                player.kept[...] = np.frombuffer(kept, player.kept.dtype).reshape(player.kept.shape)


class CheckpointPlayer:
    def __init__(
        self, checkpoint: checkpoints.Checkpoint, seated: SeatedBatch, seats: Sequence[int], seed: int
    ) -> None:
        self._policies = {seat: TrainedPolicy(checkpoint, seated.game, seat) for seat in seats}
        self._rng = np.random.default_rng(seed)

    def act(self, seated: SeatedBatch, wanted: Array) -> None:
        for seat, policy in self._policies.items():
            due = seated.steps % policy.settings.interval == 0
            if not due.all():
                seated.actions[seat][wanted[:, seat] & ~due] = policy.encoder.idle()
            if len(games := np.flatnonzero(wanted[:, seat] & due)):
                encoded = rows_of(seated.encoded(policy.encoder), games)
                seated.choose(policy.encoder, games, policy.choose(encoded, self._rng, games, seated.steps[games] == 0))


def play_out(
    seated: SeatedBatch, own: CheckpointPlayer, seats: Sequence[int], other: NamedPlayer | None, seed: int
) -> dict[str, Any]:
    """An episode of each game, in which `own` takes one of the `seats` in turn. Returns its return and its wins."""
    games, seat_of = np.arange(seated.size), np.resize(seats, seated.size)
    mine, playing = np.equal.outer(seat_of, seated.seats), np.ones(seated.size, np.bool_)
    totals, results = np.zeros(seated.size), []
    seated.reset(seed)
    while playing.any():
        own.act(seated, mine & playing[:, None])
        if other:
            other.act(seated, ~mine & playing[:, None])
        rewards, terminated, truncated = seated.step()
        totals += rewards[games, seat_of] * playing
        over = terminated | truncated
        results += [seated.result(game, seat_of[game]) for game in np.flatnonzero(over & playing).tolist()]
        playing &= ~over
        if seated.batch is None and over.any():  # Only our own games may be stepped after their end.
            seated.reset(chosen=over)
    return {"return": float(totals.mean())} | ({"wins": results.count("win") / len(results)} if any(results) else {})
