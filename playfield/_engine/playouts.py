"""Players go on with the games of a batch in the caller's place."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from playfield._engine.batch import Batch
from playfield._engine.fork_loops import SIDE, Lineup, playout_loop
from playfield._engine.games import Games
from playfield._engine.layout import Array
from playfield._engine.loop import Operation
from playfield._engine.scripts import Joined, Script
from playfield._engine.seats import GameDraws, Seated

_STEPS_IN_A_CALL = 10_000  # Ctrl-C is heard only between compiled calls.


def play_out(batch: Batch, players: Sequence[Seated], steps: int) -> Array:
    """There is a player for each of the caller's seats. Returns the summed rewards, by game and seat."""
    totals = np.zeros(batch.io.rewards.shape)
    sides = [side for player in players for side in (player.parts if isinstance(player, Joined) else [player])]
    scripts = [side for side in sides if isinstance(side, Script)]
    if len(scripts) == len(sides) and not (batch.steps_in_python or batch.seating or batch.has_unlike_kernels):
        _in_one_call(batch, scripts, steps, totals)
    else:
        _step_by_step(batch, players, steps, totals)
    return totals


def actions_by(player: Seated) -> Any:
    """The player's action in every game. Where it has no move to make, it is not asked, and any action will do."""
    batch, seat = player.seat.batch, player.seat.index
    games = np.flatnonzero(_going(batch) & batch.game.can_move(batch.states, seat))
    asked = player.moves(games if len(games) else np.zeros(1, np.int64))
    moves = np.repeat(asked[:1], batch.size, 0)
    moves[games] = asked
    return batch.game.actions_of(moves, seat)


def _going(batch: Batch) -> Array:
    clock = batch.states.clock
    return ~(clock["terminated"] | clock["truncated"]) & (clock["steps"] < batch.io.outer_limit)


def _in_one_call(batch: Batch, scripts: Sequence[Script], steps: int, totals: Array) -> None:
    kernels = tuple(dict.fromkeys(script.kernel for script in scripts))
    sides, rngs, width = np.zeros(len(scripts), SIDE), np.empty((len(scripts), batch.size, 4), np.uint32), 0
    for place, script in enumerate(scripts):
        sides[place] = kernels.index(script.kernel), script.seat.view(script.form)[1], width, width + script.width
        rngs[place] = GameDraws(batch.states, np.arange(batch.size), script.seat.index).words(2).view(np.uint32)
        width += script.width
    games: Games = batch if batch.io.actions.shape[1] == width else batch.view(0, True)  # A move is a flat action.
    lineup = Lineup(
        sides,
        np.array([[script.number] for script in scripts]),
        rngs,
        np.array([script.kept for script in scripts], batch.game.script_memory),
        np.zeros((batch.size, width), batch.io.actions.dtype),
    )
    loop = playout_loop(games.game.kernels.play, kernels)
    batch.changes += 1
    for done in range(0, steps, _STEPS_IN_A_CALL):
        if done and not _going(batch).any():
            break
        games.run_loop(loop, min(steps - done, _STEPS_IN_A_CALL), lineup, totals)
    for script, memory in zip(scripts, lineup.memories, strict=True):
        script.kept[:] = memory


def _step_by_step(batch: Batch, players: Sequence[Seated], steps: int, totals: Array) -> None:
    observing = batch.io.observing.item()
    batch.io.observing[0] = observing and batch.steps_in_python  # Such a step may read them.
    try:
        for _ in range(steps):
            if not (going := _going(batch)).any():
                break
            batch.actions.read_batch(batch.game.by_seat(lambda seat: actions_by(players[seat])))
            batch.operations[~going] = Operation.SKIP
            batch.step()
            totals[going] += batch.rewards[going]
    finally:
        batch.io.observing[0] = observing
        batch.operations[:] = Operation.STEP
