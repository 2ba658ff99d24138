"""The Python around the compiled step: a `reward_fn`."""

from typing import Any

import numpy as np

from gym_generals.core.play import ACTION_SIZE
from gym_generals.duel.game import Generals
from gym_generals.migration import npc_memories
from playfield.envs import Batch, Operation
from playfield.players import Seat
from playfield.plugin import refused


class GeneralsBatch(Batch):
    game: Generals

    @property
    def steps_in_python(self) -> bool:
        return self.game.reward_fn is not None

    def step(self) -> Any:
        if not self.game.reward_fn:
            return super().step()
        clock = self.states.clock
        playing = np.flatnonzero(~((self.operations == Operation.RESET) | clock["terminated"] | clock["truncated"]))
        buffers = super().step()
        self.rewards = np.zeros_like(self.io.rewards)  # `io` keeps the game's own, which a replay can check.
        seats = range(self.rewards.shape[1])
        seen = [Seat(self, seat).observations(self.game.config.flat, playing) for seat in seats]
        for place, game in enumerate(playing.tolist()):
            self.rewards[game] = [self._reward(game, seat, seen[seat][place]) for seat in seats]
        return buffers

    def set_extra_state(self, extra: Any) -> None:
        super().set_extra_state(npc_memories(extra))

    def _reward(self, index: int, seat: int, observation: Any) -> float:
        game, state, given = self.game, self.state(index), self.actions.rows[index].tolist()
        action = given[seat]
        if not game.config.flat:
            idle, row, col, direction, split = given[seat * ACTION_SIZE : (seat + 1) * ACTION_SIZE]
            action = {"pass": idle, "cell": np.array([row, col]), "direction": direction, "split": split}
        done, info = bool(state.clock.terminated or state.clock.truncated), {"illegal_move": bool(state.illegal[seat])}
        assert game.reward_fn is not None
        reward = game.reward_fn(observation, action, done, info)
        if np.shape(reward) != () or np.asarray(reward).dtype.kind not in "biuf":
            raise refused("the result of reward_fn", "a number", reward)
        return float(reward)
