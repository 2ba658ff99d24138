"""The networks that read the flat observation: perceptrons, a GRU, and convolutions over a board or a screen."""

import dataclasses
import math
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from playfield._engine.offers import Board
from playfield.players.flat import FlatEncoder
from playfield.players.networks.layers import initialised, perceptron, unrolled
from playfield.players.settings import Settings

_HIDDEN = 64  # units that sum up a board


def dense_network(encoder: FlatEncoder, settings: Settings, board: Board | None) -> nn.Module:
    if settings.memory:
        return _Recurrent(encoder, settings)
    if board and board.first_move + board.moves * math.prod(board.shape[1:]) > encoder.outputs:
        board = dataclasses.replace(board, moves=0, first_move=0)  # The ID's moves are those of another side.
    if board:
        return (_ScreenNetwork if board.screen else _BoardNetwork)(encoder, settings, board)
    return _Perceptrons(encoder, settings)


class _Dense(nn.Module):
    """Flat floats come scaled. Integers are divided by their bound."""

    def __init__(self, encoder: FlatEncoder, first: str | None = None) -> None:
        super().__init__()
        keys = sorted(encoder.leaves, key=lambda key: key != first)
        self._scales = {key: _scale(encoder.leaves[key]) for key in keys}
        self._sizes = {key: math.prod(encoder.shapes[key]) for key in keys}
        self.inputs = sum(self._sizes.values())

    def parts(self, inputs: dict[str, Tensor]) -> list[Tensor]:
        parts = ((inputs[key].reshape(-1, self._sizes[key]).float(), scale) for key, scale in self._scales.items())
        return [part if scale == 1 else part * scale for part, scale in parts]


def _scale(leaf: Any) -> float:
    return 1.0 if leaf.dtype.kind == "f" else 1 / max(1, int(np.max(getattr(leaf, "high", 1))))


class _Heads(nn.Module):
    """A perceptron for the policy and one for the value."""

    def __init__(self, inputs: int, outputs: int, settings: Settings) -> None:
        super().__init__()
        sizes = [inputs] + [settings.width] * settings.depth
        self.policy, self.value = perceptron([*sizes, outputs], 0.01), perceptron([*sizes, 1], 1)

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        return self.policy(inputs), self.value(inputs)[..., 0]


class _Perceptrons(_Dense):
    def __init__(self, encoder: FlatEncoder, settings: Settings) -> None:
        super().__init__(encoder)
        heads = _Heads(self.inputs, encoder.outputs, settings)
        self.policy, self.value = heads.policy, heads.value

    def forward(self, inputs: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        joined = torch.cat(self.parts(inputs), 1)
        return self.policy(joined), self.value(joined)[:, 0]


class _Recurrent(_Dense):
    """A layer, a GRU over it, and perceptrons over both."""

    def __init__(self, encoder: FlatEncoder, settings: Settings) -> None:
        super().__init__(encoder)
        self.memory = settings.memory
        self.embed = initialised(nn.Linear(self.inputs, settings.width))
        self.gru = nn.GRUCell(settings.width, self.memory)
        self.heads = _Heads(settings.width + self.memory, encoder.outputs, settings)

    def forward(self, inputs: dict[str, Tensor], memory: Tensor, fresh: Tensor) -> tuple[Tensor, ...]:
        seen = self.embed(torch.cat(self.parts(inputs), 1)).relu().unflatten(0, fresh.shape)
        memories, memory = unrolled(self.gru, seen, memory, fresh)
        return *self.heads(torch.cat([seen, memories], 2)), memory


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


class _ScreenNetwork(_Dense):
    """Strided convolutions over a screen, and perceptrons over what they find."""

    def __init__(self, encoder: FlatEncoder, settings: Settings, board: Board) -> None:
        super().__init__(encoder, board.key)
        self._board = board
        first, second = initialised(nn.Conv2d(board.shape[0], 8, 4, 2, 1)), initialised(nn.Conv2d(8, 16, 4, 2, 1))
        self.eye = nn.Sequential(first, nn.ReLU(), second, nn.ReLU(), nn.Flatten())
        self.heads = _Heads(self.eye(torch.zeros(1, *board.shape)).numel(), encoder.outputs, settings)

    def forward(self, inputs: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        planes = _planes(self._board, self.parts(inputs)[0])
        return self.heads(self.eye(3 * (planes - planes.mean((2, 3), keepdim=True))))


class _BoardNetwork(_Dense):
    """Residual convolutions score each cell's moves; a summary of the board gives the other logits and the value.

    No weight depends on the board's size, so a checkpoint plays on other sizes too.
    """

    def __init__(self, encoder: FlatEncoder, settings: Settings, board: Board) -> None:
        super().__init__(encoder, board.key)
        self._board, width = board, settings.width
        planes, rows, columns = board.shape
        facts = self.inputs - planes * rows * columns
        self.embed = initialised(nn.Conv2d(planes, width, 1))
        self.blocks = nn.ModuleList(initialised(nn.Conv2d(width, width, 3, 1, 1), 1) for _ in range(settings.depth))
        self.summary = initialised(nn.Linear(2 * width + facts, _HIDDEN))
        self.others = initialised(nn.Linear(_HIDDEN, encoder.outputs - board.moves * rows * columns), 0.01)
        self.value = initialised(nn.Linear(_HIDDEN, 1), 1)
        if board.compass:
            self.compass = nn.ModuleList(initialised(nn.Linear(2 * planes, width), 0.5) for _ in ("rows", "columns"))
        if board.moves:
            self.context = initialised(nn.Linear(_HIDDEN, width), 0.5)
            self.moves = initialised(nn.Linear(width, board.moves), 0.01)

    def forward(self, inputs: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        parts, board, size = self.parts(inputs), self._board, math.prod(self._board.shape)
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
        return logits, self.value(summary)[:, 0]
