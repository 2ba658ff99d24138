"""The spaces of tower defense."""

from typing import Any

import numpy as np
from gymnasium import spaces

from gym_td import observe
from gym_td.config import BYTES, Config
from playfield.envs import sample_legal

ATTACKER, DEFENDER = "Attacker", "Defender"


class MaskedBox(spaces.Box):
    """`sample` also takes the array of `action_masks`, as PettingZoo's loop passes it."""

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        return super().sample(mask, probability) if mask is None else sample_legal(self, mask, self.np_random)


class MaskedMultiDiscrete(spaces.MultiDiscrete):  # type: ignore[type-arg]
    """Likewise. Gymnasium's own form of a mask, a tuple, works too."""

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if isinstance(mask, np.ndarray):
            return sample_legal(self, mask, self.np_random)
        return super().sample(mask, probability)


def move_count(config: Config) -> int:
    return (config.tower_types + 2) * config.map_size**2


def flat_defense(config: Config, moves: Any) -> Any:
    """One move, or an array with one for each game, as the defender's flat action."""
    if not config.allow_multiple_actions:
        return moves
    return (np.arange(move_count(config)) == np.expand_dims(moves, -1)).astype(np.int64)


def observation_space(config: Config) -> spaces.Space[Any]:
    n, planes, facts = config.map_size, observe.plane_count(config), observe.fact_count(config)
    if not config.flat:
        return spaces.Box(0, 1, (planes + facts, n, n), np.float32)
    shape = (planes * n * n,)
    cells = spaces.Box(0, 255, shape, np.uint8) if config.flat == BYTES else spaces.Box(0, 1, shape, np.float32)
    return spaces.Dict(planes=cells, facts=spaces.Box(0, 1, (facts,), np.float32))


def side_space(config: Config, side: str) -> Any:
    shape: tuple[int, ...]
    if side == ATTACKER:
        high, shape = config.enemy_types, (config.max_num_of_roads, config.max_cluster_length)
    elif config.allow_multiple_actions:
        high, shape = 1, (config.tower_types + 2, config.map_size, config.map_size)
    else:
        return spaces.Discrete(move_count(config) + 1)
    return MaskedMultiDiscrete(np.full(shape, high + 1).ravel()) if config.flat else MaskedBox(0, high, shape, np.int64)
