"""The Python around the compiled step: the opponents that are trained, or are the user's own."""

import copy
import dataclasses
from typing import Any

import numpy as np

from gym_generals.agents import Agent
from gym_generals.config import CHAMPION, PYTHON
from gym_generals.multiplayer.encoder import MultiplayerEncoder
from gym_generals.multiplayer.game import Multiplayer
from gym_generals.spaces import pass_move
from gym_generals.trained import champion
from playfield.envs import Batch, Operation, reseed
from playfield.kernels import Array
from playfield.learn import TrainedPolicy, checkpoints


class MultiplayerBatch(Batch):
    game: Multiplayer

    def __init__(self, game: Multiplayer, *arguments: Any, **named: Any) -> None:
        super().__init__(game, *arguments, **named)
        self._agents: dict[int, list[Agent]] = {}  # by seat, a copy for each game
        self._policies: dict[int, TrainedPolicy] = {}
        self._mirrors: dict[bool, Batch] = {}
        for seat, opponent in game.outside.items():
            if isinstance(opponent, Agent):
                self._agents[seat] = [copy.deepcopy(opponent) for _ in range(self.size)]
            elif opponent != PYTHON:  # A replay has that name for those whose moves are in its rows.
                checkpoint = champion(site=True) if opponent == CHAMPION else checkpoints.load(opponent)
                self._policies[seat] = TrainedPolicy(checkpoint, self._every_seat(flat=True), seat)

    def step(self) -> Any:
        if not (self._agents or self._policies):
            return super().step()
        self.require_started()
        clock, starting = self.states.clock, self.operations == Operation.RESET
        playing = ~(starting | clock["terminated"] | clock["truncated"])
        given, dead = self.actions.rows[:, -self.game.players :], self.states.players["dead"]
        for seat, policy in self._policies.items():
            given[:, seat] = self._decide(seat, policy)
        for seat in self._agents:
            given[:, seat] = self._ask(seat, np.flatnonzero(playing & ~dead[:, seat]).tolist())
        buffers = super().step()
        self.on_reset(starting)
        return buffers

    def on_reset(self, started: Array) -> None:
        for seat, agents in self._agents.items():
            for game in np.flatnonzero(started).tolist():
                self._seed(seat, game)
                agents[game].reset()

    def on_restore(self, first: bool) -> None:
        if first:
            return self.on_reset(np.ones(self.size, np.bool_))
        for seat in self._agents:
            for game in range(self.size):
                self._seed(seat, game)

    def extra_state(self) -> dict[int, list[Agent]]:
        return self._agents

    def set_extra_state(self, extra: dict[int, list[Agent]]) -> None:
        self._agents = extra

    def _seed(self, seat: int, game: int) -> None:
        seed = [*self.states.rng[game].tolist(), self.states.clock[game].steps, seat]
        reseed(self._agents[seat][game], np.random.default_rng(seed))

    def _decide(self, seat: int, policy: TrainedPolicy) -> Array:
        if isinstance(policy.encoder, MultiplayerEncoder):
            return policy.act(self)
        mirror = self._mirror(flat=True)
        planes = mirror.observations.select(mirror.look(), slice(seat * self.size, (seat + 1) * self.size))
        return policy.act(mirror, planes)

    def _ask(self, seat: int, games: list[int]) -> Array:
        agents, moves = self._agents[seat], np.full(self.size, pass_move(self.game.shape))
        mirror = self._mirror(bool(agents[0].flat))
        buffers, name = mirror.look(), mirror.game.agents[seat]
        for game in games:
            observation = mirror.observations.select(buffers, seat * self.size + game)
            if agents[game].flat:
                observation = {"observation": observation, "action_mask": mirror.masks(game)[name]}
            action = agents[game].act(observation)
            try:
                moves[game] = self.game.move_in(action, agents[game].flat)
            except ValueError as error:
                raise ValueError(f"the opponent {agents[game].id!r} returned a malformed action: {error}") from None
        return moves

    def _mirror(self, flat: bool) -> Batch:
        """The same games with the caller in every seat, from which an opponent gets its observation."""
        if flat not in self._mirrors:
            self._mirrors[flat] = Batch(self._every_seat(flat), self.size)
            self._mirrors[flat].reset([0] * self.size)
        for mirrored, own in zip(self._mirrors[flat].states, self.states, strict=True):
            mirrored[...] = own
        return self._mirrors[flat]

    def _every_seat(self, flat: bool) -> Multiplayer:
        return type(self.game)(dataclasses.replace(self.game.config, flat=flat, opponents="random"), every_seat=True)
