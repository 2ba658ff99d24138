"""Players of a whole batch, and a score against them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from playfield._engine.experts import BatchBot, bot_named
from playfield._engine.layout import Array
from playfield.learn.seats import BatchPlayer, SeatedBatch
from playfield.players import checkpoints
from playfield.players.flat import of_seat, rows_of
from playfield.players.trained import TrainedPolicy

PlayerMaker = Callable[[str, SeatedBatch, Sequence[int], int], BatchPlayer]  # (name, batch, its seats, seed)


def batch_player(name: str, seated: SeatedBatch, seats: Sequence[int], seed: int) -> BatchPlayer:
    """A checkpoint, a scripted player of the game, or "random"."""
    if checkpoints.is_checkpoint(name):
        checkpoint = checkpoints.load(name)
        try:
            return CheckpointPlayer(checkpoint, seated, seats, seed)
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
    bot = bot_named(name, tuple(dict.fromkeys((*seated.game.bots, "random"))))
    return ScriptedPlayer(bot, seated, seed) if bot in seated.game.bots else RandomPlayer(seed)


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


class ScriptedPlayer:
    def __init__(self, name: str, seated: SeatedBatch, seed: int) -> None:
        self._bot = BatchBot(seated.batch, name, seed)

    def act(self, seated: SeatedBatch, wanted: Array) -> None:
        actions = self._bot(seated.batch, wanted)
        for seat in seated.seats:
            seated.actions[seat][wanted[:, seat]] = of_seat(seated.game, seat, actions)[wanted[:, seat]]


class RandomPlayer:
    """Draws evenly among the legal actions."""

    def __init__(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)

    def act(self, seated: SeatedBatch, wanted: Array) -> None:
        game, masks = seated.game, seated.batch.masks(slice(None))
        for index in np.flatnonzero(wanted.any(1)).tolist():
            action = game.random_action(rows_of(masks, index) if game.agents else masks[index], self._rng)
            for seat in np.flatnonzero(wanted[index]).tolist():
                seated.actions[seat][index] = of_seat(game, seat, action)


def play_out(
    seated: SeatedBatch, own: BatchPlayer, seats: Sequence[int], other: BatchPlayer | None, seed: int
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
