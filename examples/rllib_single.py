"""RLlib's PPO on DiskRaising. Each of RLlib's runners steps a native batch."""

import argparse

import ray
from ray.rllib.algorithms.ppo import PPOConfig

from playfield.learn import local_ray

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--iterations", type=int, default=40)
parser.add_argument("--runners", type=int, default=1, help="processes that play")
parser.add_argument("--address", help="a Ray cluster (default: start a local one)")
arguments = parser.parse_args()

config = (
    PPOConfig()
    .environment("gym_toys:DiskRaising-v0", env_config={"flat": True})
    .env_runners(
        sample_timeout_s=600,  # RLlib's 60 s are few for a busy machine
        num_env_runners=arguments.runners,
        num_envs_per_env_runner=32,
        gym_env_vectorize_mode="vector_entry_point",
    )
    .rl_module(model_config={"fcnet_hiddens": [64, 64], "fcnet_activation": "relu"})
    .training(gamma=0.995, lambda_=0.95, lr=3e-3, entropy_coeff=0.1, num_epochs=4, minibatch_size=512)
    .debugging(seed=0)
)

with ray.init(arguments.address) if arguments.address else local_ray():
    algorithm = config.build_algo()
    for _ in range(arguments.iterations):
        played = algorithm.train()["env_runners"]
        print(f"{played['num_env_steps_sampled_lifetime']:9.0f} steps, mean return {played['episode_return_mean']:.3f}")
    algorithm.stop()
