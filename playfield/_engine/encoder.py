"""What a learner sees of a game, and how its choices become the game's actions."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from playfield._engine.layout import Array

Encoded = dict[str, Array]  # each array has a row for each game


class Encoder(ABC):
    """One seat of a flat `Game`, as a network reads and plays it. It is a function of the games' states alone.

    `seat` counts through `game.agents`. Where the caller plays one seat, that is 0, and a built-in opponent is 1.
    """

    side: str = "player"  # the seats of one side share a network
    shapes: Mapping[str, tuple[int, ...]]  # what the network reads of one game
    critic_shapes: Mapping[str, tuple[int, ...]] = {}  # what its critic reads besides, in training alone
    choices: Any  # a `Discrete`, a `MultiDiscrete` or a bounded `Box`
    idle_choice: Any = None  # the choice that the setting `idle_bias` favours
    reads_observation = True  # False: `encode` is given None, which saves the game from writing observations

    def __init__(self, game: Any, seat: int) -> None:
        self.game, self.seat = game, seat

    @property
    def outputs(self) -> int:
        """The network gives a logit for each value of each choice, or a mean for each element of a `Box`."""
        return spaces.flatdim(self.choices)

    @abstractmethod
    def encode(self, batch: Any, observation: Any) -> Encoded:
        """The keys of `shapes`, a "mask" with an entry for each logit if some are illegal, and what `decode` needs.

        `observation` is the seat's own, for the whole batch. A built-in opponent has none.
        """

    def decode(self, encoded: Encoded, choices: Array) -> Array:
        """The seat's flat action for each row. The rows may be those of some of the games."""
        return choices

    def choices_for(self, encoded: Encoded, actions: Array) -> tuple[Array, Array]:
        """For imitation, the reverse of `decode`: each action's choice, and whether the action has one."""
        if not isinstance(self.choices, spaces.Discrete):
            raise ValueError(f"{type(self).__name__} cannot imitate: it needs a choices_for of its own")
        rows = len(actions)
        decoded = [self.decode(encoded, np.full(rows, choice)) for choice in range(self.outputs)]
        matches: Any = np.stack([(each == actions).reshape(rows, -1).all(1) for each in decoded], 1)
        matches &= encoded.get("mask", True) != 0
        return matches.argmax(1), matches.any(1)

    def for_critic(self, batch: Any) -> Encoded:
        """The keys of `critic_shapes`. They may hold what the seat cannot see."""
        return {}

    def is_out(self, batch: Any) -> Array | None:
        """For each game, whether the seat has left it while the others play on."""
        return None

    def idle(self) -> Any:
        """The seat's flat action that does nothing."""
        return self.game.of_seat(self.seat, self.game.empty_action())
