"""Stable-Baselines3's own MaskablePPO and network on the large tower defense map, which has 5,401 actions."""

import argparse

from sb3_contrib import MaskablePPO

from playfield.learn import make_vec_env

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=100_000)
steps = parser.parse_args().steps

envs = make_vec_env("gym_td:TD-def-large-v0", n_envs=32, flat="vector")
model = MaskablePPO("MlpPolicy", envs, n_steps=32, batch_size=256, n_epochs=1, seed=0, verbose=1)
model.learn(steps, log_interval=20)
print(f"trained for {model.num_timesteps} steps on {envs.action_space}")
