"""How large a batch may be."""

import math
from typing import Any

from gymnasium import Space

from playfield._engine.actions import leaves
from playfield._engine.game import Game

MAX_GAMES = 2**20
MAX_BYTES = 16 * 2**30  # the most memory that a batch may take
_BOOKKEEPING = 400  # bytes for each game: rewards, flags, and its seed during a reset


def bytes_for_each_game(game: Game, copies: int, vector: bool) -> int:
    """The state, and what a step takes and returns. `copies` sets of observations are alive at once."""
    observations = sum(_elements(leaf) * leaf.dtype.itemsize for leaf in _boxes(game.observation_space))
    observations += 4 * sum(map(_elements, _boxes(game.observation_space))) * vector
    actions = 8 * sum(map(_elements, _boxes(game.action_space)))
    masks = game.mask_layout().width if game.kernels.mask else 0
    info = _info_bytes(game.info(game.layout.allocate(1)[1]))
    # A step's actions, masks and `info` are alive while the next are made, and the engine has its own actions.
    return game.layout.dtype.itemsize + copies * (observations + info) + 3 * actions + 2 * masks + _BOOKKEEPING


def bytes_of_bounds(space: Space[Any]) -> int:
    """What each game adds while a batched space is made: `low` and `high`, twice, and whether each is finite."""
    return sum(_elements(leaf) * (4 * leaf.dtype.itemsize + 4) for leaf in _boxes(space))


def require_room(size: int, each: int, purpose: str = "") -> None:
    if size * each > MAX_BYTES:
        needed, limit = size * each / 2**30, MAX_BYTES // 2**30
        raise ValueError(
            f"num_envs={size} needs {needed:.1f} GiB{purpose}; the limit is {limit} GiB, or {MAX_BYTES // each:,} games"
        )


def _boxes(space: Space[Any]) -> list[Any]:
    return [leaf for _, leaf in leaves(space)]


def _elements(leaf: Any) -> int:
    return math.prod(leaf.shape)


def _info_bytes(views: Any) -> int:
    return sum(map(_info_bytes, views.values())) if isinstance(views, dict) else max(views.nbytes, 8) + 1
