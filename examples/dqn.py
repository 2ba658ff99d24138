"""Stable-Baselines3's DQN on the suite: `playfield suite run examples.dqn:raw ...`.

It knows nothing of masks while it learns, where an illegal action does nothing. Its player takes the best legal one.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from stable_baselines3 import DQN
from stable_baselines3.common.vec_env import VecNormalize

from playfield.suite import Task

GAMES, STAGES = 32, 16
TUNED = {"disk": 3, "civilization": 1 / 3}  # multiples of the learning rate


def raw(task: Task, seed: int) -> Iterator[object]:
    interval = 20 if task.name == "towers" else 1  # A defender has only about fifteen moves to make in 1,200 steps.
    envs = VecNormalize(task.make_vec_env(GAMES, interval, flat="vector", mask_in_info=False), norm_obs=False)
    model = DQN(
        "MlpPolicy",
        envs,
        learning_rate=5e-4 * TUNED.get(task.name, 1),
        buffer_size=20_000,  # The largest observation has thousands of numbers.
        learning_starts=512,
        batch_size=128,
        train_freq=4,
        n_steps=3,
        target_update_interval=2048,
        seed=seed,
        device="cpu",
    )
    model.exploration_schedule = lambda _: max(0.02, 1 - 4 * task.steps_used / task.steps)

    def player(observation: Any, mask: Any) -> int:
        with torch.no_grad():
            values = model.q_net(torch.as_tensor(observation[None]))[0].numpy()
        return int(np.where(True if mask is None else mask, values, -np.inf).argmax())

    yield player
    for _ in range(STAGES):
        model.learn(task.steps // (STAGES * interval * 4 * GAMES) * 4 * GAMES, reset_num_timesteps=False)
        yield player
