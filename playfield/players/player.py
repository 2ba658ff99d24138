"""What every kind of player can do: take a seat in a batch, or be the agent of one environment."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from playfield._engine.actions import first_action
from playfield._engine.seats import Seat, Seated
from playfield.envs.base import EnvBase
from playfield.players.checkpoints import Checkpoint

Agent = Callable[[Any, Mapping[str, Any]], Any]  # (observation, info) -> action
FIRST_GAME = np.zeros(1, np.int64)


class Player(ABC):
    """What a name or an object of the user's stands for. It holds no game in progress; see `player_for`."""

    checkpoint: Checkpoint | None = None
    flat = False  # whether it needs the spaces of `flat=True`
    can_be_forked = True  # whether it can be an opponent in copies of a game

    def __init__(self, name: str, given: Any = None) -> None:
        self.name, self.given = name, name if given is None else given

    @property
    def label(self) -> str:
        """A short name, for tables."""
        return self.name

    @abstractmethod
    def seated(self, seat: Seat, seed: int | None) -> Seated:
        """The player in one seat of every game of a batch. Raises ValueError if it does not fit."""

    def agent(self, env: Any, seed: int, seat: int = 0) -> Agent:
        """The player of a Gymnasium environment, or of one seat of a PettingZoo game, for one episode."""
        return SeatedAgent(self.seated(seat_in(env, seat, self.name), seed))

    def to_pickle(self) -> Any:
        """What `player_for` makes this player of again: plain data, or the user's own object."""
        return self.given


class SeatedAgent:
    """Plays a batch of one game. It looks at the game itself, and not at the observation that it is given."""

    def __init__(self, seated: Seated) -> None:
        self.seated = seated

    def __call__(self, observation: Any, info: Mapping[str, Any]) -> Any:
        return action_of(self.seated.moves(FIRST_GAME), self.seated.seat)

    def close(self) -> None:
        self.seated.end(FIRST_GAME)


def is_ours(env: Any) -> bool:
    return isinstance(env.unwrapped, EnvBase)


def seat_in(env: Any, index: int, player: str) -> Seat:
    if not is_ours(env):
        raise ValueError(f"{player} can play only Playfield's own games")
    return Seat(env.unwrapped.batch, index)


def action_of(moves: Any, seat: Seat) -> Any:
    """The seat's action in a single game, from a batch of one move."""
    actions, candidates = seat.game.actions_of(moves, seat.index), seat.batch.candidates
    return first_action(candidates.choices_for(actions) if candidates else actions)
