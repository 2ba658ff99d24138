"""The learner's earlier selves, as its opponents."""

import copy
from collections.abc import Mapping, Sequence

import numpy as np
import torch

from playfield._engine.encoder import Encoder
from playfield._engine.layout import Array
from playfield.learn.seats import SeatedBatch, places_of
from playfield.players.checkpoints import prefixed, under
from playfield.players.flat import rows_of
from playfield.players.networks.actor_critic import ActorCritic
from playfield.players.settings import Settings

_FORGETTING = 0.02  # the weight of each new result in a member's record
_LEAST_WEIGHT = 0.01  # keeps a member that the learner always beats in the draw


class Pool:
    """Each member is a copy of every side's network. The learner meets a member with the weight (1 - score) squared.

    As many episodes in a row as the pool has games meet the same member, so that a step needs few forward passes.
    """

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
        self._next = np.zeros(len(networks), np.int64)  # the member that each side meets next
        self._left = np.zeros(len(networks), np.int64)  # and in how many more episodes
        self._streak = max(round(settings.pool_share * settings.n_envs / len(networks)), 1)
        shape = settings.n_envs, len(encoders)
        self._memories = {side: np.zeros((*shape, each.memory), np.float32) for side, each in networks.items()}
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
        own = self._sides.index(side)
        if not self._left[own]:
            weights = (1 - self.scores[:, own]) ** 2 + _LEAST_WEIGHT
            self._next[own] = self._rng.choice(len(weights), p=weights / weights.sum())
            self._left[own] = self._streak
        self._member_of[game] = self._next[own]
        self._left[own] -= 1

    @torch.no_grad()
    def act(self, seated: SeatedBatch, wanted: Array) -> None:
        for side, own in self._networks.items():
            seats = [(each, np.flatnonzero(wanted[:, each.seat])) for each in self._encoders if each.side == side]
            if not (seats := [(encoder, games) for encoder, games in seats if len(games)]):
                continue
            games, places = places_of(seats)
            if seated.steps[games[0]] % self._settings.interval:
                for encoder, chosen in seats:
                    seated.actions[encoder.seat][chosen] = encoder.idle()
                continue
            encoded, memory = own.read_from(seated.inputs(seats)), self._memories[side]
            outputs, members = np.empty((len(games), len(own.offset)), np.float32), self._member_of[games]
            for member in set(members.tolist()):
                rows = np.flatnonzero(members == member)
                at, fresh = (games[rows], places[rows]), own.tensor(seated.steps[None, games[rows]] == 0)
                found, _, after = self.members[member][side](
                    own.tensors(rows_of(encoded, rows)), own.tensor(memory[at]), fresh
                )
                outputs[rows], memory[at] = found.cpu().numpy(), after.cpu().numpy()
            distribution = own.distribution(
                own.tensor(outputs), own.tensor(encoded["mask"]) if "mask" in encoded else None
            )
            seated.choose_all(seats, distribution.sample(self._generator).cpu().numpy())

    def in_play(self) -> dict[str, Array]:
        """The live arrays that follow the games in progress."""
        draws = {"member_of": self._member_of, "next": self._next, "left": self._left}
        return draws | prefixed("memory/", self._memories)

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
