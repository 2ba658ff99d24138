"""Action masks: their shapes, and drawing among the actions that they allow."""

import copy
import math
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from playfield._engine.layout import Array


def mask_shape(space: Any) -> Any:
    """One entry for each value that each element of the space can take; a dict of shapes for a `Dict`."""
    if isinstance(space, spaces.Dict):
        return {key: mask_shape(inner) for key, inner in space.spaces.items()}
    if isinstance(space, spaces.Discrete):
        return (int(space.n),)
    if isinstance(space, spaces.MultiDiscrete):
        return (int(space.nvec.sum()),)
    return (*space.shape, int(space.high.max()) + 1)


class MaskLayout:
    """Cuts the kernel's int8 row into the masks that the caller gets."""

    def __init__(self, shapes: Any) -> None:
        """`shapes` is an action space, or a shape, or a dict of shapes."""
        self.width = 0
        self._plan = self._place(mask_shape(shapes) if isinstance(shapes, Space) else shapes)
        self._is_whole_row = self._plan == (slice(0, self.width), (self.width,))

    def split(self, rows: Array) -> Any:
        """The masks in one row, or in a row for each game."""
        return rows if self._is_whole_row else _cut(self._plan, rows)

    def only(self, key: str) -> "MaskLayout":
        """The layout that takes one entry of this one's dict from the same rows."""
        part = copy.copy(self)
        part._plan = self._plan[key]
        return part

    def _place(self, shape: Any) -> Any:
        if isinstance(shape, dict):
            return {key: self._place(inner) for key, inner in shape.items()}
        start, self.width = self.width, self.width + math.prod(shape)
        return slice(start, self.width), shape


def _cut(plan: Any, rows: Array) -> Any:
    if type(plan) is dict:
        return {key: _cut(inner, rows) for key, inner in plan.items()}
    columns, shape = plan
    return rows[..., columns].reshape(rows.shape[:-1] + shape)


def sample_legal(space: Any, mask: Any, rng: np.random.Generator) -> Any:
    """Draw each element of an action evenly among the values that `mask` allows it, or among all if none."""
    if isinstance(space, spaces.Dict):
        return {key: sample_legal(inner, mask[key], rng) for key, inner in space.spaces.items()}
    if isinstance(space, spaces.Discrete):
        allowed = np.flatnonzero(mask)
        return int(space.start) + int(rng.choice(allowed) if len(allowed) else rng.integers(int(space.n)))
    scores = np.asarray(mask, bool) + rng.random(np.shape(mask))
    if isinstance(space, spaces.MultiDiscrete):
        picks = [part.argmax() for part in np.split(scores, np.cumsum(space.nvec)[:-1])]
        return np.reshape(picks, space.nvec.shape).astype(space.dtype) + space.start
    return scores.argmax(-1).astype(space.dtype)
