"""Training. `docs/training.md` is the manual. Importing this needs no extra."""

from typing import TYPE_CHECKING, Any

from playfield._util.extras import require
from playfield._util.lazy import lazy_names
from playfield.learn.libraries.ray_cluster import local_ray
from playfield.players import checkpoints
from playfield.players.scorer import scores

if TYPE_CHECKING:
    from stable_baselines3.common.vec_env import VecEnv

    from playfield.learn.libraries.workers import side_by_side
    from playfield.learn.ppo.trainer import Trainer
    from playfield.learn.runs.folders import locked
    from playfield.learn.runs.launch import train
    from playfield.players.networks.layers import unrolled
    from playfield.players.settings import Settings, training_for
    from playfield.players.trained import TrainedPolicy

__all__ = [
    "Settings",
    "TrainedPolicy",
    "Trainer",
    "checkpoints",
    "local_ray",
    "locked",
    "make_vec_env",
    "scores",
    "side_by_side",
    "train",
    "training_for",
    "unrolled",
]

__getattr__ = lazy_names(__name__)


def make_vec_env(env_id: str, n_envs: int = 1, seed: int | None = None, **params: Any) -> "VecEnv":
    """A Stable-Baselines3 `VecEnv` over one native batch, with `flat=True` and episode statistics."""
    require("train", "stable_baselines3")
    from stable_baselines3.common.vec_env import VecMonitor

    from playfield.envs.making import make_vec
    from playfield.learn.libraries.sb3 import BATCH_OPTIONS, NativeVecEnv

    env = NativeVecEnv(make_vec(env_id, n_envs, **{"flat": True, **params, **BATCH_OPTIONS}))
    if seed is not None:
        env.seed(seed)
    return VecMonitor(env)
