"""A built-in player in the caller's seats of a whole batch."""

from typing import Any

import numpy as np

from gym_generals.bots import choose
from gym_generals.config import BOTS, Config
from gym_generals.encoder import CandidateEncoder
from gym_generals.spaces import pass_move
from gym_generals.state import PLAN, Rules
from gym_generals.trained import champion
from gym_generals.view import View
from playfield.kernels import Array, compiled, row
from playfield.learn import TrainedPolicy

_SPLIT_PROB, _IDLE_PROB = Config.npc_split_prob, Config.npc_idle_prob


class ScriptedMoves:
    """Called with a batch and the games and seats that are wanted, it gives their moves, by game and seat."""

    def __init__(self, name: str, seed: int) -> None:
        self._bot, self._rng = BOTS.index(name), np.random.default_rng(seed)
        self._plans, self._loop = np.zeros((0, 2), PLAN), None

    def __call__(self, batch: Any, wanted: Array) -> Array:
        if len(self._plans) != batch.size:
            self._plans = np.zeros((batch.size, 2), PLAN)
        self._plans[batch.states.clock["steps"] == 0] = 0
        moves = np.full(wanted.shape, pass_move(batch.game.shape))
        words = self._rng.bit_generator.random_raw(2).view(np.uint32)
        arguments = batch.states, batch.game.rules, self._bot, words, self._plans, np.array(wanted, order="C"), moves
        loop: Any = self._loop or compiled(_choose_all, *arguments).unchecked
        self._loop = loop if batch.size > 1 else None  # A reset may move a lone game to a state of another shape.
        loop(*arguments)
        return moves


class ChampionMoves:
    def __init__(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._policies = [TrainedPolicy(champion(), None, seat, CandidateEncoder(None, seat)) for seat in range(2)]

    def __call__(self, batch: Any, wanted: Array) -> Array:
        moves = np.full(wanted.shape, pass_move(batch.game.shape))
        for seat, games in enumerate(wanted.T):
            if games.any():
                moves[games, seat] = self._policies[seat].act(batch, games=games, rng=self._rng)
        return moves


def _choose_all(states: Any, rules: Rules, bot: int, rng: Array, plans: Array, wanted: Array, moves: Array) -> None:
    for game in range(len(wanted)):
        state = row(states, game)
        for seat in range(wanted.shape[1]):
            if wanted[game, seat]:
                known, army, plan = row(state.known, seat), row(state.known_army, seat), plans[game, seat]
                view = View(known, army, rules.neighbours, state.clock.steps, rng, plan, state.work, state.moves)
                moves[game, seat] = choose(view, bot, _SPLIT_PROB, _IDLE_PROB)
