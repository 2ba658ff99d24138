"""Each toy in words, for players who read."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from gym_toys.disk import rules as disk
from gym_toys.distribution import rules as distribution
from playfield.text import Command, Moves, Unplayable, Words

_LIFTS, _COSTS = disk.LIFTS.tolist(), disk.COSTS.tolist()


class DiskWords(Words):
    def rules(self) -> str:
        pushes = ", ".join(f"by {lift} for {cost}" for lift, cost in zip(_LIFTS[1:], _COSTS[1:], strict=True))
        return f"""
Raise a disk to a height of {disk.TOP} before it falls to 0. On each step you may push it up and pay from your budget:
{pushes}. Then the disk sinks by 1 and the budget grows by 1, up to {disk.MAX_BUDGET}.
Reaching the top pays 1 and falling pays -1; either ends the game. Every other step pays {disk.STEP_REWARD}."""

    def commands(self) -> list[Command]:
        return [Command("push LIFT", "push the disk up by that much", self._push), *self.waiting()]

    def view(self, state: disk.State) -> str:
        return f"Height {state.disk.height}. Budget {state.disk.budget}."

    def describe(self, state: disk.State, move: Sequence[int]) -> str:
        return f"push by {_LIFTS[move[0]]}" if move[0] else "wait"

    def examples(self, state: disk.State) -> list[str]:
        return [self.describe(state, [action]) for action, cost in enumerate(_COSTS) if cost <= state.disk.budget]

    def idle(self, state: disk.State) -> list[int]:
        return [0]

    def _push(self, state: disk.State, lift: int) -> Moves:
        if lift not in _LIFTS:
            raise Unplayable(f"there is no push by {lift}")
        if _COSTS[_LIFTS.index(lift)] > state.disk.budget:
            raise Unplayable("the budget is too small")
        return [[_LIFTS.index(lift)]]


class DistributionWords(Words):
    def rules(self) -> str:
        config = self.config
        sampled = f"P is rounded to {config.nsample} samples, and each class counts once more." * config.discrete
        return f"""
There are {config.nclass} classes, numbered from 0, and you see a distribution Q over them. On each step you name a
distribution P. You are paid KL(P||Q), which is most when P is on the classes that Q makes rare.
Then Q becomes Q + {distribution.PULL:g} P + a noise of up to {distribution.NOISE} for each class, normalised.
Earn as much as you can. A step that is lost plays equal weights. {sampled}"""

    def commands(self) -> Iterator[Command]:
        yield Command("pick CLASS", "put everything on one class", self._pick)
        yield Command("weights ...", "one weight for each class, in order; they need not add up to 1", self._weights)

    def view(self, state: distribution.State) -> str:
        return "\n".join(f"Class {number}: Q = {q:.4g}" for number, q in enumerate(state.classes["q"].tolist()))

    def describe(self, state: distribution.State, move: Sequence[float]) -> str:
        if self.config.discrete:
            return "weights " + " ".join(map(str, np.bincount(np.array(move, int), minlength=self.config.nclass)))
        return "weights " + " ".join(f"{math.exp(log):.9g}" for log in move)

    def examples(self, state: distribution.State) -> list[str]:
        return ["pick 0", "pick 1; pick 0", "weights" + " 1" * self.config.nclass]

    def idle(self, state: distribution.State) -> list[float]:
        return self._move(np.ones(self.config.nclass))

    def _pick(self, state: distribution.State, chosen: int) -> Moves:
        if chosen >= self.config.nclass:
            raise Unplayable(f"there is no class {chosen}")
        return [self._move(np.arange(self.config.nclass) == chosen)]

    def _weights(self, state: distribution.State, words: list[str]) -> Moves:
        weights = np.array([float(word) if word[-1] in "0123456789" else -1 for word in words])
        if len(weights) != self.config.nclass or weights.min() < 0 or not 0 < weights.max() < 1e300:
            raise Unplayable(f"it needs {self.config.nclass} weights, none negative and not all 0")
        return [self._move(weights)]

    def _move(self, weights: np.ndarray) -> list[float]:
        if not self.config.discrete:
            return np.log(np.maximum(weights / weights.max(), math.exp(distribution.LOWEST_LOG))).tolist()
        samples = self.config.nsample
        return np.searchsorted(weights.cumsum() / weights.sum(), (np.arange(samples) + 0.5) / samples).tolist()
