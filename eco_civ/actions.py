"""The `Dict` form of an action: its space, and reading it."""

import functools
from collections.abc import Mapping
from operator import index
from typing import Any

import numpy as np
from gymnasium import spaces

from eco_civ.config import World
from eco_civ.moves import Act, decode, shape_of
from eco_civ.play import FIELDS
from playfield.envs import ActionReader
from playfield.kernels import Array, Kernel, compiled
from playfield.plugin import refused

# The places in `FIELDS` of the fields that each type uses: its row, then its option.
_USES = ((1, 2), (1, 2), (1,), (3, 4), (), (3,), (3,))
_USED = np.array([[place == 0 or place in uses for place in range(len(FIELDS))] for uses in _USES], np.int64)
_KEYS = frozenset(FIELDS)


def as_dict(kind: int, row: int, option: int) -> dict[str, int]:
    used = {FIELDS[place]: int(value) for place, value in zip(_USES[kind], (row, option), strict=False)}
    return {**dict.fromkeys(FIELDS, 0), "action_type": int(kind), **used}


@functools.lru_cache(maxsize=8)
def field_table(units: int, cities: int, projects: int) -> Array:
    """The `FIELDS` of each flat action."""
    shapes = (shape_of(kind, units, cities, projects) for kind in Act)
    actions = (as_dict(kind, *place) for kind, shape in enumerate(shapes) for place in np.ndindex(shape))
    return np.array([[*action.values()] for action in actions])


class ActionSpace(spaces.Dict):
    """`sample` also takes the array of `action_masks`, and then draws evenly among the legal actions."""

    @classmethod
    def of(cls, config: World) -> "ActionSpace":
        sizes = (len(Act), config.max_units_per_agent, 4, config.max_cities, config.max_projects)
        return cls([(field, spaces.Discrete(size)) for field, size in zip(FIELDS, sizes, strict=True)])

    def sample(self, mask: Any = None, probability: Any = None) -> dict[str, Any]:
        if not isinstance(mask, np.ndarray):
            return super().sample(mask, probability)
        fields: Any = self.spaces
        units, cities, projects = (int(fields[field].n) for field in ("unit_id", "city_id", "project_id"))
        return as_dict(*decode(int(self.np_random.choice(np.flatnonzero(mask))), units, cities, projects))


class DictReader(ActionReader):
    """A field that the action's type does not use may hold anything, or be left out. It is read as 0."""

    def __init__(self, space: spaces.Space[Any], size: int, agents: tuple[str, ...] = (), extra: Any = None) -> None:
        super().__init__(space, size, extra)
        self._width = len(FIELDS) * (len(agents) or 1)
        self._write = self.writer(self._width)
        self._agents = agents
        self._tops = self.high[: len(FIELDS)].tolist()

    def read(self, action: Any) -> None:
        if not self._agents:
            row = self._plain(action)
        elif type(action) is dict and len(action) == len(self._agents):
            row = [value for agent in self._agents for value in self._plain(action.get(agent))]
        else:
            row = []
        if len(row) == self._width:
            self._write(*row)
        else:
            super().read(self._cleaned(action))

    def read_batch(self, actions: Any) -> None:
        try:
            super().read_batch(actions)
        except ValueError:
            super().read_batch(self._cleaned(actions))

    def check(self) -> None:
        self._clear_unused(self.rows, self._width, _USED)
        super().check()

    @functools.cached_property
    def _clear_unused(self) -> Kernel:
        return compiled(_clear_unused, self.rows, 0, _USED, brief=True).unchecked

    def _plain(self, action: Any) -> list[int]:
        """The quick way, for a dict of integers in range. For anything else the list is empty."""
        if type(action) is not dict or not action.keys() <= _KEYS:
            return []
        try:
            row = [kind := index(action["action_type"]), 0, 0, 0, 0]
            for place in _USES[kind]:
                value = row[place] = index(action[FIELDS[place]])
                if not 0 <= value <= self._tops[place]:
                    return []
        except (LookupError, TypeError):
            return []
        return row if kind >= 0 else []

    def _cleaned(self, action: Any) -> Any:
        if self._agents and isinstance(action, Mapping):
            return {agent: _without_unused(each, f"action[{agent!r}]") for agent, each in action.items()}
        return _without_unused(action, "action")


def _clear_unused(rows: Array, columns: int, used: Array) -> None:
    for game in range(len(rows)):
        for first in range(0, columns, used.shape[1]):
            kind = min(max(rows[game, first], 0), len(used) - 1)
            for field in range(used.shape[1]):
                rows[game, first + field] *= used[kind, field]


def _without_unused(action: Any, name: str) -> Any:
    """One seat's action, for one game or many. Whatever else is wrong with it is left for the engine to name."""
    if not (isinstance(action, Mapping) and "action_type" in action):
        return action
    cleaned, kinds = dict(action), _items(action["action_type"])
    if not all(np.isscalar(kind) or getattr(kind, "shape", None) == () for kind in kinds.flat):
        return action
    for place, field in enumerate(FIELDS[1:], 1):
        used = np.isin(kinds, np.flatnonzero(_USED[:, place]))
        if not used.any():
            cleaned[field] = np.zeros(kinds.shape, np.int64)
        elif field not in action:
            raise refused(name, f"a dict with the key {field!r}, which its action_type uses", list(action))
        elif (values := _items(action[field])).shape == kinds.shape:
            cleaned[field] = np.where(used, values, 0).tolist()
    return cleaned


def _items(values: Any) -> Array:
    try:
        return np.asarray(values, object)
    except ValueError:  # arrays of unlike shapes
        return np.array(None)
