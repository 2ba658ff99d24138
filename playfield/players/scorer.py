"""`networks.CandidateScorer` in NumPy alone, so that its checkpoints play without PyTorch."""

from collections.abc import Iterable, Mapping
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


def values(weights: Mapping[str, Any], inputs: Mapping[str, Any], secrets: Iterable[str]) -> Any:
    """The critic's value of each game, or None if it does not fit this game, as with another number of players."""
    hidden = np.concatenate([inputs[key].reshape(len(inputs[key]), -1) for key in ("overall", *secrets)], 1)
    for layer in (0, 2, 4):  # Between them are ReLUs.
        weight, bias = weights.get(f"critic.{layer}.weight"), weights.get(f"critic.{layer}.bias")
        if weight is None or weight.shape[1:] != hidden.shape[1:]:
            return None
        hidden = (np.maximum(hidden, 0) if layer else hidden) @ weight.T + bias
    return hidden[:, 0]
