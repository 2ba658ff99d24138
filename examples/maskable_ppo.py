"""Stable-Baselines3's MaskablePPO on the suite: `playfield suite run examples.maskable_ppo:candidates ...`."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableMultiInputActorCriticPolicy
from sb3_contrib.common.maskable.utils import is_masking_supported
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecEnvWrapper, VecNormalize
from torch import Tensor, nn

from playfield.suite import Task

HORIZON, WIDTH = 16, 24
TUNED = {"disk": 3, "civilization": 3}  # multiples of the learning rate, on raw observations
LEADS = slice(2, 4)  # among generals' overall features: the lead in land, and in army


class Scorer(BaseFeaturesExtractor):
    """A logit for each candidate, from the same few weights. After them comes the value of the position."""

    def __init__(self, space: spaces.Dict) -> None:
        count, features = space["candidates"].shape or ()
        overall = spaces.flatdim(space["overall"])
        super().__init__(space, count + 1)
        self.embed, self.context = nn.Linear(features, WIDTH), nn.Linear(overall, WIDTH)
        self.score = nn.Sequential(nn.ReLU(), nn.Linear(WIDTH, 1))
        self.bypass = nn.Linear(features, 1)
        self.value = nn.Sequential(nn.Linear(overall, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 1))

    def forward(self, seen: dict[str, Tensor]) -> Tensor:
        hidden = self.embed(seen["candidates"]) + self.context(seen["overall"])[:, None]
        logits = self.score(hidden) + self.bypass(seen["candidates"])
        return torch.cat([logits[..., 0], self.value(seen["overall"])], 1)


class Columns(nn.Module):
    def __init__(self, chosen: slice) -> None:
        super().__init__()
        self.chosen = chosen

    def forward(self, table: Tensor) -> Tensor:
        return table[:, self.chosen]


class ScoringPolicy(MaskableMultiInputActorCriticPolicy):
    """The stock policy ends in a layer with other weights for each choice. This one takes the scores as they are."""

    def __init__(self, seen: spaces.Dict, actions: spaces.Discrete, rate: Any) -> None:
        super().__init__(seen, actions, rate, net_arch=[], features_extractor_class=Scorer, ortho_init=False)
        self.action_net, self.value_net = Columns(slice(-1)), Columns(slice(-1, None))  # type: ignore[assignment]


class GeneralsRewards(VecEnvWrapper):
    """A new learner never beats Hunter, so wins alone teach it nothing. This also pays for gains on the scoreboard.

    A loss costs nothing, or a learner that mostly loses would be paid for dragging its games out.
    """

    def reset(self) -> Any:
        seen: Any = self.venv.reset()
        self.lead = seen["overall"][:, LEADS].mean(1)
        return seen

    def step_wait(self) -> Any:
        seen: Any
        seen, rewards, over, infos = self.venv.step_wait()
        before, self.lead = self.lead, seen["overall"][:, LEADS].mean(1)
        return seen, np.where(over, 2 * rewards.clip(0), self.lead - before), over, infos


def raw(task: Task, seed: int) -> Iterator[object]:
    return train(task, seed, "vector", "MlpPolicy", 1e-3 * TUNED.get(task.name, 1))


def candidates(task: Task, seed: int) -> Iterator[object]:
    return train(task, seed, "candidates", ScoringPolicy, 1e-2) if task.has_candidates else raw(task, seed)


def train(task: Task, seed: int, flat: str, policy: Any, rate: float) -> Iterator[object]:
    torch.distributions.Distribution.set_default_validate_args(False)  # They are slow, and fail on many actions.
    interval = 20 if task.name == "towers" else 1  # A defender has only about fifteen moves to make in 1,200 steps.
    games = 128 if task.steps // interval >= 2**19 else 64  # so that a small budget still has many updates
    envs = task.make_vec_env(games, interval, flat=flat, mask_in_info=False)
    if flat == "candidates" and "generals" in task.env_id.lower():
        envs = GeneralsRewards(envs)
    envs = VecNormalize(envs, norm_obs=False)
    model = MaskablePPO(
        policy,
        envs,
        learning_rate=lambda _: rate * task.steps_left / task.steps,
        n_steps=HORIZON,
        batch_size=256,
        n_epochs=8 if spaces.flatdim(envs.observation_space) < 300 else 1,  # More passes would be too slow.
        gae_lambda=0.9,
        ent_coef=0.02,
        seed=seed,
        device="cpu",
    )
    model.set_logger(Logger(None, []))  # or each call of `learn` would make a folder for logs

    def player(observation: Any, mask: Any) -> int:
        return int(model.predict(observation, action_masks=mask)[0])

    yield player
    while task.steps_left >= games * HORIZON * interval:
        model.learn(games * HORIZON, reset_num_timesteps=False, use_masking=is_masking_supported(envs))
        yield player
