"""The learner's earlier selves, as its opponents."""

import copy
from collections.abc import Mapping, Sequence

import numpy as np
import torch

from playfield._engine.encoder import Encoder
from playfield._engine.layout import Array
from playfield.learn.checkpoints import under
from playfield.learn.flat import rows_of
from playfield.learn.networks import ActorCritic
from playfield.learn.seats import SeatedBatch
from playfield.learn.settings import Settings

_FORGETTING = 0.02  # the weight of each new result in a member's record
_LEAST_WEIGHT = 0.01  # keeps a member that the learner always beats in the draw


class Pool:
    """Each member is a copy of every side's network. A game meets a member with the weight (1 - score) squared."""

    def __init__(
        self,
        networks: Mapping[str, ActorCritic],
        encoders: Sequence[Encoder],
        settings: Settings,
        rng: np.random.Generator,
        generator: torch.Generator,
    ) -> None:
        self._networks, self._encoders, self._settings = networks, encoders, settings
        self._rng, self._generator, self._sides = rng, generator, list(networks)
        self.members: list[Mapping[str, ActorCritic]] = []
        self.scores = np.zeros((0, len(networks)))  # the learner's against each member, by the learner's side
        self._member_of = np.zeros(settings.n_envs, np.int64)
        widths = (networks[encoder.side] for encoder in encoders)
        self._memories = [each.tensor(np.zeros((settings.n_envs, each.memory), np.float32)) for each in widths]
        self.add()

    def add(self) -> None:
        """Copy the learner in. In a full pool it takes the place of the member that it beats most often."""
        if len(self.members) < self._settings.pool_size:
            self.members.append({})
            self.scores = np.vstack([self.scores, np.full(len(self._sides), np.inf)])
        place = int(self.scores.mean(1).argmax())
        self.members[place] = {side: copy.deepcopy(network).eval() for side, network in self._networks.items()}
        self.scores[place] = 0.5

    def note(self, game: int, side: str, score: float) -> None:
        """The learner's score, from 0 to 1, in a game that has ended."""
        place = self._member_of[game], self._sides.index(side)
        self.scores[place] += _FORGETTING * (score - self.scores[place])

    def draw(self, game: int, side: str) -> None:
        weights = (1 - self.scores[:, self._sides.index(side)]) ** 2 + _LEAST_WEIGHT
        self._member_of[game] = self._rng.choice(len(weights), p=weights / weights.sum())

    @torch.no_grad()
    def act(self, seated: SeatedBatch, wanted: Array) -> None:
        for seat, (encoder, memory) in enumerate(zip(self._encoders, self._memories, strict=True)):
            games = np.flatnonzero(wanted[:, seat])
            if not len(games):
                continue
            if seated.steps[games[0]] % self._settings.interval:
                seated.actions[seat][games] = encoder.idle()
                continue
            games = games[np.argsort(self._member_of[games], kind="stable")]
            own, ends = self._networks[encoder.side], np.bincount(self._member_of[games]).cumsum().tolist()
            inputs = own.tensors(rows_of(seated.encoded(encoder), games))
            fresh, before, results = own.tensor(seated.steps[None, games] == 0), memory[games], []
            for member, start, end in zip(self.members, [0, *ends], ends, strict=False):
                if start < end:
                    part = {key: each[start:end] for key, each in inputs.items()}
                    results.append(member[encoder.side](part, before[start:end], fresh[:, start:end]))
            memory[games] = torch.cat([after for _, _, after in results])
            distribution = own.distribution(torch.cat([outputs for outputs, _, _ in results]), inputs.get("mask"))
            seated.choose(encoder, games, distribution.sample(self._generator).cpu().numpy())

    def state(self) -> dict[str, Array]:
        return {"scores": self.scores.copy()} | {
            f"{place}/{side}/{name}": array
            for place, member in enumerate(self.members)
            for side, network in member.items()
            for name, array in network.weights().items()
        }

    def load_state(self, arrays: Mapping[str, Array]) -> None:
        """A run that had no pool begins one, with the learner as it is now."""
        scores = arrays.get("scores", np.full((1, len(self._sides)), 0.5))[: self._settings.pool_size]
        self.members, self.scores = [copy.deepcopy(dict(self._networks)) for _ in scores], scores.copy()
        for place, member in enumerate(self.members if arrays else ()):
            for side, network in member.items():
                network.eval().load_weights(under(f"{place}/{side}/", arrays))
