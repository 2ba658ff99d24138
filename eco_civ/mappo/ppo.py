"""The update: advantages, the clipped losses, and minibatches of chunks."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from eco_civ.mappo.networks import Critic, Features
from eco_civ.mappo.settings import Settings


class Rollout(NamedTuple):
    """Each tensor's axes begin with time and game, and then, but for the first two, player."""

    worlds: Tensor
    fresh: Tensor  # the step is an episode's first
    memories: Tensor  # as they were before the step
    actions: Tensor
    log_probs: Tensor
    playing: Tensor  # the player was still in before the step
    rewards: Tensor
    ended: Tensor  # the player's episode ended with the step


def advantages_of(rewards: Tensor, values: Tensor, ended: Tensor, discount: float, gae_lambda: float) -> Tensor:
    """GAE. `values` has one time more than `rewards`. Nothing is carried back over an episode's end."""
    advantages, ahead = torch.empty_like(rewards), torch.zeros_like(rewards[0])
    for time in reversed(range(len(rewards))):
        carried = discount * ~ended[time]
        advantages[time] = ahead = rewards[time] + carried * (values[time + 1] + gae_lambda * ahead) - values[time]
    return advantages


def policy_loss(log_probs: Tensor, old_log_probs: Tensor, advantages: Tensor, clip: float) -> Tensor:
    ratio = (log_probs - old_log_probs).exp()
    return -torch.minimum(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages)


def value_loss(values: Tensor, old_values: Tensor, returns: Tensor, clip: float) -> Tensor:
    clipped = old_values + (values - old_values).clamp(-clip, clip)
    return torch.maximum((values - returns).square(), (clipped - returns).square()) / 2


def update(
    actors: nn.ModuleList,
    critic: Critic,
    optimizer: torch.optim.Optimizer,
    rollout: Rollout,
    features: list[Features],
    last_worlds: Tensor,
    settings: Settings,
    generator: torch.Generator,
) -> dict[str, Tensor]:
    """Learn from one rollout. Returns each player's mean losses."""
    with torch.no_grad():
        old_values = torch.cat([critic(rollout.worlds), critic(last_worlds)[None]])
        mean, deviation = critic.scale()
        values = old_values * deviation + mean
        advantages = advantages_of(rollout.rewards, values, rollout.ended, settings.discount, settings.gae_lambda)
        returns = advantages + values[:-1]
        critic.track(returns[rollout.playing])
        mean, deviation = critic.scale()
        returns = (returns - mean) / deviation
        counted = advantages[rollout.playing]
        advantages = (advantages - counted.mean()) / (counted.std(correction=0) + 1e-8)

    device, games, found = returns.device, settings.num_envs, []
    for _ in range(settings.epochs):
        order = torch.randperm(games * settings.rollout // settings.chunk, generator=generator).to(device)
        for chunks in order.tensor_split(settings.minibatches):
            times = chunks // games * settings.chunk + torch.arange(settings.chunk, device=device)[:, None]
            places = times * games + chunks % games
            batch = Rollout(*(_take(part, places) for part in rollout))
            chosen, entropies = [], []
            for seat, actor in enumerate(actors):
                seen = Features(*(_take(part, places) for part in features[seat]))
                log_probs, _ = actor(seen, batch.memories[0, :, seat], batch.fresh)
                chosen.append(log_probs.gather(-1, batch.actions[..., seat, None])[..., 0])
                entropies.append(-(log_probs.exp() * log_probs).sum(-1))
            losses = [
                policy_loss(torch.stack(chosen, -1), batch.log_probs, _take(advantages, places), settings.clip),
                value_loss(
                    critic(batch.worlds), _take(old_values, places), _take(returns, places), settings.value_clip
                ),
                torch.stack(entropies, -1),
            ]
            means = (torch.stack(losses) * batch.playing).sum((1, 2)) / batch.playing.sum((0, 1)).clamp(min=1)
            optimizer.zero_grad()
            (means[0] + means[1] - settings.entropy_bonus * means[2]).sum().backward()
            for network in (*actors, critic):
                nn.utils.clip_grad_norm_(network.parameters(), settings.max_grad_norm)
            optimizer.step()
            found.append(means.detach())
    return dict(zip(("policy_loss", "value_loss", "policy_entropy"), torch.stack(found).mean(0), strict=True))


def _take(tensor: Tensor, places: Tensor) -> Tensor:
    """The entries at `places`, which count through time and game together."""
    return tensor.flatten(0, 1).index_select(0, places.flatten()).unflatten(0, places.shape)
