"""The policy of `networks.CandidateScorer` in NumPy alone, so that its checkpoints play without PyTorch."""

from collections.abc import Mapping
from typing import Any

import numpy as np


def scores(weights: Mapping[str, Any], inputs: Mapping[str, Any]) -> Any:
    """The logits of each game. Each game has products of its own, so its logits do not depend on the batch's size."""
    candidates, overall = inputs["candidates"], inputs["overall"][:, None]
    hidden = candidates @ weights["embed.weight"].T
    hidden += overall @ weights["context.weight"].T + weights["context.bias"]
    for layer in range(sum(name.startswith("layers.") for name in weights) // 2):
        hidden = np.maximum(hidden, 0, out=hidden) @ weights[f"layers.{layer}.weight"].T
        hidden += weights[f"layers.{layer}.bias"]
    logits = np.maximum(hidden, 0, out=hidden) @ weights["score.weight"].T + weights["score.bias"]
    return (logits + candidates @ weights["bypass.weight"].T).reshape(len(logits), -1)
