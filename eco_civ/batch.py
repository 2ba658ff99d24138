"""The Python around the compiled step: opponents that are not scripted, and a `reward_fn`."""

from typing import Any

import numpy as np

from eco_civ.game import EcoCiv
from eco_civ.opponents import opponent_for, plain_row
from eco_civ.state import Pace
from playfield.envs import Batch, Operation


class WorldBatch(Batch):
    game: EcoCiv

    def __init__(self, game: EcoCiv, *arguments: Any, **named: Any) -> None:
        super().__init__(game, *arguments, **named)
        self._opponents = {seat: opponent_for(player, game, seat) for seat, player in game.players.items()}
        self._pays = game.reward_fn is not None and game.pace != Pace.TURN  # The AEC class calls it by itself.

    def step(self) -> Any:
        if not (self._opponents or self._pays):
            return super().step()
        self.require_started()
        clock = self.states.clock
        going = ~((self.operations == Operation.RESET) | clock["terminated"] | clock["truncated"])
        playing = going[:, None] & ~self.states.players["eliminated"]
        for seat, opponent in self._opponents.items():
            if len(games := np.flatnonzero(playing[:, seat])):
                self.actions.rows[games, seat - self.game.config.num_agents] = opponent.moves(self, games)
        self.io.observing[0] |= self._pays  # `reward_fn` reads them, even if the caller does not.
        buffers = super().step()
        if self._pays:
            self.rewards = np.zeros_like(self.io.rewards)  # `io` keeps the game's own, which a replay can check.
            for seat in range(self.rewards.shape[1]):
                report = self.game.report(self.states, seat)
                for index in np.flatnonzero(playing[:, seat]).tolist():
                    observation = self.observations.select(buffers, seat * self.size + index)
                    info = plain_row(report, index)
                    self.rewards[index, seat] = self.game.own_reward(self.state(index), seat, observation, info)
        return buffers

    def extra_state(self) -> Any:
        return self._opponents

    def set_extra_state(self, extra: Any) -> None:
        self._opponents = extra or {}
