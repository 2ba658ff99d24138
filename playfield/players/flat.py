"""The encoder of a game that offers none: its flat observation, mask and action as they are."""

import dataclasses
import pkgutil
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from playfield._engine.actions import leaves
from playfield._engine.encoder import Encoded, Encoder
from playfield._engine.layout import Array
from playfield._engine.offers import Training
from playfield._engine.table import Table


@dataclasses.dataclass(frozen=True)
class ForeignGame(Table):
    """Stands in for the `Game` of a Gymnasium environment that is not Playfield's."""

    name: str
    observation_space: Space[Any]
    action_space: Space[Any]
    max_steps: None = None
    compact_flat: bool = True

    def empty_action(self) -> Any:
        raise NotImplementedError(f"{self.name} has no action that does nothing")


def encoder_for(offer: Training, game: Any, seat: int, flat: bool | str | None = None) -> Encoder:
    """Where `flat="bytes"` and `flat=True` differ, `flat` chooses the form that a `FlatEncoder` gives."""
    if flat and not offer.encoder and game.compact_flat == "bytes" and flat != game.config.flat:
        game = game.with_params({"flat": flat})
    make = pkgutil.resolve_name(offer.encoder) if isinstance(offer.encoder, str) else offer.encoder
    return (make or FlatEncoder)(game, seat)


def choice_counts(space: Any) -> list[int]:
    """How many values each element of a discrete action can take."""
    return [int(space.n)] if isinstance(space, spaces.Discrete) else space.nvec.ravel().tolist()


def rows_of(encoded: Encoded, games: Any) -> Encoded:
    return {key: array[games] for key, array in encoded.items()}


class FlatEncoder(Encoder):
    def __init__(self, game: Any, seat: int) -> None:
        super().__init__(game, seat)
        self.choices = game.seat_space(seat)
        found = leaves(game.of_seat(seat, game.observation_space))
        self._paths = {"/".join(path) or "observation": (path, leaf) for path, leaf in found}
        self.leaves = {key: leaf for key, (_, leaf) in self._paths.items()}
        if not all(isinstance(leaf, spaces.Box | spaces.MultiBinary) for leaf in self.leaves.values()):
            raise ValueError(f"the learner needs observations that are arrays, and {game.name} has others")
        bounded = isinstance(self.choices, spaces.Box) and self.choices.is_bounded()
        discrete = isinstance(self.choices, spaces.Discrete | spaces.MultiDiscrete) and not np.any(self.choices.start)
        if not (bounded or discrete):
            raise ValueError(f"the learner needs actions that count from 0, or a bounded Box, not {self.choices}")
        self.shapes = {key: leaf.shape for key, leaf in self.leaves.items()}
        if game.agents and any(space != self.choices for space in game.action_space.values()):
            self.side = game.agents[seat]

    @property
    def idle_choice(self) -> Any:  # type: ignore[override]
        return self.idle()

    def encode(self, batch: Any, observation: Any, mask: Array | None = None) -> Encoded:
        """`mask` takes the place of the batch's own."""
        encoded = {key: _at(observation, path) for key, (path, _) in self._paths.items()}
        if self.game.compact_flat == "bytes":
            encoded = {key: _in_form(array, self.leaves[key].dtype) for key, array in encoded.items()}
        if mask is None and batch is not None and self.game.kernels.mask:
            mask = self.game.of_seat(self.seat, batch.masks(slice(None)))
        return encoded if mask is None else encoded | {"mask": mask.reshape(len(mask), -1)}

    def choices_for(self, encoded: Encoded, actions: Array) -> tuple[Array, Array]:
        if "mask" not in encoded:
            return actions, np.ones(len(actions), np.bool_)
        places = actions.reshape(len(actions), -1) + np.cumsum([0, *choice_counts(self.choices)[:-1]])
        allowed: Any = np.take_along_axis(encoded["mask"], places, 1)
        return actions, allowed.all(1)


def _in_form(array: Array, dtype: Any) -> Array:
    """A game's bytes are 255 times the numbers of its other flat form."""
    if array.dtype == dtype:
        return array
    return np.rint(array * 255).astype(dtype) if dtype == np.uint8 else (array / 255).astype(dtype)


def _at(observation: Any, path: tuple[str, ...]) -> Array:
    for key in path:
        observation = observation[key]
    return observation
