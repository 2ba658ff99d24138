"""The Python around the compiled step: an `npc` of the user's, and a `reward_fn`."""

import copy
import numbers
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np

from gym_generals.agents import Agent
from gym_generals.game import Generals
from gym_generals.play import ACTION_SIZE
from gym_generals.reader import MoveReader
from gym_generals.spaces import action_space, as_dict, as_move
from playfield.batch import Batch
from playfield.kernels.loop import Order
from playfield.layout import Array
from playfield.params import refused

# By the `id` of each npc, the batch that last started a game with it.
_engaged: "weakref.WeakValueDictionary[int, Batch]" = weakref.WeakValueDictionary()


class GeneralsBatch(Batch):
    game: Generals

    def __init__(self, game: Generals, *arguments: Any, **named: Any) -> None:
        super().__init__(game, *arguments, **named)
        npc = None if game.agents else game.players[1]
        self.npcs: list[Agent] = []  # one for each game, if the opponent is in Python
        if npc is not None:
            self.npcs = [npc] if self.size == 1 else [copy.deepcopy(npc) for _ in range(self.size)]
            self._reply = MoveReader(action_space(game.shape, npc.flat), 1, game.shape)

    def step(self) -> Any:
        if not (self.npcs or self.game.reward_fn):
            return super().step()
        self.require_started()
        clock, starting = self.states.clock, self.orders == Order.START
        playing = np.flatnonzero(~(starting | clock["terminated"] | clock["truncated"])).tolist()
        if self.npcs:
            self.actions.rows[playing, -1] = [self._ask(game) for game in playing]
        buffers = super().step()
        self._greet(starting)
        if self.game.reward_fn:
            for game in playing:
                self.desk.rewards[game] = [self._reward(game, seat) for seat in range(len(self.game.agents) or 1)]
        return buffers

    def load(self, snapshots: Sequence[Any], seeds: Sequence[int | None]) -> None:
        super().load(snapshots, seeds)
        for game in range(len(self.npcs)):
            self._engage(game)

    def close(self) -> None:
        super().close()
        for npc in self.npcs:
            if _engaged.get(id(npc)) is self:
                del _engaged[id(npc)]

    def __reduce__(self) -> tuple[Any, ...]:
        kind, arguments, snapshots = super().__reduce__()
        return kind, arguments, (snapshots, self.npcs)

    def __setstate__(self, state: Any) -> None:
        snapshots, self.npcs = state
        if snapshots:
            super().load(snapshots, ())

    def _run(self, orders: Array, setup: Array, buffers: Any) -> Any:
        super()._run(orders, setup, buffers)
        self._greet(orders == Order.START)
        return buffers

    def _greet(self, started: Array) -> None:
        """Prepare the npcs of the games that have just started."""
        for game in np.flatnonzero(started) if self.npcs else ():
            self._engage(game)
            self.npcs[game].reset()

    def _engage(self, game: int) -> None:
        """Seed a game's npc. If it is busy elsewhere, as when `SyncVectorEnv` hands one round, a copy plays here."""
        other = _engaged.get(id(self.npcs[game]), self)
        clock = other.states.clock[0]
        if other is not self and not (clock.terminated or clock.truncated):
            self.npcs[game] = copy.deepcopy(self.npcs[game])
        _engaged[id(self.npcs[game])] = self
        self.npcs[game].rng = np.random.default_rng([*self.states.rng[game].tolist(), self.states.clock[game].steps])

    def _ask(self, game: int) -> int:
        npc = self.npcs[game]
        action = npc.act(self.game.observation_for(npc, self.state(game), 1))
        try:
            self._reply.read(action)
        except ValueError as error:
            raise ValueError(f"the npc {npc.id!r} returned a malformed action: {error}") from None
        return as_move(self._reply.rows[0].tolist(), self.game.shape)

    def _reward(self, index: int, seat: int) -> float:
        game, state = self.game, self.state(index)
        size, player = 1 if game.config.flat else ACTION_SIZE, game.players[seat]
        given = self.actions.rows[index, seat * size : (seat + 1) * size].tolist()
        action: Any = as_move(given, game.shape)
        if player is not None and player.flat:
            observation = game.observation_for(player, state, seat)
        else:
            observation = game.observation(state, seat, game.config.flat)
            if not game.config.flat:
                action = as_dict(as_move([0, *given[1:]], game.shape), game.shape) | {"pass": given[0]}
        done = bool(state.clock.terminated or state.clock.truncated)
        assert game.reward_fn is not None
        reward = game.reward_fn(observation, action, done, {"illegal_move": bool(state.illegal[seat])})
        if not isinstance(np.asarray(reward).item() if np.shape(reward) == () else reward, numbers.Real):
            raise refused("the result of reward_fn", "a number", reward)
        return float(reward)
