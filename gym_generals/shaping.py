"""What `playfield train` pays general A for besides wins, which are too rare to start learning from."""

import functools

import numpy as np

from gym_generals.state import OWN, STRUCTURE, State, neighbours
from playfield.kernels import Array

_MARCH = 1.5  # the worth of moving the whole army across the board, in boards of land
_SMALL_ARMY = 20  # keeps the first few soldiers' steps from counting as the whole army's


def progress(shape: tuple[int, int], states: State) -> Array:
    """For each game of a batch: the lead in land, less the army's mean way to the other general."""
    land, targets = states.players["land"], states.players["general"][:, 1].tolist()
    walls = states.board & STRUCTURE
    ways = np.array([_ways(shape, row.tobytes(), target) for row, target in zip(walls, targets, strict=True)])
    army = np.where(states.known[:, 0] & OWN, states.army, 0)
    mean_way = (army * ways).sum(1) / (army.sum(1) + _SMALL_ARMY)
    return (land[:, 0] - land[:, 1]) / (shape[0] * shape[1]) - _MARCH * mean_way / sum(shape)


@functools.lru_cache(maxsize=1024)
def _ways(shape: tuple[int, int], walls: bytes, target: int) -> Array:
    """Each cell's steps to `target` around mountains and cities. A cell that is cut off counts as far away."""
    sides, ways, queue = neighbours(*shape).tolist(), {target: 0}, [target]
    for cell in queue:
        for side in sides[cell]:
            if side not in ways:
                ways[side] = ways[cell] + 1
                if not walls[side]:
                    queue.append(side)
    return np.array([ways.get(cell, sum(shape)) for cell in range(len(walls))])
