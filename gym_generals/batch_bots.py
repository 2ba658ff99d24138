"""A built-in player in the caller's seats of a whole batch, in any of this package's games."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gym_generals.bots import choose
from gym_generals.config import BOTS, Config
from gym_generals.spaces import pass_move
from gym_generals.state import PLAN
from gym_generals.view import View
from playfield.kernels import Array, Kernel, compiled, row
from playfield.learn import TrainedPolicy, checkpoints
from playfield.plugin import Encoder

_SPLIT_PROB, _IDLE_PROB = Config.npc_split_prob, Config.npc_idle_prob
_loops: dict[tuple[Kernel, type], Kernel] = {}


class OneState(NamedTuple):
    """One game, in the form in which a batch has many."""

    game: Any
    states: Any
    size: int = 1

    @classmethod
    def of(cls, game: Any, state: Any) -> "OneState":
        return cls(game, state._make(np.asarray(each)[None] for each in state))


def run(loop: Kernel, batch: Any, *arguments: Any) -> None:
    """Call `loop(states, rules, *arguments)`, with one compilation for batches of any size and any map."""
    key, rules = (loop, type(batch.states)), batch.game.rules
    if key not in _loops:
        _loops[key] = compiled(loop, batch.game.layout.allocate(2)[1], rules, *arguments).unchecked
    _loops[key](batch.states, rules, *arguments)


class ScriptedMoves:
    """Called with a batch and the games and seats that are wanted, it gives their moves, by game and seat."""

    def __init__(self, name: str, seed: int) -> None:
        self._bot, self._rng = BOTS.index(name), np.random.default_rng(seed)
        self._plans = np.zeros((0, 0), PLAN)

    def __call__(self, batch: Any, wanted: Array) -> Array:
        if self._plans.shape != wanted.shape:
            self._plans = np.zeros(wanted.shape, PLAN)
        self._plans[batch.states.clock["steps"] == 0] = 0
        moves = np.full(wanted.shape, pass_move(batch.game.shape))
        words = self._rng.bit_generator.random_raw(2).view(np.uint32)
        run(_choose_all, batch, self._bot, words, self._plans, np.array(wanted, np.bool_, order="C"), moves)
        return moves


class TrainedMoves:
    """The same for a checkpoint, with an encoder for each seat."""

    def __init__(self, checkpoint: checkpoints.Checkpoint, encoders: Sequence[Encoder], seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._policies = [TrainedPolicy(checkpoint, None, each.seat, each) for each in encoders]

    def __call__(self, batch: Any, wanted: Array) -> Array:
        moves = np.full(wanted.shape, pass_move(batch.game.shape))
        for seat, games in enumerate(wanted.T):
            if games.any():
                moves[games, seat] = self._policies[seat].act(batch, games=games, rng=self._rng)
        return moves


def _choose_all(states: Any, rules: Any, bot: int, rng: Array, plans: Array, wanted: Array, moves: Array) -> None:
    for game in range(len(wanted)):
        state = row(states, game)
        for seat in range(wanted.shape[1]):
            if wanted[game, seat]:
                known, army, plan = row(state.known, seat), row(state.known_army, seat), plans[game, seat]
                view = View(known, army, rules.neighbours, state.clock.steps, rng, plan, state.work, state.moves)
                moves[game, seat] = choose(view, bot, _SPLIT_PROB, _IDLE_PROB)
