"""Every reachable world of a map and where each action leads, found by running the rules."""

import functools
from typing import NamedTuple

import numpy as np

from gym_alttp_gridworld.codes import sizes
from gym_alttp_gridworld.config import Config
from gym_alttp_gridworld.maps import ACTION_COUNT, STANDARD
from gym_alttp_gridworld.rules import act, count, hidden_reward, restore_map
from gym_alttp_gridworld.state import TALLY, WORLD, Crystal, Heart, Rules, rulebook, rules
from playfield.kernels import Array, Record, compiled, row

MAX_TABLE = 2**19  # a map's cells, times the ways in which its blocks may stand
_KEY = ("blocks", "row", "column", "crystal", "heart")


class Model(NamedTuple):
    """World 0 is the start. The tables have the axes (world, action), and in them every arrow is deadly."""

    worlds: Array
    numbers: Array  # by the fields of `_KEY`: the world's number, or -1
    successors: Array
    events: Array
    hidden_rewards: Array
    tallies: Array  # what the action adds to each count, along a last axis

    def number(self, world: Record) -> int:
        found = int(self.numbers[_key(world)])
        if found < 0:
            raise ValueError("this position cannot be reached from the start")
        return found


def require_small(map: str) -> None:
    rows, columns, blocks = sizes(map)
    if rows * columns << blocks > MAX_TABLE:
        raise ValueError(
            "the map has too many positions for the solver, the scripts and the Q-table: with its "
            f"{rows * columns} cells it may have {(MAX_TABLE // (rows * columns)).bit_length() - 2} tiles of ice"
        )


@functools.lru_cache(maxsize=4)
def model(map: str = STANDARD) -> Model:
    require_small(map)
    config, (rows, columns, blocks) = Config(map=map), sizes(map)
    frontier = np.zeros(1, WORLD)
    restore_map(frontier[0], rules(config))
    numbers = np.full((2**blocks, rows, columns, len(Crystal), len(Heart)), -1, np.int32)
    layers, known = [], 0
    while len(frontier):
        numbers[_key(frontier)] = known + np.arange(len(frontier))
        known += len(frontier)
        after = frontier[:, None].repeat(ACTION_COUNT, 1)
        events, hidden = np.zeros((2, *after.shape), np.int8)
        tallies = np.zeros(after.shape, TALLY)
        arguments = (after, rulebook(config), events, hidden, tallies)
        compiled(_try_actions, *arguments)(*arguments)
        keys = np.ravel_multi_index(_key(after), numbers.shape)
        layers.append(
            (frontier, keys, events, hidden, tallies.view(np.int32).reshape(*after.shape, -1).astype(np.int8))
        )
        distinct, first = np.unique(keys, return_index=True)
        frontier = after.ravel()[first[numbers.take(distinct) < 0]]
    worlds, keys, *tables = (np.concatenate(table) for table in zip(*layers, strict=True))
    return Model(worlds.view(WORLD), numbers, numbers.take(keys), *tables)


def _key(worlds: Array) -> tuple[Array, ...]:
    return tuple(worlds[name] for name in _KEY)


def _try_actions(worlds: Array, book: Rules, events: Array, hidden: Array, tallies: Array) -> None:
    for number, action in np.ndindex(worlds.shape):
        world: Record = worlds[number, action]
        heart = world.heart
        event = act(world, row(book, 0), action, True)
        count(tallies[number, action], event, heart)
        events[number, action] = event.value
        hidden[number, action] = hidden_reward(event, heart)
