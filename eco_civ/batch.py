"""The Python around the compiled step: a `reward_fn`."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from eco_civ.game import EcoCiv
from eco_civ.state import Pace
from playfield.envs import Batch, Operation, plain_row

CheckpointOpponent = FunctionOpponent = SimpleNamespace  # A pickle of release 0.2.0 has one for each such opponent.


class WorldBatch(Batch):
    game: EcoCiv

    @property
    def steps_in_python(self) -> bool:
        return self.game.reward_fn is not None

    def step(self) -> Any:
        if self.game.reward_fn is None or self.game.pace == Pace.TURN:  # The AEC class calls it by itself.
            return super().step()
        self.require_started()
        clock = self.states.clock
        going = ~((self.operations == Operation.RESET) | clock["terminated"] | clock["truncated"])
        playing = going[:, None] & ~self.states.players["eliminated"]
        self.io.observing[0] = True  # `reward_fn` reads them, even if the caller does not.
        buffers = super().step()
        self.rewards = np.zeros_like(self.io.rewards)  # `io` keeps the game's own, which a replay can check.
        for seat in range(self.rewards.shape[1]):
            report = self.game.report(self.states, seat)
            for index in np.flatnonzero(playing[:, seat]).tolist():
                observation = self.observations.select(buffers, seat * self.size + index)
                info = plain_row(report, index)
                self.rewards[index, seat] = self.game.own_reward(self.state(index), seat, observation, info)
        return buffers

    def set_extra_state(self, extra: Any) -> None:
        kept = dict(extra or {})
        for seat, each in kept.items():
            if isinstance(each, CheckpointOpponent):
                kept[seat] = each._policy.memory if hasattr(each, "_policy") else ()
        super().set_extra_state(kept)
