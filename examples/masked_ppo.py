"""PPO with action masks in one file, in the manner of CleanRL: copy it, and change anything.

It takes any ID whose actions are discrete. `flat="vector"` gives it one small vector, and the mask in `info`.
"""

import argparse
import json
from collections import deque

import numpy as np
import torch
from gymnasium import spaces
from torch import Tensor, nn
from torch.distributions import Categorical

import playfield

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
parser.add_argument("env_id", nargs="?", default="DiskRaising-v0", help="a Playfield ID")
parser.add_argument("--params", type=json.loads, default={}, help="the game's parameters, as JSON")
parser.add_argument("--seed", type=int, default=0, help="of the games and the network")
parser.add_argument("--steps", type=int, default=1_000_000, help="in all")
parser.add_argument("--num-envs", type=int, default=128, help="games in the batch")
parser.add_argument("--horizon", type=int, default=32, help="steps of each game between updates")
parser.add_argument("--epochs", type=int, default=2, help="passes over a rollout")
parser.add_argument("--minibatches", type=int, default=8, help="in a pass")
parser.add_argument("--width", type=int, default=64, help="units in a hidden layer")
parser.add_argument("--learning-rate", type=float, default=1e-3, help="it falls in a line to 0")
parser.add_argument("--gamma", type=float, default=0.995, help="the discount")
parser.add_argument("--gae-lambda", type=float, default=0.95, help="how far an advantage looks ahead")
parser.add_argument("--clip", type=float, default=0.2, help="how far an update may move a probability's ratio")
parser.add_argument("--entropy", type=float, default=0.01, help="the weight of the entropy bonus")
args = parser.parse_args()

# In this mode the step that ends a game returns the next game's first observation, and the last one in `info`.
envs = playfield.make_vec(args.env_id, args.num_envs, autoreset_mode="SameStep", **args.params | {"flat": "vector"})
space, inputs = envs.single_action_space, spaces.flatdim(envs.single_observation_space)
if not isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
    parser.error(f"the actions of {args.env_id} are not discrete")
choices = space.nvec.tolist() if isinstance(space, spaces.MultiDiscrete) else [int(space.n)]
action_shape = (-1, len(choices)) if isinstance(space, spaces.MultiDiscrete) else (-1,)


def perceptron(outputs: int, last_gain: float) -> nn.Module:
    layers = [nn.Linear(inputs, args.width), nn.Linear(args.width, args.width), nn.Linear(args.width, outputs)]
    for layer, gain in zip(layers, (2**0.5, 2**0.5, last_gain), strict=True):
        nn.init.orthogonal_(layer.weight, gain)
        nn.init.zeros_(layer.bias)
    return nn.Sequential(layers[0], nn.Tanh(), layers[1], nn.Tanh(), layers[2])


def policy(observations: Tensor, masks: Tensor, actions: Tensor | None = None) -> tuple[Tensor, Tensor, Tensor]:
    """Draw actions, or score the given ones. The mask of a `MultiDiscrete` is its entries' masks, end to end."""
    logits = actor(observations).masked_fill(~masks, -1e8)
    heads = [Categorical(logits=part, validate_args=False) for part in logits.split(choices, 1)]
    if actions is None:
        actions = torch.stack([head.sample() for head in heads], 1)
    log_probs = torch.stack([head.log_prob(actions[:, i]) for i, head in enumerate(heads)]).sum(0)
    return actions, log_probs, torch.stack([head.entropy() for head in heads]).sum(0)


def value(observations: Tensor | np.ndarray) -> Tensor:
    return critic(torch.as_tensor(observations)).squeeze(1)


torch.manual_seed(args.seed)
actor, critic = perceptron(sum(choices), 0.01), perceptron(1, 1.0)
weights = [*actor.parameters(), *critic.parameters()]
optimizer = torch.optim.Adam(weights, args.learning_rate, eps=1e-5)
everything = np.ones((args.num_envs, sum(choices)))  # for a game in which every action is legal
running, returns = np.zeros(args.num_envs), deque[float](maxlen=args.num_envs)
updates = max(args.steps // (args.num_envs * args.horizon), 1)

observation, info = envs.reset(seed=args.seed * args.num_envs)  # Game i gets this seed + i.
for update in range(1, updates + 1):
    # Play.
    rollout = []
    with torch.no_grad():
        for _ in range(args.horizon):
            seen, mask = torch.from_numpy(observation), torch.from_numpy(info.get("action_mask", everything) != 0)
            action, log_prob = policy(seen, mask)[:2]
            observation, reward, terminated, truncated, info = envs.step(action.numpy().reshape(action_shape))
            over, cut = terminated | truncated, truncated & ~terminated
            running += reward
            returns.extend(running[over])
            running[over] = 0
            if cut.any():  # The game could have gone on, so its last position still has a value.
                reward[cut] += args.gamma * value(np.stack(info["final_obs"][cut])).numpy()
            paid, goes_on = torch.tensor(reward).float(), torch.tensor(~over)
            rollout.append((seen, mask, action, log_prob, value(seen), paid, goes_on))
        observations, masks, actions, log_probs, values, rewards, alive = map(torch.stack, zip(*rollout, strict=True))

        # Estimate each step's advantage, from the last step back.
        advantages, next_value, later = torch.zeros_like(values), value(observation), torch.zeros(args.num_envs)
        for t in reversed(range(args.horizon)):
            surprise = rewards[t] + args.gamma * alive[t] * next_value - values[t]
            advantages[t] = later = surprise + args.gamma * args.gae_lambda * alive[t] * later
            next_value = values[t]

    # Learn.
    optimizer.param_groups[0]["lr"] = args.learning_rate * (1 - (update - 1) / updates)
    data = [part.flatten(0, 1) for part in (observations, masks, actions, log_probs, advantages, advantages + values)]
    for _ in range(args.epochs):
        for rows in torch.randperm(len(data[0])).chunk(args.minibatches):
            seen, mask, action, old_log_prob, advantage, target = (part[rows] for part in data)
            log_prob, entropy = policy(seen, mask, action)[1:]
            ratio = (log_prob - old_log_prob).exp()
            advantage = (advantage - advantage.mean()) / (advantage.std(correction=0) + 1e-8)
            gain = torch.minimum(ratio * advantage, ratio.clamp(1 - args.clip, 1 + args.clip) * advantage)
            loss = 0.25 * (value(seen) - target) ** 2 - gain - args.entropy * entropy
            optimizer.zero_grad()
            loss.mean().backward()
            nn.utils.clip_grad_norm_(weights, 0.5)
            optimizer.step()

    if update % 20 == 0 or update == updates:
        score = f"mean return {np.mean(returns):.3f}" if returns else "no episode has ended"
        print(f"{update * args.num_envs * args.horizon:9} steps, {score}", flush=True)
envs.close()
