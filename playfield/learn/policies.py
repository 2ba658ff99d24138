"""Stable-Baselines3's policy classes around a `Network`."""

from typing import Any, Self

import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn

from playfield.learn.networks import Network, choice_counts

_FORBIDDEN = -1e8  # the logit of a masked action; -inf would make the entropy NaN


class Whole(BaseFeaturesExtractor):
    """The network does everything, so its output stands in for the features."""

    def __init__(self, observation_space: Any, network: Network) -> None:
        super().__init__(observation_space, len(network.offset) + 1)
        self.network = network

    def forward(self, observations: Any) -> Tensor:
        return self.network(observations)


class _Split(nn.Module):
    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        return self.forward_actor(features), self.forward_critic(features)

    def forward_actor(self, features: Tensor) -> Tensor:
        return features[:, :-1]

    def forward_critic(self, features: Tensor) -> Tensor:
        return features[:, -1:]


def _connect(policy: Any, learning_rate: float) -> None:
    policy.mlp_extractor, policy.action_net, policy.value_net = _Split(), nn.Identity(), nn.Identity()
    policy.optimizer = torch.optim.Adam(policy.parameters(), learning_rate, eps=1e-5, fused=True)


class BoxPolicy(ActorCriticPolicy):
    def _build(self, lr_schedule: Any) -> None:
        network: Any = self.features_extractor.network
        self.log_std = nn.Parameter((network.gain / 2).log())
        _connect(self, lr_schedule(1))


class ChoicePolicy(MaskableActorCriticPolicy):
    def _build(self, lr_schedule: Any) -> None:
        self.action_dist = Choices(choice_counts(self.action_space))  # type: ignore[assignment]
        _connect(self, lr_schedule(1))


class Choices:
    """Independent masked choices, as one tensor. sb3-contrib's distribution loops over them in Python."""

    def __init__(self, counts: list[int]) -> None:
        self._shape = (len(counts), max(counts))
        # Choices among fewer values than the most are padded with forbidden ones.
        real = np.flatnonzero(np.arange(max(counts)) < np.array(counts)[:, None])
        self._places = None if min(counts) == max(counts) else torch.from_numpy(real)

    def proba_distribution(self, action_logits: Tensor) -> Self:
        self._logits, self._cached = action_logits, None
        return self

    def apply_masking(self, masks: Any) -> None:
        allowed = torch.as_tensor(masks, device=self._logits.device).bool().reshape(self._logits.shape)
        self.proba_distribution(torch.where(allowed, self._logits, _FORBIDDEN))

    def get_actions(self, deterministic: bool = False) -> Tensor:
        if deterministic:
            return self._log_probs().argmax(2)
        cumulative = self._log_probs().exp().cumsum(2)
        total = cumulative[..., -1:]
        return torch.searchsorted(cumulative, (1 - torch.rand_like(total)) * total).squeeze(2)

    def log_prob(self, actions: Tensor) -> Tensor:
        return self._log_probs().gather(2, actions.long().reshape(-1, self._shape[0], 1)).sum((1, 2))

    def entropy(self) -> Tensor:
        log_probs = self._log_probs()
        return -(log_probs.softmax(2) * log_probs).sum((1, 2))

    def _log_probs(self) -> Tensor:
        if self._cached is None:
            logits = self._logits
            if self._places is not None:
                padded = logits.new_full((len(logits), self._shape[0] * self._shape[1]), 2 * _FORBIDDEN)
                logits = padded.index_copy(1, self._places.to(logits.device), logits)
            self._cached = logits.unflatten(1, self._shape).log_softmax(2)  # type: ignore[assignment]
        return self._cached  # type: ignore[return-value]
