"""Advantage actor-critic in plain PyTorch, on a native batch of DiskRaising."""

import argparse
from collections import deque

import gymnasium
import numpy as np
import torch
from torch import nn

GAMES, HORIZON, DISCOUNT = 256, 16, 0.995

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--updates", type=int, default=1000)
updates = parser.parse_args().updates

torch.manual_seed(0)
# In this mode a step that ends a game returns the next game's first observation, and the last one in `info`.
envs = gymnasium.make_vec("gym_toys:DiskRaising-v0", GAMES, flat=True, autoreset_mode="SameStep")
actor, critic = (nn.Sequential(nn.Linear(2, 64), nn.ReLU(), nn.Linear(64, outputs)) for outputs in (4, 1))
optimizer = torch.optim.Adam([*actor.parameters(), *critic.parameters()], 3e-3)


def value(observations: np.ndarray) -> torch.Tensor:
    return critic(torch.from_numpy(observations)).squeeze(1)


observations = envs.reset(seed=0)[0]
running, returns = np.zeros(GAMES), deque[float](maxlen=GAMES)
for done in range(1, updates + 1):
    rollout = []
    for _ in range(HORIZON):
        policy = torch.distributions.Categorical(logits=actor(torch.from_numpy(observations)))
        actions, values = policy.sample(), value(observations)
        observations, rewards, terminated, truncated, info = envs.step(actions.numpy())
        over = terminated | truncated
        running += rewards
        returns.extend(running[over])
        running[over] = 0
        if truncated.any():  # The game could have gone on, so its last position still has a value.
            rewards[truncated] += DISCOUNT * value(np.stack(info["final_obs"][truncated])).detach().numpy()
        rollout.append((policy.log_prob(actions), policy.entropy(), values, rewards, over))

    target, losses = value(observations).detach(), []
    for log_prob, entropy, values, rewards, over in reversed(rollout):
        target = torch.from_numpy(rewards).float() + DISCOUNT * target * torch.from_numpy(~over)
        advantage = target - values
        losses.append(advantage**2 - log_prob * advantage.detach() - 0.002 * entropy)
    optimizer.zero_grad()
    torch.stack(losses).mean().backward()
    optimizer.step()
    if done % 100 == 0 or done == updates:
        print(f"{done * GAMES * HORIZON:9} steps, mean return {np.mean(returns):.3f}")
