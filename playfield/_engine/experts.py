"""A scripted player in every game of a batch."""

import weakref
from typing import Any

import numpy as np
from gymnasium.vector.utils import concatenate, create_empty_array

from playfield._engine.batch import Batch
from playfield._engine.game import Policy
from playfield._engine.layout import Array
from playfield._util.params import checked_seed, unknown

_kept: "weakref.WeakKeyDictionary[Batch, dict[tuple[str, int], BatchBot]]" = weakref.WeakKeyDictionary()


def bot_named(name: Any, bots: tuple[str, ...]) -> str:
    """The game's own spelling of a scripted player's name."""
    for bot in bots:
        if bot.lower() == str(name).strip().lower():
            return bot
    raise unknown("scripted player", name, bots)


def expert_actions(batch: Batch, name: str, seed: int = 0) -> Any:
    """The player's move in every seat of every game. It keeps its plans from call to call."""
    key, bots = (bot_named(name, batch.game.bots), checked_seed(seed)), _kept.setdefault(batch, {})
    if key not in bots:
        bots[key] = BatchBot(batch, *key)
    return bots[key](batch, np.ones((batch.size, len(batch.game.agents) or 1), np.bool_))


class BatchBot:
    """`Game.batch_bot` where the game has one, and otherwise a `Game.bot` for each episode of each game."""

    def __init__(self, batch: Batch, name: str, seed: int) -> None:
        self._name, self._rng = name, np.random.default_rng(seed)
        self._at_once = batch.game.batch_bot(name, seed)
        self._policies: dict[int, Policy] = {}
        self._steps = np.zeros(batch.size, np.int64)  # when each policy was last asked

    def __call__(self, batch: Batch, wanted: Array) -> Any:
        """Batched actions. Those of the games and seats that are not `wanted` mean nothing."""
        batch.require_started()
        if self._at_once:
            return self._at_once(batch, wanted)
        buffers, steps, space = batch.look(), batch.states.clock["steps"], batch.game.action_space
        moves = {}
        for game in np.flatnonzero(wanted.any(1)).tolist() or [0]:
            if game not in self._policies or not 0 < steps[game] >= self._steps[game]:
                self._policies[game] = batch.game_at(game).bot(self._name, int(self._rng.integers(2**63)))
            self._steps[game] = steps[game]
            moves[game] = self._policies[game](_observation(batch, buffers, game), batch.state(game))
        filler = next(iter(moves.values()))
        out: Any = create_empty_array(space, batch.size)
        return concatenate(space, [moves.get(game, filler) for game in range(batch.size)], out)


def _observation(batch: Batch, buffers: Any, game: int) -> Any:
    select, agents = batch.observations.select, batch.game.agents
    by_agent = {agent: select(buffers, seat * batch.size + game) for seat, agent in enumerate(agents)}
    return by_agent or select(buffers, game)
