"""Who plays each seat of each game in training."""

from collections.abc import Sequence

import numpy as np

from playfield._engine.layout import Array
from playfield.learn.players import NamedPlayer
from playfield.learn.ppo.pool import Pool
from playfield.learn.seats import SeatedBatch
from playfield.players.checkpoints import prefixed
from playfield.players.settings import Settings


class Lineups:
    """A game is for the learner alone, or for one seat of it against the pool or against the `opponents`.

    That much is fixed, so that each side's rollout has the same rows throughout. Each episode draws its opponent.
    """

    def __init__(
        self,
        settings: Settings,
        seated: SeatedBatch,
        opponents: Sequence[NamedPlayer],
        own_seats: Sequence[int],
        rng: np.random.Generator,
    ) -> None:
        self._seated = seated
        self.opponents = opponents
        self._rng = rng
        size = seated.size
        self.pool: Pool | None = None
        share = settings.opponent_share if settings.self_play else 1
        fixed = round(share * size) if opponents else 0
        pooled = round(settings.pool_share * (size - fixed)) if settings.self_play else 0
        if opponents and not fixed:
            raise ValueError(f"opponent_share={share:g} leaves none of the {size} games to the opponents")
        games = np.arange(size)
        self._fixed, self.pooled = games >= size - fixed, (games >= size - fixed - pooled) & (games < size - fixed)
        self.learning = np.ones((size, len(seated.seats)), np.bool_)
        for chosen, seats in (self.pooled, seated.seats), (self._fixed, own_seats):
            self.learning[chosen] = False
            self.learning[chosen, np.resize(seats, chosen.sum())] = True
        if settings.self_play and not self.learning.any(0).all():
            raise ValueError(
                "self-play leaves a seat that the learner never takes: raise n_envs or lower opponent_share"
            )
        self._opponent_of = np.where(self._fixed, rng.integers(len(opponents) or 1, size=size), -1)

    def act(self) -> bool:
        """Let the others choose their actions. Returns whether there are any."""
        if self.pool:
            self.pool.act(self._seated, ~self.learning & self.pooled[:, None])
        for index, opponent in enumerate(self.opponents):
            if (games := self._opponent_of == index).any():
                opponent.act(self._seated, ~self.learning & games[:, None])
        return bool(self.pool or self.opponents)

    def in_play(self) -> dict[str, Array]:
        """The live arrays that follow the games in progress."""
        return {"opponent_of": self._opponent_of} | prefixed("pool/", self.pool.in_play() if self.pool else {})

    def draw(self, game: int, side: str, score: float | None) -> None:
        """Choose the opponent of a game's next episode, after one in which the learner's `side` had this score."""
        if self._fixed[game]:
            self._opponent_of[game] = self._rng.integers(len(self.opponents))
        elif self.pool and self.pooled[game]:
            if score is not None:
                self.pool.note(game, side, score)
            self.pool.draw(game, side)
