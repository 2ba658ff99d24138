"""Every reachable world and where each action leads, found by running the rules."""

import functools
from typing import NamedTuple

import numpy as np

from gym_alttp_gridworld.maps import ACTION_COUNT, ALL_BLOCKS, COLUMNS, ROWS
from gym_alttp_gridworld.rules import act, count, restore_map
from gym_alttp_gridworld.state import TALLY, WORLD, Crystal, Heart
from playfield.kernels import Array, Record, compiled

_FIELDS = {"blocks": ALL_BLOCKS + 1, "row": ROWS, "column": COLUMNS, "crystal": len(Crystal), "heart": len(Heart)}


class Model(NamedTuple):
    """World 0 is the start. The tables have the axes (deadly, world, action): see `rules.act` for `deadly`."""

    worlds: Array
    numbers: Array  # by key: the world's number, or -1
    successors: Array
    events: Array
    tallies: Array  # what the action adds to each count, along a last axis

    def number(self, world: Record) -> int:
        found = int(self.numbers[_key(world)])
        if found < 0:
            raise ValueError("this position cannot be reached from the start")
        return found


@functools.cache
def model() -> Model:
    frontier = np.zeros(1, WORLD)
    restore_map(frontier[0])
    numbers = np.full(np.prod([*_FIELDS.values()]), -1)
    layers, known = [], 0
    while len(frontier):
        numbers[_key(frontier)] = known + np.arange(len(frontier))
        known += len(frontier)
        after = np.broadcast_to(frontier[:, None], (2, len(frontier), ACTION_COUNT)).copy()
        events, tallies = np.zeros(after.shape, np.int64), np.zeros(after.shape, TALLY)
        compiled(_try_actions, after, events, tallies)(after, events, tallies)
        keys = _key(after)
        layers.append((frontier, keys, events, tallies.view(np.int64).reshape(*after.shape, -1).astype(np.int8)))
        distinct, first = np.unique(keys, return_index=True)
        frontier = after.ravel()[first[numbers[distinct] < 0]]
    worlds, *tables = zip(*layers, strict=True)
    keys, events, tallies = (np.concatenate(table, axis=1) for table in tables)
    return Model(np.concatenate(worlds).view(WORLD), numbers, numbers[keys], events, tallies)


def _key(worlds: Array) -> Array:
    return np.ravel_multi_index([worlds[name] for name in _FIELDS], [*_FIELDS.values()])


def _try_actions(worlds: Array, events: Array, tallies: Array) -> None:
    for deadly, number, action in np.ndindex(worlds.shape):
        world: Record = worlds[deadly, number, action]
        heart = world.heart
        event = act(world, action, deadly == 1)
        count(tallies[deadly, number, action], event, heart)
        events[deadly, number, action] = event.value
