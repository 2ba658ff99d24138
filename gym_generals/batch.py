"""The Python around the compiled step: an `npc` of the user's, and a `reward_fn`."""

import copy
import weakref
from typing import Any

import numpy as np

from gym_generals.agents import Agent
from gym_generals.game import Generals
from gym_generals.play import ACTION_SIZE
from gym_generals.trained import ChampionAgent, TrainedAgent, TrainedNpc
from playfield.envs import Batch, Operation, reseed
from playfield.kernels import Array
from playfield.plugin import refused

# By the `id` of each npc, the batch that last started a game with it.
_engaged: "weakref.WeakValueDictionary[int, Batch]" = weakref.WeakValueDictionary()


class GeneralsBatch(Batch):
    game: Generals

    def __init__(self, game: Generals, *arguments: Any, **named: Any) -> None:
        super().__init__(game, *arguments, **named)
        npc = None if game.agents else game.players[1]
        self.npcs: list[Agent] = []  # one for each game, if the opponent is in Python
        self._trained: TrainedNpc | None = None  # in their place, if it is a checkpoint
        if isinstance(npc, TrainedAgent) and type(npc) in (TrainedAgent, ChampionAgent) and "act" not in vars(npc):
            self._trained = TrainedNpc(npc, game)
        elif npc is not None:
            self.npcs = [npc] if self.size == 1 else [copy.deepcopy(npc) for _ in range(self.size)]

    def replace_game(self, game: Any) -> None:
        super().replace_game(game)
        self._trained = self._trained and TrainedNpc(game.players[1], game)

    def step(self) -> Any:
        if self._trained:
            self.require_started()
            self.actions.rows[:, -1] = self._trained.moves(self)
        if not (self.npcs or self.game.reward_fn):
            return super().step()
        self.require_started()
        clock, starting = self.states.clock, self.operations == Operation.RESET
        playing = np.flatnonzero(~(starting | clock["terminated"] | clock["truncated"])).tolist()
        if self.npcs:
            self.actions.rows[playing, -1] = [self._ask(game) for game in playing]
        buffers = super().step()
        self.on_reset(starting)
        if self.game.reward_fn:
            self.rewards = np.zeros_like(self.io.rewards)  # `io` keeps the game's own, which a replay can check.
            for game in playing:
                self.rewards[game] = [self._reward(game, seat) for seat in range(self.rewards.shape[1])]
        return buffers

    def on_reset(self, started: Array) -> None:
        for game in np.flatnonzero(started).tolist() if self.npcs else ():
            self._engage(game)
            self.npcs[game].reset()

    def on_restore(self, first: bool) -> None:
        for game in range(len(self.npcs)):
            self._engage(game)
            if first:
                self.npcs[game].reset()

    def extra_state(self) -> Any:
        return self._trained.policy.memory if self._trained else self.npcs

    def set_extra_state(self, extra: Any) -> None:
        if not self._trained:
            self.npcs = extra
        elif isinstance(extra, np.ndarray):  # A pickle of version 1 has a copy of the agent for each game.
            self._trained.policy.memory = extra

    def close(self) -> None:
        super().close()
        for npc in self.npcs:
            if _engaged.get(id(npc)) is self:
                del _engaged[id(npc)]

    def _engage(self, game: int) -> None:
        """Seed a game's npc. If it is busy elsewhere, as when `SyncVectorEnv` hands one round, a copy plays here."""
        other = _engaged.get(id(self.npcs[game]), self)
        clock = other.states.clock[0]
        if other is not self and not (clock.terminated or clock.truncated):
            self.npcs[game] = copy.deepcopy(self.npcs[game])
        _engaged[id(self.npcs[game])] = self
        seed = [*self.states.rng[game].tolist(), self.states.clock[game].steps]
        reseed(self.npcs[game], np.random.default_rng(seed))

    def _ask(self, game: int) -> int:
        npc = self.npcs[game]
        action = npc.act(self.game.observation_for(npc, self.state(game), 1))
        try:
            return self.game.move_in(action, npc.flat)
        except ValueError as error:
            raise ValueError(f"the npc {npc.id!r} returned a malformed action: {error}") from None

    def _reward(self, index: int, seat: int) -> float:
        game, state, given = self.game, self.state(index), self.actions.rows[index].tolist()
        action = given[seat]
        if not game.config.flat:
            idle, row, col, direction, split = given[seat * ACTION_SIZE : (seat + 1) * ACTION_SIZE]
            action = {"pass": idle, "cell": np.array([row, col]), "direction": direction, "split": split}
        done, info = bool(state.clock.terminated or state.clock.truncated), {"illegal_move": bool(state.illegal[seat])}
        assert game.reward_fn is not None
        reward = game.reward_fn(game.observation(state, seat, game.config.flat), action, done, info)
        if np.shape(reward) != () or np.asarray(reward).dtype.kind not in "biuf":
            raise refused("the result of reward_fn", "a number", reward)
        return float(reward)
