"""A side's network: the game's own module, the user's or a built-in one, and the distribution of its choices."""

import contextlib
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from torch import Tensor, nn

from playfield._engine.encoder import Encoded, Encoder
from playfield._engine.layout import Array
from playfield._engine.offers import Training
from playfield.players.flat import FlatEncoder, choice_counts
from playfield.players.importing import imported
from playfield.players.networks.dense import dense_network
from playfield.players.networks.distributions import Choices, Gaussians
from playfield.players.networks.layers import initialised, perceptron
from playfield.players.settings import Settings, idle_logits

_CRITIC_WIDTH = 64


class CandidateScorer(nn.Module):
    """Scores each candidate from its own features and the overall ones. `scorer.scores` is its policy in NumPy.

    A candidate may have several options, each with a logit. The critic reads no candidates.
    """

    def __init__(self, encoder: Encoder, settings: Settings) -> None:
        super().__init__()
        (count, features), (overall,), width = encoder.shapes["candidates"], encoder.shapes["overall"], settings.width
        self.embed = initialised(nn.Linear(features, width, bias=False))
        self.context = initialised(nn.Linear(overall, width), 0.5)
        self.layers = nn.ModuleList(initialised(nn.Linear(width, width)) for _ in range(settings.depth - 1))
        self.score = initialised(nn.Linear(width, encoder.outputs // count), 0.01)
        self.bypass = initialised(nn.Linear(features, encoder.outputs // count, bias=False), 0.01)
        self._judged = {"overall": (overall,), **encoder.critic_shapes}
        self.critic = perceptron([sum(map(math.prod, self._judged.values())), _CRITIC_WIDTH, _CRITIC_WIDTH, 1], 1)

    def forward(self, inputs: dict[str, Tensor]) -> tuple[Tensor, Tensor | None]:
        (rows, count, _), places = inputs["candidates"].shape, inputs["candidates"].flatten(0, 1)
        mask = inputs["mask"] if "mask" in inputs else places.new_ones(len(places))
        filled = mask.reshape(len(places), -1).any(1).nonzero()[:, 0]  # The empty places are not worth scoring.
        candidates, context = places.index_select(0, filled), self.context(inputs["overall"])
        hidden = context.index_select(0, filled // count).addmm_(candidates, self.embed.weight.T).relu_()
        for layer in self.layers:
            hidden = layer(hidden).relu_()
        found = self.score(hidden).addmm_(candidates, self.bypass.weight.T)
        logits = found.new_zeros(len(places), found.shape[1]).index_copy_(0, filled, found).view(rows, -1)
        if not inputs.keys() >= self._judged.keys():
            return logits, None
        return logits, self.critic(torch.cat([inputs[key].flatten(1) for key in self._judged], 1))[:, 0]


class ActorCritic(nn.Module):
    """`body` maps the encoder's inputs to logits or means, and values. With `body.memory` it is recurrent."""

    offset: Tensor
    gain: Tensor

    def __init__(self, offer: Training, encoder: Encoder, settings: Settings, seed: int = 0) -> None:
        super().__init__()
        space, self._keys = encoder.choices, [*encoder.shapes, *encoder.critic_shapes, "mask"]
        self._counts = [] if isinstance(space, spaces.Box) else choice_counts(space)
        offset, gain = idle_logits(encoder, settings), np.ones(encoder.outputs)
        if not self._counts:  # A `Box` is learnt in units of half its width, around its middle.
            offset, gain = ((space.high + sign * space.low).ravel() / 2 for sign in (1, -1))
            self.log_std = nn.Parameter(torch.tensor(np.log(gain / 2), dtype=torch.float32))
        self._shifted = not self._counts or bool(offset.any())
        for name, value in {"offset": offset, "gain": gain}.items():
            self.register_buffer(name, torch.tensor(value, dtype=torch.float32), persistent=False)
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(seed % 2**63)
            self.body: Any = _body(offer, encoder, settings)
        self.memory: int = getattr(self.body, "memory", 0)
        if settings.memory and not self.memory:
            raise ValueError(f"memory must be 0: {type(self.body).__name__} has none; try model=dense")

    def forward(self, inputs: dict[str, Tensor], memory: Tensor, fresh: Tensor) -> tuple[Tensor, Any, Tensor]:
        """Outputs, values and the last memory. `fresh` has the axes time and row; all else runs through both as one."""
        if self.memory:
            by_time = {key: part.unflatten(0, fresh.shape) for key, part in inputs.items()}
            outputs, values, memory = self.body(by_time, memory, fresh)
            outputs = outputs.flatten(0, 1)
        else:
            outputs, values = self.body(inputs)
        if outputs.shape != (fresh.numel(), len(self.offset)):
            wanted = (fresh.numel(), len(self.offset))
            raise ValueError(f"{type(self.body).__name__} gives logits of shape {tuple(outputs.shape)}, not {wanted}")
        outputs = torch.addcmul(self.offset, outputs, self.gain) if self._shifted else outputs
        return outputs, None if values is None else values.flatten(), memory

    def distribution(self, outputs: Tensor, mask: Tensor | None) -> Choices | Gaussians:
        return Choices(outputs, mask, self._counts) if self._counts else Gaussians(outputs, self.log_std)

    def read_from(self, encoded: Encoded) -> Encoded:
        """The part of an encoder's result that the network reads."""
        found = {key: encoded[key] for key in self._keys if key in encoded}
        return found | ({"mask": found["mask"].astype(np.bool_, copy=False)} if "mask" in found else {})

    def tensor(self, array: Array) -> Tensor:
        return torch.as_tensor(array, device=self.offset.device)

    def tensors(self, encoded: Encoded) -> dict[str, Tensor]:
        return {key: self.tensor(array) for key, array in self.read_from(encoded).items()}

    def weights(self) -> dict[str, Array]:
        return {name: tensor.detach().cpu().numpy().copy() for name, tensor in self.state_dict().items()}

    def load_weights(self, arrays: Mapping[str, Array]) -> None:
        """Raises RuntimeError if they do not fit."""
        own = {name: array for name, array in arrays.items() if name.startswith(("body.", "log_std"))}
        self.load_state_dict({name: torch.tensor(array) for name, array in own.items()})


def _body(offer: Training, encoder: Encoder, settings: Settings) -> nn.Module:
    if name := settings.network or offer.network:
        kind = imported(name, "network")
        if not (isinstance(kind, type) and issubclass(kind, nn.Module)):
            raise ValueError(f"the network {name} is not a subclass of torch.nn.Module")
        return kind(encoder, settings)
    if isinstance(encoder, FlatEncoder):
        return dense_network(encoder, settings, offer.board(encoder.game) if offer.board else None)
    return CandidateScorer(encoder, settings)


@contextlib.contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """Sums are rounded differently on each number of threads."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)
