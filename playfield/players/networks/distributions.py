"""From a network's outputs to a distribution over its choices. Draws are made on the CPU, from one generator."""

import math

import numpy as np
import torch
from torch import Tensor

_FORBIDDEN = -1e8  # the logit of a masked choice; -inf would make the entropy NaN


class Choices:
    """Independent masked choices among `counts` values each, as one tensor."""

    def __init__(self, logits: Tensor, mask: Tensor | None, counts: list[int]) -> None:
        logits, shape = logits if mask is None else torch.where(mask, logits, _FORBIDDEN), (len(counts), max(counts))
        if min(counts) < max(counts):  # Choices among fewer values than the most are padded with forbidden ones.
            places = torch.as_tensor(np.flatnonzero(np.arange(max(counts)) < np.array(counts)[:, None]))
            padded = logits.new_full((len(logits), math.prod(shape)), 2 * _FORBIDDEN)
            logits = padded.index_copy(1, places.to(logits.device), logits)
        self._log_probs = logits.unflatten(1, shape).log_softmax(2)

    def sample(self, generator: torch.Generator) -> Tensor:
        cumulative = self._probs().cumsum(2)
        total = cumulative[..., -1:]
        lots = 1 - torch.rand(total.shape, generator=generator).to(total.device)
        return torch.searchsorted(cumulative, lots * total).squeeze(2).clamp(max=cumulative.shape[2] - 1)  # for NaN

    def log_prob(self, choices: Tensor) -> Tensor:
        return self._log_probs.gather(2, choices.reshape(len(choices), -1, 1)).sum((1, 2))

    def entropy(self) -> Tensor:
        return -(self._probs() * self._log_probs).sum((1, 2))

    def barrier(self) -> Tensor:
        """The mean log-probability of the allowed choices. Unlike the entropy, it lifts those that have died out."""
        return self._log_probs[self._log_probs > _FORBIDDEN / 2].mean()

    def _probs(self) -> Tensor:
        return self._log_probs.softmax(2)  # `exp` takes a slow path for every forbidden entry.


class Gaussians:
    """An independent normal distribution for each element of a `Box`."""

    def __init__(self, means: Tensor, log_std: Tensor) -> None:
        self._normal = torch.distributions.Normal(means, log_std.exp(), validate_args=False)

    def sample(self, generator: torch.Generator) -> Tensor:
        means = self._normal.loc
        return means + self._normal.scale * torch.randn(means.shape, generator=generator).to(means.device)

    def log_prob(self, choices: Tensor) -> Tensor:
        return self._normal.log_prob(choices.reshape(len(choices), -1)).sum(1)

    def entropy(self) -> Tensor:
        return self._normal.entropy().sum(1)

    def barrier(self) -> Tensor:
        return self.entropy().mean()
