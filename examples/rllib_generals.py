"""Self-play in generals with RLlib's PPO: one masked policy plays both seats, and then plays as an `npc`."""

import argparse
from typing import Any

import gymnasium
import ray
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import ParallelPettingZooEnv
from ray.tune import register_env
from torch import nn

import gym_generals
from playfield.evaluate import agent_for
from playfield.learn import local_ray

GAME: dict[str, Any] = {"grid_factory": {"grid_dims": (5, 5)}, "max_steps": 200}


class MaskedModule(TorchRLModule, ValueFunctionAPI):
    def setup(self) -> None:
        inputs = gymnasium.spaces.flatdim(self.observation_space["observation"])
        self.body = nn.Sequential(nn.Flatten(), nn.Linear(inputs, 128), nn.ReLU())
        self.moves, self.value = nn.Linear(128, int(self.action_space.n)), nn.Linear(128, 1)

    def _forward(self, batch: dict[str, Any], **kwargs: Any) -> dict[str, Any]:
        logits = self.moves(self.body(batch["obs"]["observation"]))
        return {"action_dist_inputs": logits.masked_fill(batch["obs"]["action_mask"] == 0, -1e8)}

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> torch.Tensor:
        return self.value(self.body(batch["obs"]["observation"])).squeeze(1)


class Student(gym_generals.Agent):
    """With `flat`, its seat's observation is a dict of the planes and the mask, and its action is a number."""

    flat = True
    module: Any = None

    def act(self, observation: Any) -> int:
        batch = {"obs": {key: torch.as_tensor(value)[None] for key, value in observation.items()}}
        logits = self.module.forward_inference(batch)["action_dist_inputs"][0].numpy()
        return int((logits + self.rng.gumbel(size=len(logits))).argmax())


def make_env(params: dict[str, Any]) -> Any:
    return ParallelPettingZooEnv(gym_generals.parallel_env(agents={name: Student(name) for name in "AB"}, **params))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--iterations", type=int, default=20)
parser.add_argument("--runners", type=int, default=1, help="processes that play")
parser.add_argument("--address", help="a Ray cluster (default: start a local one)")
arguments = parser.parse_args()

config = (
    PPOConfig()
    .environment("generals", env_config=GAME)
    .env_runners(num_env_runners=arguments.runners, sample_timeout_s=600)  # RLlib's 60 s are few for a busy machine
    .multi_agent(policies={"shared"}, policy_mapping_fn=lambda *_, **__: "shared")
    .rl_module(rl_module_spec=RLModuleSpec(MaskedModule))
    .training(train_batch_size_per_learner=2000, lambda_=0.95, lr=1e-3, num_epochs=2, minibatch_size=256)
    .debugging(seed=0)
)

with ray.init(arguments.address) if arguments.address else local_ray():
    register_env("generals", make_env)
    algorithm = config.build_algo()
    for _ in range(arguments.iterations):
        played = algorithm.train()["env_runners"]
        print(f"{played['num_env_steps_sampled_lifetime']:9.0f} steps, mean length {played['episode_len_mean']:.0f}")
    student = Student()
    student.module = algorithm.get_module("shared")
    algorithm.stop()

env: Any = gymnasium.make("gym-generals-v0", npc=student, **GAME)
results = []
for seed in range(20):
    opponent, (observation, info) = agent_for(env, "random", seed), env.reset(seed=seed)
    while not env.outcome():
        observation, *_, info = env.step(opponent(observation, info))
    results.append(env.outcome().result)
print(f"against random moves it won {results.count('loss')}, lost {results.count('win')}, drew {results.count('draw')}")
