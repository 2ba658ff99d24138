"""Training, evaluation and tournaments. `docs/training.md` describes them. Importing this needs no extra."""

from typing import Any

__all__ = ["local_ray", "make_vec_env"]


def local_ray(**options: Any) -> Any:
    """A context in which Ray runs on loopback alone, with no dashboard or usage statistics. See `ray.init`."""
    from playfield.learn import cluster

    return cluster.local_ray(**options)


def make_vec_env(env_id: str, n_envs: int = 1, seed: int | None = None, **params: Any) -> Any:
    """A Stable-Baselines3 `VecEnv` over one native batch, with `flat=True` and episode statistics."""
    from playfield.extras import require

    require("train", "stable_baselines3")
    from stable_baselines3.common.vec_env import VecMonitor

    from playfield.learn.vec_env import NativeVecEnv, native_batch

    env = NativeVecEnv(native_batch(env_id, n_envs, params))
    if seed is not None:
        env.seed(seed)
    return VecMonitor(env)
