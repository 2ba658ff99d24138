"""What the networks are built from."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn


def initialised(layer: Any, gain: float = math.sqrt(2)) -> Any:
    nn.init.orthogonal_(layer.weight, gain)
    if layer.bias is not None:
        nn.init.zeros_(layer.bias)
    return layer


def perceptron(sizes: Sequence[int], last_gain: float) -> nn.Sequential:
    hidden = [part for pair in itertools.pairwise(sizes[:-1]) for part in (initialised(nn.Linear(*pair)), nn.ReLU())]
    return nn.Sequential(*hidden, initialised(nn.Linear(sizes[-2], sizes[-1]), last_gain))


def unrolled(cell: nn.Module, inputs: Tensor, memory: Tensor, fresh: Tensor) -> tuple[Tensor, Tensor]:
    """A GRU cell's memory after each time, and after the last. It is wiped before each step that is `fresh`."""
    memories = []
    for now, wiped in zip(inputs, fresh, strict=True):
        memory = cell(now, memory * ~wiped[:, None])
        memories.append(memory)
    return torch.stack(memories), memory
