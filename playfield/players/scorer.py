"""`networks.CandidateScorer` in NumPy alone, so that its checkpoints play without PyTorch."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

_GAMES_AT_ONCE = 32  # whose layers stay in the processor's cache


def scores(weights: Mapping[str, Any], inputs: Mapping[str, Any]) -> Any:
    """The logits of each game. Each game has products of its own, so its logits do not depend on the batch's size."""
    candidates, overall = inputs["candidates"], inputs["overall"][:, None]
    parts = [slice(first, first + _GAMES_AT_ONCE) for first in range(0, len(overall), _GAMES_AT_ONCE)]
    return np.concatenate([_scores(weights, candidates[part], overall[part]) for part in parts])


def _scores(weights: Mapping[str, Any], candidates: Any, overall: Any) -> Any:
    hidden = candidates @ weights["embed.weight"].T
    hidden += overall @ weights["context.weight"].T + weights["context.bias"]
    zeros = np.zeros_like(hidden)  # NumPy compares two arrays five times as fast as an array and a number.
    for layer in range(sum(name.startswith("layers.") for name in weights) // 2):
        hidden = np.maximum(hidden, zeros, out=hidden) @ weights[f"layers.{layer}.weight"].T
        hidden += weights[f"layers.{layer}.bias"]
    logits = np.maximum(hidden, zeros, out=hidden) @ weights["score.weight"].T + weights["score.bias"]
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
