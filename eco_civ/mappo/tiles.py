"""A seat's flat observation and mask, arranged by piece for the recurrent actor, and `state()` for the critic."""

import dataclasses
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from gymnasium.vector.utils import create_empty_array
from torch.nn import functional

from eco_civ import forms, observe
from eco_civ.config import CommonsConfig
from eco_civ.encoders import SeatEncoder
from eco_civ.moves import Act, shape_of, write_mask
from playfield.envs import Batch
from playfield.plugin import Array

SIGHT = 2  # A unit's features hold the tiles within this distance of it.
REGIONS = 3  # The whole map is summed up in this many regions a side.
_UNIT_TYPES = (Act.MOVE_UNIT, Act.ATTACK_UNIT, Act.FOUND_CITY)
_CITY_TYPES = (Act.ASSIGN_PROJECT, Act.BUY_WARRIOR, Act.BUY_SETTLER)


class TileEncoder(SeatEncoder):
    """Each seat is a side of its own, and its choices are the flat actions.

    A unit has its row, its legal actions and the tiles around it; a city its row, its projects and its legal actions.
    "overall" has the map by region, the accounts and the legal types of action.
    """

    def __init__(self, game: Any, seat: int) -> None:
        super().__init__(game, seat)
        config, n = game.config, game.config.num_agents
        units, cities, projects = config.max_units_per_agent, config.max_cities, config.max_projects
        channels = 4 * n + 3
        flat = dataclasses.replace(config, flat=True)  # whatever form the batch has
        self._space = forms.observation_space(flat, game.rules)
        self._buffers, self._observe = forms.form_of(flat)
        self._by_type = [shape_of(kind, units, cities, projects) for kind in Act]
        self.sizes = [rows * options for rows, options in self._by_type]  # how many actions each type has
        self.side, self.choices = config.agents[seat], spaces.Discrete(sum(self.sizes))
        public = {"clock": 1, "impacts": n} if isinstance(config, CommonsConfig) else {}
        self._accounts = {"money": 1, "impact": 1, **public}
        self.shapes = {
            "units": (units, 4 + 9 + (2 * SIGHT + 1) ** 2 * (channels + 1)),
            "cities": (cities, 6 + (2 * projects + 1) + (projects + 2)),
            "overall": (REGIONS**2 * channels + sum(self._accounts.values()) + len(Act),),
        }
        self.critic_shapes = {"world": (observe.world_size(config),)}

    def encode(self, batch: Batch, observation: Any) -> dict[str, Array]:
        games, (height, width) = batch.size, self.game.config.map_size
        arrays: Any = create_empty_array(self._space, games, np.empty)
        batch.fill_for_seat(self._observe, self.seat, self._buffers(**arrays))
        seen = {key: torch.as_tensor(array).float() for key, array in arrays.items()}
        mask = torch.as_tensor(batch.rows_of(write_mask, self.outputs, np.int8, self.seat)).bool()
        parts = zip(mask.split(self.sizes, 1), self._by_type, strict=True)
        legal = [part.reshape(games, *shape) for part, shape in parts]
        tiles, units = seen["map"].reshape(games, height, width, -1), seen["units"].reshape(games, -1, 4)
        cities = seen["cities"].reshape(games, -1, 6)

        # One more channel tells the map from what lies beyond its edge.
        padded = functional.pad(functional.pad(tiles, (0, 1), value=1), (0, 0, *[SIGHT] * 4))
        offsets = torch.arange(2 * SIGHT + 1)
        x = (units[..., 0] * (width - 1)).round().long()[..., None, None] + offsets
        y = (units[..., 1] * (height - 1)).round().long()[..., None, None] + offsets[:, None]
        around = padded[torch.arange(games)[:, None, None, None], y, x].flatten(2)
        regions = functional.adaptive_avg_pool2d(tiles.permute(0, 3, 1, 2), REGIONS).flatten(1)
        projects = seen["projects"].reshape(games, cities.shape[1], -1)
        types = torch.stack([part.flatten(1).any(1) for part in legal], 1)
        return {
            "units": torch.cat([units, *(legal[kind] for kind in _UNIT_TYPES), around], 2).numpy(),
            "cities": torch.cat([cities, projects, *(legal[kind] for kind in _CITY_TYPES)], 2).numpy(),
            "overall": torch.cat([regions, *(seen[key] for key in self._accounts), types], 1).numpy(),
            "mask": mask.numpy(),
        }

    def for_critic(self, batch: Batch) -> dict[str, Array]:
        return {"world": batch.rows_of(observe.world, self.critic_shapes["world"][0], np.float32)}
