"""How `search` compares moves, on the public calls alone. `docs/planning.md` shows these functions."""

from collections.abc import Callable
from typing import Any

import numpy as np

from playfield._engine.layout import Array

ROUNDS = 4


def weigh(env: Any, futures: Any, moves: Array, go_on: Callable[[Any], Array], seed: int) -> tuple[Array, Array]:
    """Successive halving. Returns the moves that are left, the first among them, and a row of returns for each."""
    games, left = np.arange(futures.num_envs), np.arange(len(moves))
    returns = np.zeros((len(moves), 0))
    for turn in range(ROUNDS):
        if turn > 0:
            kept = [0, *1 + np.argsort(-returns[1:].mean(1), kind="stable")[: len(left) // 2]]
            left, returns = left[kept], returns[kept]
        worlds = len(games) // len(left)
        env.fork(out=futures, seed=seed * ROUNDS + turn)
        futures.copy_games(games % worlds, games)  # Every move meets the same worlds and the same dice.
        totals = futures.step(moves[left[games // worlds % len(left)]])[1] + go_on(futures)
        returns = np.hstack([returns, totals[: len(left) * worlds].reshape(len(left), worlds)])
    return left, returns


def clearly_best(returns: Array, margin: float) -> int:
    """The first row, unless another beats it by more than `margin` standard errors."""
    gains = returns - returns[0]
    errors = gains.std(1) / np.sqrt(gains.shape[1])
    return int(np.argmax((gains.mean(1) - margin * errors).round(9)))
