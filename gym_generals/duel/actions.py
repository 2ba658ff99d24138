"""An action of the duel is a dict, whose five numbers are those of the other games."""

from operator import index
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from gym_generals.core.actions import random_move
from gym_generals.core.cells import Shape, pass_move
from playfield.envs import ActionReader


class Moves(spaces.Dict):
    """The space of dict actions. `sample` also takes the observation's `action_mask`, and then draws a legal move."""

    def sample(self, mask: Any = None, probability: Any = None) -> dict[str, Any]:
        if not isinstance(mask, np.ndarray):
            return super().sample(mask, probability)
        return as_dict(random_move(mask, self.np_random), mask.shape[:2])


def move_space(shape: Shape) -> Moves:
    return Moves(
        [
            ("pass", spaces.Discrete(2)),
            ("cell", spaces.MultiDiscrete(list(shape))),
            ("direction", spaces.Discrete(4)),
            ("split", spaces.Discrete(2)),
        ]
    )


def as_dict(move: Any, shape: Shape) -> dict[str, Any]:
    """The action for the number of a move, or a batch's for an array of them."""
    idle, move = divmod(move, pass_move(shape))
    cell = np.array(divmod(move >> 3, shape[1])).T
    return {"pass": idle, "cell": cell, "direction": move >> 1 & 3, "split": move & 1}


class DictReader(ActionReader):
    """With `reply`, the rows end in one more column than the caller fills: the move of an opponent in Python."""

    def __init__(self, space: Space[Any], size: int, shape: Shape, reply: bool = False) -> None:
        super().__init__(space, size, spaces.Discrete(pass_move(shape) + 1) if reply else None)
        if reply:
            self.rows[:, -1] = pass_move(shape)
        self._shape, self._takes_dict = shape, isinstance(space, Moves)
        self._write = self.writer(5)

    def read(self, action: Any) -> None:
        """A dict of integers in range is taken at once. Anything else gets the general checks and their messages."""
        if self._takes_dict and type(action) is dict and len(action) == 4:
            try:
                cell = action["cell"]
                row, col = cell.tolist() if type(cell) is np.ndarray else cell if type(cell) is tuple else ()
                row, col, direction = index(row), index(col), index(action["direction"])
                idle, split = index(action["pass"]), index(action["split"])
            except (KeyError, TypeError, ValueError):
                pass
            else:
                height, width = self._shape
                if 0 <= row < height and 0 <= col < width and 0 <= direction < 4 and 0 <= idle < 2 and 0 <= split < 2:
                    return self._write(idle, row, col, direction, split)
        super().read(action)
