"""`networks.CandidateScorer` in NumPy alone, so that its checkpoints play without PyTorch."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

_GAMES_AT_ONCE = 64  # whose layers stay in the processor's cache


def scores(weights: Mapping[str, Any], inputs: Mapping[str, Any]) -> Any:
    """The logits of each game. Each game has products of its own, so its logits do not depend on the batch's size.

    Most places hold no candidate, so games are scored in groups, as far as their last candidates.
    """
    candidates, overall = inputs["candidates"], inputs["overall"][:, None]
    logits = np.zeros((*candidates.shape[:2], len(weights["score.bias"])), np.float32)
    unused = inputs["mask"][:, ::-1].argmax(1) // logits.shape[2] if "mask" in inputs else np.zeros(len(logits), int)
    lengths = (logits.shape[1] - unused + 3) // 4 * 4
    for length in set(lengths.tolist()):
        alike = np.flatnonzero(lengths == length)
        for games in (alike[first : first + _GAMES_AT_ONCE] for first in range(0, len(alike), _GAMES_AT_ONCE)):
            logits[games, :length] = _scores(weights, candidates[games, :length], overall[games])
    return logits.reshape(len(logits), -1)


def _scores(weights: Mapping[str, Any], candidates: Any, overall: Any) -> Any:
    hidden = candidates @ weights["embed.weight"].T
    hidden += overall @ weights["context.weight"].T + weights["context.bias"]
    zeros = np.zeros_like(hidden)  # NumPy compares two arrays five times as fast as an array and a number.
    for layer in range(sum(name.startswith("layers.") for name in weights) // 2):
        hidden = np.maximum(hidden, zeros, out=hidden) @ weights[f"layers.{layer}.weight"].T
        hidden += weights[f"layers.{layer}.bias"]
    logits = np.maximum(hidden, zeros, out=hidden) @ weights["score.weight"].T + weights["score.bias"]
    return logits + candidates @ weights["bypass.weight"].T


def values(weights: Mapping[str, Any], inputs: Mapping[str, Any], secrets: Iterable[str]) -> Any:
    """The critic's value of each game, or None if it does not fit this game, as with another number of players."""
    hidden = np.concatenate([inputs[key].reshape(len(inputs[key]), -1) for key in ("overall", *secrets)], 1)
    for layer in (0, 2, 4):  # Between them are ReLUs.
        weight, bias = weights.get(f"critic.{layer}.weight"), weights.get(f"critic.{layer}.bias")
        if weight is None or weight.shape[1:] != hidden.shape[1:]:
            return None
        hidden = (np.maximum(hidden, 0) if layer else hidden) @ weight.T + bias
    return hidden[:, 0]
