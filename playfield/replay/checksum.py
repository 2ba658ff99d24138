"""What a replay checks on each step. It covers what a caller can see, not the layout of the state."""

import json
import zlib
from typing import Any

import numpy as np

from playfield._engine.batch import Batch


def chained(batch: Batch, previous: int | None) -> int:
    """The running CRC-32 after a step, or after the reset if there is no `previous`."""
    buffers, io = batch.look(), batch.io
    arrays = [buffers] if isinstance(buffers, np.ndarray) else [part for _, part in sorted(buffers._asdict().items())]
    if previous is not None:
        # Single precision, because maths libraries differ in the last digits of a logarithm.
        arrays += [batch.actions.rows, io.rewards.astype(np.float32), io.terminated, io.truncated]
    crc = previous or 0
    for array in arrays:
        crc = zlib.crc32(np.ascontiguousarray(array).data, crc)
    return crc


def short(crc: int) -> str:
    return f"{crc & 0xFFFF:04x}"


def as_json(value: Any) -> Any:
    """A copy of `value` as it reads back from a file: tuples and arrays become lists."""
    return json.loads(json.dumps(value, default=lambda array: np.asarray(array).tolist()))
