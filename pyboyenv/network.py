"""A network that reads the sprites in pairs, so that what it learns of two things holds anywhere on the screen."""

from typing import Any

import torch
from torch import Tensor, nn

from playfield.plugin import Encoder

_TILES = 512  # that a sprite can show, in both banks
_SCALES = (8.0, 24.0, 72.0)  # distances in pixels that are told apart
_FEATURES = 4 * len(_SCALES)


class SpritePairs(nn.Module):
    """Each sprite sums what it makes of every other. A small branch reads the observation, and so the background."""

    scales: Tensor

    def __init__(self, encoder: Encoder, settings: Any) -> None:
        super().__init__()
        width, (seen,) = settings.width, encoder.shapes["observation"]
        self.register_buffer("scales", torch.tensor(_SCALES), persistent=False)
        self.tiles = nn.Embedding(_TILES, 3 * width)
        nn.init.normal_(self.tiles.weight, std=0.5)
        self.offset = nn.Sequential(nn.Linear(_FEATURES, width), nn.ReLU(), nn.Linear(width, width))
        self.place = nn.Linear(2, width)
        self.sprite = nn.Linear(width, 2 * width)
        self.observed, self._gain = nn.Linear(seen, 2 * width), min(8 / seen**0.5, 1)
        self.policy = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, encoder.outputs))
        self.value = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, 1))
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                nn.init.orthogonal_(layer.weight, 0.01 if layer is self.policy[-1] else 1.4)
                nn.init.zeros_(layer.bias)

    def forward(self, inputs: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        sprites = inputs["sprites"]
        sprites = sprites[:, : max(int(sprites[:, :, 3].sum(1).max()), 1)]  # Those on the screen come first.
        places, shown = sprites[:, :, :2].float(), sprites[:, :, 3:].float()
        own, looking, seen = self.tiles(sprites[:, :, 2].long()).chunk(3, 2)
        offsets = ((places[:, None] - places[:, :, None])[..., None] / self.scales).flatten(3)
        pairs = self.offset(torch.cat([offsets.tanh(), (-offsets.square()).exp()], 3))
        others = (pairs * (seen * shown)[:, None]).sum(2)
        each = self.sprite((others * (1 + looking) * 0.5 + own + self.place(places / 80 - 1)).relu()).relu()
        whole = (each * shown).sum(1) / 4 + self.observed(inputs["observation"] * self._gain)
        return self.policy(whole), self.value(whole)[:, 0]
