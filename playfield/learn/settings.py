"""The learner's settings, and the ones that each game offers."""

import dataclasses

from playfield._engine.offers import Training
from playfield._engine.registry import offer_for
from playfield._util.params import Params, flag, integer, number, param
from playfield.learn.seeds import MAX_STEPS


@dataclasses.dataclass(frozen=True)
class Settings(Params):
    """`docs/training.md` explains each. Those that Stable-Baselines3 has too have its names."""

    noun = "setting"

    steps: int = param(200_000, integer(1, MAX_STEPS))
    n_envs: int = param(64, integer(1, 2**16))
    n_steps: int = param(32, integer(2, 2**16))
    batch_size: int = param(256, integer(2, 2**24))
    n_epochs: int = param(4, integer(1, 1000))
    learning_rate: float = param(1e-3, number(0, 1))
    gamma: float = param(0.99, number(0, 1))
    gae_lambda: float = param(0.95, number(0, 1))
    clip_range: float = param(0.2, number(0, 10))
    ent_coef: float = param(0.01, number(0, 10))
    vf_coef: float = param(0.5, number(0, 10))
    width: int = param(64, integer(1, 1024))
    depth: int = param(2, integer(1, 16))
    interval: int = param(1, integer(1, 1000))
    idle_bias: float = param(0.0, number(-20, 20))
    shaping: float = param(0.0, number(0, 1000))
    greedy: bool = param(False, flag)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.n_envs * self.n_steps % self.batch_size == 1:  # PPO divides by the deviation within a minibatch.
            raise ValueError("n_envs times n_steps leaves a last minibatch of one step: change batch_size")


def training_for(env_id: str) -> Training:
    return offer_for("TRAINING", env_id) or Training(env_id)
