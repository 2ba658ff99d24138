"""Proximal policy optimisation for one side: its rollout, its advantages and its update."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from gymnasium.wrappers.utils import RunningMeanStd
from torch import Tensor, nn

from playfield._engine.encoder import Encoded
from playfield._engine.layout import Array
from playfield._engine.limits import MAX_BYTES
from playfield.players.networks.actor_critic import ActorCritic
from playfield.players.settings import Settings

LOSSES = ("policy_loss", "value_loss", "entropy", "kl")
_ADAM = ("step", "exp_avg", "exp_avg_sq")  # its state for each weight
_MOST_REWARD = 10  # in deviations of the return


class Rollout:
    """Each array's first axes are time and row. A row is one seat of one game."""

    def __init__(self, steps: int, inputs: Encoded, memory: int) -> None:
        if (needed := steps * sum(array.nbytes for array in inputs.values())) > MAX_BYTES:
            raise ValueError(f"a rollout would need {needed / 2**30:.0f} GiB: lower n_envs or n_steps")
        shape = (steps, len(next(iter(inputs.values()))))
        self.inputs = {key: np.zeros((steps, *array.shape), array.dtype) for key, array in inputs.items()}
        self.choices: list[Tensor] = []
        self.memories = np.zeros((*shape, memory), np.float32)  # as they were before the step
        self.fresh = np.zeros(shape, np.bool_)  # the step is an episode's first
        self.playing = np.ones(shape, np.bool_)  # the seat was still in the game before the step
        self.ended = np.zeros(shape, np.bool_)  # the seat's episode ended with the step
        self.cut = np.zeros(shape, np.bool_)  # it ended by truncation, and `final_values` has the value of the rest
        self.log_probs, self.values, self.final_values, self.rewards = np.zeros((4, *shape), np.float32)


def advantages_of(
    rewards: Array, values: Array, next_values: Array, ended: Array, gamma: float, gae_lambda: float
) -> Array:
    """Generalised advantage estimation. Nothing is carried back over the end of an episode."""
    advantages, carried = rewards + gamma * next_values - values, np.float32(gamma * gae_lambda) * ~ended
    for time in reversed(range(len(rewards) - 1)):
        advantages[time] += carried[time] * advantages[time + 1]
    return advantages


def policy_loss(ratios: Tensor, advantages: Tensor, clip: float) -> Tensor:
    return -torch.minimum(ratios * advantages, ratios.clamp(1 - clip, 1 + clip) * advantages).mean()


def value_loss(values: Tensor, old_values: Tensor, returns: Tensor, clip: float | None) -> Tensor:
    errors = (values - returns).square()
    if clip is not None:
        errors = torch.maximum(errors, (old_values + (values - old_values).clamp(-clip, clip) - returns).square())
    return errors.mean()


class Learner:
    """`example` holds the inputs of one step, with a row for each seat that the side plays in each game."""

    def __init__(self, network: ActorCritic, settings: Settings, example: Encoded, generator: torch.Generator) -> None:
        self.network, self._settings, self._generator = network, settings, generator
        self._chunk = settings.chunk if network.memory else 1
        if settings.n_steps % self._chunk:
            raise ValueError(f"n_steps={settings.n_steps} must be a multiple of chunk={settings.chunk}")
        self.optimizer = torch.optim.Adam(network.parameters(), settings.learning_rate, eps=1e-5, fused=True)
        apart = network.body.clipped_apart() if hasattr(network.body, "clipped_apart") else [network]
        self._clipped = [list(module.parameters()) for module in apart]
        self.rollout = Rollout(settings.n_steps, network.read_from(example), network.memory)
        self.memory = self.rollout.memories[0].copy()
        self.moments = np.zeros(3, np.float32)  # for scaling="values": the returns' weight, mean and mean square
        self._reward_scale = RunningMeanStd()
        self.discounted = np.zeros(len(self.memory))  # each row's return so far, which scales the rewards

    @torch.no_grad()
    def act(self, time: int, fresh: Array) -> Array:
        """Draw a choice for each row from the rollout's inputs at this time, and note it there."""
        rollout, network = self.rollout, self.network
        inputs = {key: network.tensor(array[time]) for key, array in rollout.inputs.items()}
        rollout.fresh[time], rollout.memories[time] = fresh, self.memory
        outputs, values, memory = network(inputs, network.tensor(self.memory), network.tensor(fresh[None]))
        self.memory = memory.cpu().numpy()
        distribution = network.distribution(outputs, inputs.get("mask"))
        choices = distribution.sample(self._generator)
        rollout.choices[time:] = [choices]
        rollout.log_probs[time], rollout.values[time] = distribution.log_prob(choices).cpu(), values.cpu()
        return choices.cpu().numpy()

    @torch.no_grad()
    def values(self, inputs: Encoded, fresh: Array, rows: Any = slice(None)) -> Array:
        """The critic's word on what follows the last step."""
        network = self.network
        _, values, _ = network(network.tensors(inputs), network.tensor(self.memory[rows]), network.tensor(fresh[None]))
        return values.cpu().numpy()

    def update(self, last_values: Array, spent: float) -> dict[str, float]:
        """Learn from the rollout, with this share of the budget `spent`. Returns the means of `LOSSES`."""
        settings, rollout, tensor = self._settings, self.rollout, self.network.tensor
        if not rollout.playing.any():
            return {}
        self.optimizer.param_groups[0]["lr"] = settings.learning_rate * (1 - spent * (1 - settings.final_rate))
        fading = 1 - spent * (1 - settings.final_entropy)
        targets = tensor(np.stack([rollout.log_probs, rollout.values, *self._targets(last_values)], 2)).flatten(0, 1)
        inputs = {key: tensor(array).flatten(0, 1) for key, array in rollout.inputs.items()}
        memories, fresh, playing = (
            tensor(each).flatten(0, 1) for each in (rollout.memories, rollout.fresh, rollout.playing)
        )
        choices, found = torch.cat(rollout.choices), []
        for places in self._minibatches():
            flat = places.flatten()
            seen = {key: part.index_select(0, flat) for key, part in inputs.items()}
            outputs, values, _ = self.network(seen, memories[places[0]], fresh[places])
            distribution = self.network.distribution(outputs, seen.get("mask"))
            parts = distribution.log_prob(choices[flat]), distribution.entropy(), values, targets[flat]
            log_probs, entropy, values, old = (part[playing[flat]] for part in parts) if self._chunk > 1 else parts
            old_log_probs, old_values, advantages, returns = old.unbind(1)
            advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)
            ratios = (log_probs - old_log_probs).exp()
            losses = (
                policy_loss(ratios, advantages, settings.clip_range),
                value_loss(values, old_values, returns, settings.value_clip),
                entropy.mean(),
            )
            bonus = fading * settings.ent_coef * losses[2]
            if settings.barrier_coef:
                bonus = bonus + fading * settings.barrier_coef * distribution.barrier()
            self.descend(losses[0] + settings.vf_coef * losses[1] - bonus)
            with torch.no_grad():
                found.append(torch.stack([*losses, (ratios - 1 - log_probs + old_log_probs).mean()]))
        return dict(zip(LOSSES, torch.stack(found).mean(0).tolist(), strict=True))

    def descend(self, loss: Tensor) -> None:
        self.optimizer.zero_grad()
        loss.backward()
        for weights in self._clipped:
            nn.utils.clip_grad_norm_(weights, self._settings.max_grad_norm, foreach=True)
        self.optimizer.step()

    def _targets(self, last_values: Array) -> tuple[Array, Array]:
        """The advantages, and the returns in the critic's units."""
        settings, rollout, (mean, deviation) = self._settings, self.rollout, self._value_scale()
        rewards = self._scaled_rewards() if settings.scaling == "rewards" else rollout.rewards
        values = rollout.values * deviation + mean
        ahead = np.where(rollout.cut, rollout.final_values, np.vstack([rollout.values[1:], last_values]))
        ahead = (ahead * deviation + mean) * (rollout.cut | ~rollout.ended)
        advantages = advantages_of(rewards, values, ahead, rollout.ended, settings.gamma, settings.gae_lambda)
        returns = advantages + values
        if settings.scaling == "values":
            counted = returns[rollout.playing]
            self.moments += 0.05 * (np.array([1, counted.mean(), np.square(counted).mean()]) - self.moments)
            mean, deviation = self._value_scale()
        return advantages, (returns - mean) / deviation

    def _value_scale(self) -> tuple[float, float]:
        weight, total, squares = self.moments.tolist()
        if not weight or self._settings.scaling != "values":
            return 0.0, 1.0
        return total / weight, math.sqrt(max(squares / weight - (total / weight) ** 2, 1e-8))

    def _scaled_rewards(self) -> Array:
        """In units of the running deviation of the discounted return so far."""
        rollout, returns = self.rollout, np.empty(self.rollout.rewards.shape)
        for time, (rewards, ended) in enumerate(zip(rollout.rewards, rollout.ended, strict=True)):
            returns[time] = self.discounted * self._settings.gamma + rewards
            self.discounted = returns[time] * ~ended
        self._reward_scale.update(returns[rollout.playing])
        return (rollout.rewards / math.sqrt(self._reward_scale.var + 1e-8)).clip(-_MOST_REWARD, _MOST_REWARD)

    def _minibatches(self) -> list[Tensor]:
        """Places in the rollout, counted through time and row, with the axes time within a chunk and chunk."""
        steps, rows = self.rollout.playing.shape
        chunks = np.arange(steps * rows).reshape(-1, self._chunk, rows).transpose(1, 0, 2).reshape(self._chunk, -1)
        places = torch.as_tensor(chunks[:, self.rollout.playing.ravel()[chunks].any(0)])
        count = min(math.ceil(places.numel() / self._settings.batch_size), places.shape[1])
        device = self.network.offset.device
        orders = (torch.randperm(places.shape[1], generator=self._generator) for _ in range(self._settings.n_epochs))
        return [places[:, part].to(device) for order in orders for part in order.tensor_split(count)]

    def state(self) -> dict[str, Array]:
        """What a resumed run needs besides the weights."""
        scale, adam = self._reward_scale, self.optimizer.state_dict()["state"]
        arrays = {
            f"adam.{index}.{name}": own[name].cpu().numpy().copy() for index, own in adam.items() for name in _ADAM
        }
        return arrays | {"reward_scale": np.array([scale.mean, scale.var, scale.count]), "moments": self.moments.copy()}

    def load_state(self, arrays: Mapping[str, Array]) -> None:
        adam, scale = self.optimizer.state_dict(), self._reward_scale
        for index, weight in enumerate(self.network.parameters()):
            if f"adam.{index}.step" in arrays:
                step, *means = (torch.tensor(arrays[f"adam.{index}.{name}"]).float() for name in _ADAM)
                state = [step.reshape(()), *(mean.reshape(weight.shape) for mean in means)]
                adam["state"][index] = dict(zip(_ADAM, state, strict=True))
        self.optimizer.load_state_dict(adam)
        scale.mean, scale.var, scale.count = arrays["reward_scale"]
        self.moments[:] = arrays.get("moments", 0)
