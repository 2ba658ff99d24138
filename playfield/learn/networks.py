"""The networks. Each maps a batch of flat observations to the parameters of an action's distribution, and a value."""

import itertools
import math
from typing import Any

import numpy as np
import torch
from gymnasium import Space, spaces
from torch import Tensor, nn

from playfield._engine.actions import leaves
from playfield._engine.masks import mask_shape
from playfield._engine.offers import Board
from playfield.learn.settings import Settings

_HIDDEN = 64  # units that sum up a board


def choice_counts(space: Any) -> list[int]:
    """How many values each element of a discrete action can take."""
    return [int(space.n)] if isinstance(space, spaces.Discrete) else space.nvec.ravel().tolist()


class Network(nn.Module):
    """Its output has a logit for each entry of the mask, or a mean for each element of a `Box`, and then the value."""

    offset: Tensor
    gain: Tensor

    def __init__(self, observations: Space[Any], actions: Any, settings: Settings, board: Board | None) -> None:
        super().__init__()
        found = {path[0] if path else None: leaf for path, leaf in leaves(observations)}
        self._scales = {key: _scale(leaf) for key, leaf in found.items()}
        continuous = isinstance(actions, spaces.Box)
        outputs = math.prod(actions.shape) if continuous else mask_shape(actions)[0]
        inputs = sum(spaces.flatdim(leaf) for leaf in found.values())
        self.body: nn.Module
        if board:
            self._scales = {board.key: self._scales[board.key]} | self._scales  # The planes come first.
            self.body = (_ScreenNetwork if board.screen else _BoardNetwork)(board, inputs, outputs, settings)
        else:
            self.body = _Perceptrons(inputs, outputs, settings)
        # A `Box` is learnt in units of half its width, around its middle.
        middle, half = ((actions.high + sign * actions.low).ravel() / 2 for sign in (1, -1)) if continuous else (0, 1)
        for name, value in {"offset": middle, "gain": half}.items():
            self.register_buffer(name, torch.tensor(np.broadcast_to(value, outputs), dtype=torch.float32), False)

    def favour(self, action: Any, space: Any, bias: float) -> None:
        """Add `bias` to the logits of one discrete action."""
        starts = np.cumsum([0, *choice_counts(space)[:-1]])
        self.offset[starts + np.ravel(action)] += bias

    def forward(self, observations: Any) -> Tensor:
        parts = [
            (observations if key is None else observations[key]).flatten(1) * scale
            for key, scale in self._scales.items()
        ]
        policy, value = self.body(parts)
        return torch.cat([torch.addcmul(self.offset, policy, self.gain), value], 1)


def _scale(leaf: Any) -> float:
    """Flat floats come scaled. Integers are divided by their bound."""
    return 1.0 if leaf.dtype.kind == "f" else 1 / max(1, int(np.max(getattr(leaf, "high", 1))))


def _initialised(layer: Any, gain: float = math.sqrt(2)) -> Any:
    nn.init.orthogonal_(layer.weight, gain)
    nn.init.zeros_(layer.bias)
    return layer


def _perceptron(inputs: int, outputs: int, settings: Settings, last_gain: float) -> nn.Sequential:
    sizes = [inputs] + [settings.width] * settings.depth
    hidden = [part for pair in itertools.pairwise(sizes) for part in (_initialised(nn.Linear(*pair)), nn.ReLU())]
    return nn.Sequential(*hidden, _initialised(nn.Linear(settings.width, outputs), last_gain))


class _Perceptrons(nn.Module):
    """One for the policy and one for the value."""

    def __init__(self, inputs: int, outputs: int, settings: Settings) -> None:
        super().__init__()
        self.policy, self.value = _perceptron(inputs, outputs, settings, 0.01), _perceptron(inputs, 1, settings, 1)

    def forward(self, parts: list[Tensor]) -> tuple[Tensor, Tensor]:
        inputs = torch.cat(parts, 1)
        return self.policy(inputs), self.value(inputs)


def _planes(board: Board, values: Tensor) -> Tensor:
    """The planes at the start of each row of `values`, as convolutions want them."""
    values = values[:, : math.prod(board.shape)]
    if board.planes_last:
        return values.unflatten(1, (*board.shape[1:], board.shape[0])).permute(0, 3, 1, 2)
    return values.unflatten(1, board.shape).contiguous(memory_format=torch.channels_last)


def _either_side(planes: Tensor, across: int) -> Tensor:
    """For each row, or each column: every plane's greatest value in the lines before it, and in those after it."""
    lines = planes.permute(0, 2, 3, 1).amax(across)
    before, after = lines.cummax(1).values, lines.flip(1).cummax(1).values.flip(1)
    return torch.cat([nn.functional.pad(before, (0, 0, 1, -1)), nn.functional.pad(after, (0, 0, -1, 1))], 2)


class _ScreenNetwork(nn.Module):
    """Strided convolutions over a screen, and perceptrons over what they find."""

    def __init__(self, board: Board, inputs: int, outputs: int, settings: Settings) -> None:
        super().__init__()
        self._board = board
        first, second = _initialised(nn.Conv2d(board.shape[0], 8, 4, 2, 1)), _initialised(nn.Conv2d(8, 16, 4, 2, 1))
        self.eye = nn.Sequential(first, nn.ReLU(), second, nn.ReLU(), nn.Flatten())
        self.heads = _Perceptrons(self.eye(torch.zeros(1, *board.shape)).numel(), outputs, settings)

    def forward(self, parts: list[Tensor]) -> tuple[Tensor, Tensor]:
        planes = _planes(self._board, parts[0])
        return self.heads([self.eye(3 * (planes - planes.mean((2, 3), keepdim=True)))])


class _BoardNetwork(nn.Module):
    """Residual convolutions score each cell's moves; a summary of the board gives the other logits and the value.

    No weight depends on the board's size, so a checkpoint plays on other sizes too.
    """

    def __init__(self, board: Board, inputs: int, outputs: int, settings: Settings) -> None:
        super().__init__()
        self._board, width = board, settings.width
        planes, rows, columns = board.shape
        facts = inputs - planes * rows * columns
        self.embed = _initialised(nn.Conv2d(planes, width, 1))
        self.blocks = nn.ModuleList(_initialised(nn.Conv2d(width, width, 3, 1, 1), 1) for _ in range(settings.depth))
        self.summary = _initialised(nn.Linear(2 * width + facts, _HIDDEN))
        self.others = _initialised(nn.Linear(_HIDDEN, outputs - board.moves * rows * columns), 0.01)
        self.value = _initialised(nn.Linear(_HIDDEN, 1), 1)
        if board.compass:
            self.compass = nn.ModuleList(_initialised(nn.Linear(2 * planes, width), 0.5) for _ in ("rows", "columns"))
        if board.moves:
            self.context = _initialised(nn.Linear(_HIDDEN, width), 0.5)
            self.moves = _initialised(nn.Linear(width, board.moves), 0.01)

    def forward(self, parts: list[Tensor]) -> tuple[Tensor, Tensor]:
        board, size = self._board, math.prod(self._board.shape)
        planes = _planes(board, parts[0])
        hidden = self.embed(planes)
        if board.compass:
            by_row, by_column = (layer(_either_side(planes, 2 - i)).mT for i, layer in enumerate(self.compass))
            hidden.add_(by_row[..., None]).add_(by_column[..., None, :])
        hidden = hidden.relu_()
        for block in self.blocks:
            hidden = hidden + block(hidden).relu_()
        cells = hidden.permute(0, 2, 3, 1).flatten(1, 2)
        peaks = nn.functional.max_pool2d(hidden, board.shape[1:]).flatten(1)
        summary = self.summary(torch.cat([cells.mean(1), peaks, parts[0][:, size:], *parts[1:]], 1)).relu()
        logits = self.others(summary)
        if board.moves:
            moves = self.moves((cells + self.context(summary)[:, None]).relu_())
            moves = (moves if board.by_cell else moves.transpose(1, 2)).flatten(1)
            logits = torch.cat([logits[:, : board.first_move], moves, logits[:, board.first_move :]], 1)
        return logits, self.value(summary)
