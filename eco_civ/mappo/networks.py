"""A recurrent actor for one player, and a central critic of that player's return."""

from typing import Any

import torch
from torch import Tensor, nn

from eco_civ.mappo.tiles import TileEncoder
from eco_civ.moves import Act
from playfield.learn import unrolled

_FORBIDDEN = -1e9  # Not -inf: a type with no legal action must still have a softmax.


class Actor(nn.Module):
    """Two masked heads: the type of action, then its piece and option. All units share weights, as do all cities."""

    def __init__(self, encoder: TileEncoder, hidden: int) -> None:
        super().__init__()
        self._sizes, self._projects, narrow = encoder.sizes, encoder.game.config.max_projects, hidden // 2
        self.unit_in = nn.Linear(encoder.shapes["units"][1], narrow)
        self.city_in = nn.Linear(encoder.shapes["cities"][1], narrow)
        self.trunk = nn.Linear(encoder.shapes["overall"][0] + 2 * narrow, hidden)
        self.gru = nn.GRUCell(hidden, hidden)
        self.context = nn.Linear(hidden, 2 * narrow)
        self.type_head = nn.Linear(hidden, len(Act))
        self.unit_head, self.city_head = nn.Linear(narrow, 9), nn.Linear(narrow, self._projects + 2)
        _initialise(self, heads=[self.type_head, self.unit_head, self.city_head])

    def forward(self, seen: dict[str, Tensor], memory: Tensor, fresh: Tensor) -> tuple[Tensor, Tensor]:
        """The log-probability of each flat action by (time, game), and the memory after the last time."""
        units, cities = self.unit_in(seen["units"]).relu(), self.city_in(seen["cities"]).relu()
        pooled = [_mean_of_living(units, seen["units"]), _mean_of_living(cities, seen["cities"])]
        inputs = self.trunk(torch.cat([seen["overall"], *pooled], -1)).relu()
        memories, memory = unrolled(self.gru, inputs, memory, fresh)
        thought = inputs + memories

        for_units, for_cities = self.context(thought).unsqueeze(-2).chunk(2, -1)
        move, attack, found = self.unit_head((units + for_units).relu()).split([4, 4, 1], -1)
        assign, warrior, settler = self.city_head((cities + for_cities).relu()).split([self._projects, 1, 1], -1)
        targets = (move, attack, found, assign, torch.zeros_like(found[..., :1, :]), warrior, settler)
        types = _masked(self.type_head(thought), seen["overall"][..., -len(Act) :] > 0).unsqueeze(-1).unbind(-2)
        parts = zip(types, targets, seen["mask"].split(self._sizes, -1), strict=True)
        return torch.cat([kind + _masked(logits.flatten(-2), legal) for kind, logits, legal in parts], -1), memory


class Critic(nn.Module):
    """It reads `state()`."""

    def __init__(self, encoder: TileEncoder, hidden: int) -> None:
        super().__init__()
        config = encoder.game.config
        tiles = config.map_size[0] * config.map_size[1] * (5 * config.num_agents + 3)
        self._split = [tiles, encoder.critic_shapes["world"][0] - tiles]
        self.map_in, self.rest_in = nn.Linear(tiles, hidden // 2), nn.Linear(self._split[1], hidden)
        self.trunk, self.head = nn.Linear(hidden // 2 + hidden, hidden), nn.Linear(hidden, 1)
        _initialise(self, heads=[self.head])

    def forward(self, worlds: Tensor) -> Tensor:
        tiles, rest = worlds.split(self._split, -1)
        # Left as it is, the map's many inputs would drown the few that tell of the players' holdings.
        both = torch.cat([self.map_in(tiles) / 8, self.rest_in(rest)], -1)
        return self.head(self.trunk(both.relu()).relu())[..., 0]


class ActorAndCritic(nn.Module):
    """One side's network, as `playfield.learn` takes it."""

    def __init__(self, encoder: TileEncoder, settings: Any) -> None:
        super().__init__()
        self.memory = settings.width
        self.actor, self.critic = Actor(encoder, settings.width), Critic(encoder, settings.width)

    def forward(self, inputs: dict[str, Tensor], memory: Tensor, fresh: Tensor) -> tuple[Tensor, Tensor | None, Tensor]:
        log_probs, memory = self.actor(inputs, memory, fresh)
        return log_probs, self.critic(inputs["world"]) if "world" in inputs else None, memory

    def clipped_apart(self) -> list[nn.Module]:
        return [self.actor, self.critic]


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
