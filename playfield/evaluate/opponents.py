"""Any name that `--agent` takes, as the player of a training batch's other seats."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from playfield._engine.layout import Array
from playfield.envs.vector import row_of
from playfield.evaluate.agents import Agent, Player, Seat, is_command
from playfield.learn.imitation.demonstrations import flat_action
from playfield.learn.players import batch_player
from playfield.learn.seats import BatchPlayer, SeatedBatch
from playfield.players import checkpoints
from playfield.players.settings import training_for


def any_player(env_id: str, name: str, seated: SeatedBatch, seats: Sequence[int], seed: int) -> BatchPlayer:
    if is_command(name):
        raise ValueError(f"{name} cannot be an opponent in training: it would need a process for each game")
    if ":" not in name or checkpoints.is_checkpoint(name):
        return batch_player(name, seated, seats, seed)
    return _CalledPlayer(env_id, Player.named(name), seated, seats, seed)


class _CalledPlayer:
    """The user's own code, with an agent for each episode. It sees each game through a copy, in the form it wants."""

    def __init__(self, env_id: str, player: Player, seated: SeatedBatch, seats: Sequence[int], seed: int) -> None:
        self._player, self._rng, self._flatten = player, np.random.default_rng(seed), training_for(env_id).flatten
        params = {**seated.game.params(), "flat": player.flat}
        self._copy = type(seated.envs.unwrapped)(1, num_threads=1, autoreset_mode="Disabled", **params)
        self._agents: dict[tuple[int, int], Agent] = {}
        player.agent(_CopySeat(self._copy, seats[0]), seed)  # A player that cannot be called is refused now.

    def act(self, seated: SeatedBatch, wanted: Array) -> None:
        copy = self._copy
        for game, seat in np.argwhere(wanted).tolist():
            name = copy.agents[seat]
            if (game, seat) not in self._agents or seated.steps[game] == 0:
                self._agents[game, seat] = self._player.agent(_CopySeat(copy, seat), int(self._rng.integers(2**63)))
            copy.set_state([seated.batch.save(game)])
            action = self._agents[game, seat](row_of(copy.observe()[name], 0), seated.info(game, seat))
            if self._flatten and not self._player.flat:
                action = self._flatten(copy.game, name, action)
            seated.actions[seat][game] = flat_action(seated.game.action_space[name], action)


class _CopySeat(Seat):
    def __init__(self, envs: Any, index: int) -> None:
        self.env, self.game, self.index = envs, envs.game, index

    def mask(self) -> Any:
        return row_of(self.env.action_masks()[self.env.agents[self.index]], 0)
