"""One player's spaces, and the two forms of an action: a dict, or the number of the move."""

from typing import Any

import numpy as np
from gymnasium import spaces

from gym_generals.maps import CITY_ARMY
from gym_generals.observe import PLANES, Observation
from gym_generals.state import MAX_ARMY
from playfield.kernels import NO_LIMIT, Array
from playfield.plugin import Board

Shape = tuple[int, int]


class Moves(spaces.Dict):
    """The space of dict actions. `sample` also takes the observation's `action_mask`, and then draws a legal move."""

    def sample(self, mask: Any = None, probability: Any = None) -> dict[str, Any]:
        if not isinstance(mask, np.ndarray):
            return super().sample(mask, probability)
        return as_dict(random_move(mask, self.np_random), mask.shape[:2])


def action_space(shape: Shape, flat: bool) -> spaces.Space[Any]:
    if flat:
        return spaces.Discrete(pass_move(shape) + 1)
    return Moves(
        [
            ("pass", spaces.Discrete(2)),
            ("cell", spaces.MultiDiscrete(list(shape))),
            ("direction", spaces.Discrete(4)),
            ("split", spaces.Discrete(2)),
        ]
    )


def observation_space(shape: Shape, max_steps: int | None, flat: bool) -> spaces.Space[Any]:
    if flat:
        return spaces.Box(0, 1, (len(PLANES), *shape), np.float32)
    cells, steps = shape[0] * shape[1], max_steps or NO_LIMIT
    most = min(cells * (CITY_ARMY + 10 + steps), MAX_ARMY)  # no cell gains more than 1 a tick on average
    counts = {"is_winner": 1, "timestep": steps}
    for side in ("owned", "opponent"):
        counts |= {f"{side}_land_count": cells, f"{side}_army_count": most}
    fields: dict[str, spaces.Space[Any]] = {
        key: spaces.Discrete(counts[key] + 1) if key in counts else spaces.Box(0, 1, shape, np.bool_)  # type: ignore[arg-type]
        for key in Observation._fields[:-1]
    }
    fields["army"] = spaces.Box(0, most, shape, np.int32)
    return spaces.Dict(observation=spaces.Dict(fields), action_mask=spaces.MultiBinary((*shape, 4)))


def flat_agent_space(shape: Shape) -> spaces.Space[Any]:
    """What an `Agent` with `flat = True` is given."""
    planes = observation_space(shape, None, flat=True)
    return spaces.Dict(observation=planes, action_mask=spaces.MultiBinary(pass_move(shape) + 1))


def board(shape: Shape) -> Board:
    """Where the cells lie in the flat spaces."""
    return Board(None, (len(PLANES), *shape), moves=8, by_cell=True, compass=True)


def pass_move(shape: Shape) -> int:
    return shape[0] * shape[1] * 8


def as_dict(move: int, shape: Shape) -> dict[str, Any]:
    idle, move = divmod(move, pass_move(shape))
    return {"pass": idle, "cell": np.array(divmod(move >> 3, shape[1])), "direction": move >> 1 & 3, "split": move & 1}


def as_dicts(moves: Array, shape: Shape) -> dict[str, Array]:
    """`as_dict` for a batch."""
    idle, moves = np.divmod(moves, pass_move(shape))
    cells = np.stack(np.divmod(moves >> 3, shape[1]), 1)
    return {"pass": idle, "cell": cells, "direction": moves >> 1 & 3, "split": moves & 1}


def as_move(numbers: list[int], shape: Shape) -> int:
    """The move in one player's part of a checked row of actions, whichever its form."""
    if len(numbers) == 1:
        return numbers[0]
    idle, row, col, direction, split = numbers
    return pass_move(shape) if idle else (row * shape[1] + col) * 8 + direction * 2 + split


def random_move(mask: Any, rng: np.random.Generator) -> int:
    """One of the moves that a mask of the shape (H, W, 4) allows, or the pass if there is none."""
    allowed = np.flatnonzero(mask)
    if not len(allowed):
        return int(mask.size * 2)
    choice, split = divmod(int(rng.integers(2 * len(allowed))), 2)
    return int(allowed[choice]) * 2 + split
