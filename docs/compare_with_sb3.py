"""Train CartPole and DiskRaising with Playfield's PPO and with Stable-Baselines3's, with the same settings."""

import time
from typing import Any

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize

import gym_toys  # noqa: F401
import playfield
from playfield import learn
from playfield.plugin import IDS, Training

SHARED = {"n_steps": 32, "n_epochs": 4, "learning_rate": 3e-3, "gae_lambda": 0.95, "clip_range": 0.2}
TASKS: dict[str, tuple[int, int, dict[str, Any]]] = {  # steps, games, and the other settings
    "CartPole-v1": (40_960, 16, {"batch_size": 256, "gamma": 0.99, "ent_coef": 0.0}),
    "DiskRaising-v0": (245_760, 128, {"batch_size": 512, "gamma": 0.995, "ent_coef": 0.1}),
}
SEEDS, LAST = range(6), 100


def ours(env_id: str, steps: int, games: int, settings: dict[str, Any], seed: int) -> list[float]:
    if env_id in IDS:
        envs: Any = playfield.make_vec(env_id, games, flat=True, num_threads=1, autoreset_mode="Disabled")
    else:
        envs = gymnasium.make_vec(env_id, games, "sync", {"autoreset_mode": "Disabled"})
    trainer = learn.Trainer(envs, Training(env_id), learn.Settings(n_envs=games, **settings), seed * games)
    updates = steps // (games * settings["n_steps"])
    return [episode.total for done in range(updates) for episode in trainer.advance((done + 1) / updates).episodes]


def theirs(env_id: str, steps: int, games: int, settings: dict[str, Any], seed: int) -> list[float]:
    """With our network's shape, our schedule and our scaling of rewards."""
    envs: Any = learn.make_vec_env(env_id, games, num_threads=1) if env_id in IDS else make_vec_env(env_id, games)
    settings = settings | {"learning_rate": lambda left: SHARED["learning_rate"] * (0.1 + 0.9 * left)}
    scaled = VecNormalize(envs, norm_obs=False, gamma=settings["gamma"])
    model = PPO("MlpPolicy", scaled, policy_kwargs={"activation_fn": torch.nn.ReLU}, seed=seed * games, **settings)
    return [episode["r"] for episode in model.learn(steps).ep_info_buffer or ()]


def main() -> None:
    torch.set_num_threads(1)
    print(f"| Task | Steps | PPO of | Return of the last {LAST} episodes, by seed | Mean | CPU seconds |")
    print("|---|--:|---|---|--:|--:|")
    for env_id, (steps, games, settings) in TASKS.items():
        for name, train in {"Playfield": ours, "Stable-Baselines3": theirs}.items():
            returns, seconds = [], []
            for seed in SEEDS:
                began = time.process_time()
                returns.append(np.mean(train(env_id, steps, games, SHARED | settings, seed)[-LAST:]))
                seconds.append(time.process_time() - began)
            each = ", ".join(f"{value:.3g}" for value in returns)
            cells = env_id, f"{steps:,}", name, each, f"{np.mean(returns):.3g}", f"{np.median(seconds):.1f}"
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
