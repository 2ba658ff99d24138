"""A recurrent actor for one player, and the central critic."""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from eco_civ.config import Config
from eco_civ.moves import Act, shape_of
from eco_civ.observe import world_size
from playfield.kernels import Array

SIGHT = 2  # A unit's features hold the tiles within this distance of it.
REGIONS = 3  # The whole map is summed up in this many regions a side.
_FORBIDDEN = -1e9  # Not -inf: a type with no legal action must still have a softmax.
_UNIT_TYPES = (Act.MOVE_UNIT, Act.ATTACK_UNIT, Act.FOUND_CITY)
_CITY_TYPES = (Act.ASSIGN_PROJECT, Act.BUY_WARRIOR, Act.BUY_SETTLER)


class Features(NamedTuple):
    """One player's observation and mask, arranged by piece. Each has leading axes for time and game."""

    units: Tensor  # (U, ·): the unit's row, its legal actions and the tiles around it
    cities: Tensor  # (C, ·): the city's row, its projects and its legal actions
    overall: Tensor  # the map by region, money, impact, and the legal types
    mask: Tensor


class Actor(nn.Module):
    """Two masked heads: the type of action, then its piece and option. All units share weights, as do all cities."""

    def __init__(self, config: Config, hidden: int) -> None:
        super().__init__()
        self.config = config
        projects, channels, narrow = config.max_projects, 4 * config.num_agents + 3, hidden // 2
        self.shapes = [shape_of(kind, config.max_units_per_agent, config.max_cities, projects) for kind in Act]
        self.sizes = [rows * options for rows, options in self.shapes]
        self.unit_in = nn.Linear(4 + 9 + (2 * SIGHT + 1) ** 2 * (channels + 1), narrow)
        self.city_in = nn.Linear(6 + (2 * projects + 1) + (projects + 2), narrow)
        self.trunk = nn.Linear(REGIONS**2 * channels + 2 + len(Act) + 2 * narrow, hidden)
        self.gru = nn.GRUCell(hidden, hidden)
        self.context = nn.Linear(hidden, 2 * narrow)
        self.type_head = nn.Linear(hidden, len(Act))
        self.unit_head, self.city_head = nn.Linear(narrow, 9), nn.Linear(narrow, projects + 2)
        _initialise(self, heads=[self.type_head, self.unit_head, self.city_head])

    def features(self, observation: Mapping[str, Array], action_mask: Array) -> Features:
        """From a batch of flat observations."""
        device, (height, width) = self.trunk.weight.device, self.config.map_size
        seen = {key: torch.as_tensor(value, device=device).float() for key, value in observation.items()}
        mask, games = torch.as_tensor(action_mask, device=device).bool(), len(action_mask)
        legal = [
            part.reshape(games, *shape) for part, shape in zip(mask.split(self.sizes, 1), self.shapes, strict=True)
        ]
        tiles, units = seen["map"].view(games, height, width, -1), seen["units"].view(games, -1, 4)
        cities = seen["cities"].view(games, -1, 6)

        # One more channel tells the map from what lies beyond its edge.
        padded = functional.pad(functional.pad(tiles, (0, 1), value=1), (0, 0, *[SIGHT] * 4))
        offsets = torch.arange(2 * SIGHT + 1, device=device)
        x = (units[..., 0] * (width - 1)).round().long()[..., None, None] + offsets
        y = (units[..., 1] * (height - 1)).round().long()[..., None, None] + offsets[:, None]
        around = padded[torch.arange(games, device=device)[:, None, None, None], y, x].flatten(2)
        regions = functional.adaptive_avg_pool2d(tiles.permute(0, 3, 1, 2), REGIONS).flatten(1)
        projects = seen["projects"].view(games, cities.shape[1], -1)
        types = torch.stack([part.flatten(1).any(1) for part in legal], 1)
        return Features(
            units=torch.cat([units, *(legal[kind] for kind in _UNIT_TYPES), around], 2),
            cities=torch.cat([cities, projects, *(legal[kind] for kind in _CITY_TYPES)], 2),
            overall=torch.cat([regions, seen["money"], seen["impact"], types], 1),
            mask=mask,
        )

    def forward(self, features: Features, memory: Tensor, fresh: Tensor) -> tuple[Tensor, Tensor]:
        """The log-probability of each flat action by (time, game), and the memory after the last time.

        `fresh` marks the first step of an episode, before which the memory is wiped.
        """
        units, cities = self.unit_in(features.units).relu(), self.city_in(features.cities).relu()
        pooled = [_mean_of_living(units, features.units), _mean_of_living(cities, features.cities)]
        inputs = self.trunk(torch.cat([features.overall, *pooled], -1)).relu()
        memories = []
        for now, wiped in zip(inputs, fresh, strict=True):
            memory = self.gru(now, memory * ~wiped[:, None])
            memories.append(memory)
        thought = inputs + torch.stack(memories)

        for_units, for_cities = self.context(thought).unsqueeze(-2).chunk(2, -1)
        move, attack, found = self.unit_head((units + for_units).relu()).split([4, 4, 1], -1)
        assign, warrior, settler = self.city_head((cities + for_cities).relu()).split(
            [self.config.max_projects, 1, 1], -1
        )
        targets = (move, attack, found, assign, torch.zeros_like(found[..., :1, :]), warrior, settler)
        types = _masked(self.type_head(thought), features.overall[..., -len(Act) :] > 0).unsqueeze(-1).unbind(-2)
        parts = zip(types, targets, features.mask.split(self.sizes, -1), strict=True)
        return torch.cat([kind + _masked(logits.flatten(-2), legal) for kind, logits, legal in parts], -1), memory

    @torch.no_grad()
    def act(
        self, features: Features, memory: Tensor, fresh: Tensor, generator: torch.Generator
    ) -> tuple[Tensor, Tensor, Tensor]:
        """For one time: a drawn action, its log-probability and the new memory. Draws are made on the CPU."""
        log_probs, memory = self(Features(*(part[None] for part in features)), memory, fresh[None])
        action = torch.multinomial(log_probs[0].exp().cpu(), 1, generator=generator).to(memory.device)
        return action[:, 0], log_probs[0].gather(1, action)[:, 0], memory


class Critic(nn.Module):
    """Every player's value from `state()`. It learns in units of the returns' running mean and deviation."""

    moments: Tensor

    def __init__(self, config: Config, hidden: int) -> None:
        super().__init__()
        self.split = [config.map_size[0] * config.map_size[1] * (5 * config.num_agents + 3)]
        self.split.append(world_size(config) - self.split[0])
        self.map_in, self.rest_in = nn.Linear(self.split[0], hidden // 2), nn.Linear(self.split[1], hidden)
        self.trunk, self.head = nn.Linear(hidden // 2 + hidden, hidden), nn.Linear(hidden, config.num_agents)
        self.register_buffer("moments", torch.zeros(3, dtype=torch.float32))  # weight, mean, mean square
        _initialise(self, heads=[self.head])

    def forward(self, worlds: Tensor) -> Tensor:
        tiles, rest = worlds.split(self.split, -1)
        # Left as it is, the map's many inputs would drown the few that tell of the players' holdings.
        both = torch.cat([self.map_in(tiles) / 8, self.rest_in(rest)], -1)
        return self.head(self.trunk(both.relu()).relu())

    def track(self, returns: Tensor) -> None:
        self.moments.lerp_(torch.stack([returns.new_ones(()), returns.mean(), returns.square().mean()]), 0.05)

    def scale(self) -> tuple[Tensor, Tensor]:
        mean, square = self.moments[1:] / self.moments[0].clamp(min=1e-8)
        return mean, (square - mean**2).clamp(min=1e-8).sqrt()


def _masked(logits: Tensor, legal: Tensor) -> Tensor:
    return logits.masked_fill(~legal, _FORBIDDEN).log_softmax(-1)


def _mean_of_living(embedded: Tensor, rows: Tensor) -> Tensor:
    living = (rows[..., 2:3] > 0).float()  # health
    return (embedded * living).sum(-2) / living.sum(-2).clamp(min=1)


def _initialise(network: nn.Module, heads: list[nn.Linear]) -> None:
    for layer in network.modules():
        if isinstance(layer, nn.Linear):
            nn.init.orthogonal_(layer.weight, 0.01 if layer in heads else 2**0.5)
            nn.init.zeros_(layer.bias)
