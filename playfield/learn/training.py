"""One run of PPO on one seed, and the folder that records it."""

import contextlib
import json
import platform
import time
from collections import deque
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecNormalize
from tqdm import tqdm

from playfield._util.files import write_csv, write_text
from playfield._util.version import __version__
from playfield.learn import checkpoints, curves
from playfield.learn.checkpoints import Checkpoint
from playfield.learn.policies import BoxPolicy, ChoicePolicy, Whole
from playfield.learn.runs import RESUME_FILE, Plan
from playfield.learn.seeds import first_training_seed
from playfield.learn.settings import training_for
from playfield.learn.trained import network_for, torch_threads, weights_in
from playfield.learn.training_env import TrainingEnv
from playfield.learn.vec_env import NativeVecEnv, native_batch

SAVE_SECONDS = 60
_LIBRARIES = ("gymnasium", "numpy", "numba", "torch", "stable-baselines3", "sb3-contrib")
_PPO_SETTINGS = ("n_steps", "batch_size", "n_epochs", "gamma", "gae_lambda", "clip_range", "ent_coef", "vf_coef")
_MOMENTS = ("step", "exp_avg", "exp_avg_sq")  # Adam's state for each weight
_LAST_RATE = 0.1  # The learning rate falls to this share of its first value.
_MAX_ROLLOUT_BYTES = 16 * 2**30


def train(plan: Plan, threads: int = 1, device: str = "cpu") -> dict[str, Any]:
    """Carry out the plan and return the run's record. An interrupted run is saved too."""
    envs = native_batch(plan.env_id, plan.settings.n_envs, {"num_threads": threads, **plan.params})
    with contextlib.closing(envs), torch_threads(threads):
        return _Run(plan, envs, threads, _checked(device)).finish()


def _checked(device: str) -> str:
    if device == "cuda" and not torch.cuda.is_available():
        raise ValueError("PyTorch finds no CUDA device")
    return device


class _Run(BaseCallback):
    def __init__(self, plan: Plan, envs: Any, threads: int, device: str) -> None:
        super().__init__()
        self._plan, self._game, settings = plan, envs.game, plan.settings
        self._machine = {"threads": threads, "device": device}
        self._before: dict[str, Any] = plan.resumed.record if plan.resumed else {"steps_done": 0, "cpu_seconds": 0}
        self._steps: int = self._before["steps_done"]
        self._curve: list[curves.Point] = []
        self._recent: deque[float] = deque(maxlen=100)
        observations, actions = envs.single_observation_space, envs.single_action_space
        if 4 * spaces.flatdim(observations) * settings.n_envs * settings.n_steps > _MAX_ROLLOUT_BYTES:
            raise ValueError(f"a rollout would need over {_MAX_ROLLOUT_BYTES // 2**30} GiB: lower n_envs or n_steps")
        offer = training_for(plan.env_id)
        if offer.check:
            offer.check(envs.game)
        self._training_env = TrainingEnv(envs, offer, settings)
        self._scaled = VecNormalize(NativeVecEnv(self._training_env), norm_obs=False, gamma=settings.gamma)
        seed = first_training_seed(plan.seed, self._steps)
        torch.manual_seed(seed % 2**63)
        self._network = network_for(plan.env_id, envs.game, observations, actions, settings)
        if settings.idle_bias:
            self._network.favour(envs.game.empty_action(), actions, settings.idle_bias)
        self._learner = self._make_learner(seed, device)
        if plan.resumed:
            self._restore(plan.resumed)

    def finish(self) -> dict[str, Any]:
        plan, learner = self._plan, self._learner
        plan.folder.mkdir(parents=True, exist_ok=True)
        masking = {"use_masking": bool(self._game.kernels.mask)} if isinstance(learner, MaskablePPO) else {}
        self._began, self._saved_at = time.process_time(), time.monotonic()
        total = max(plan.settings.steps, self._steps)
        self._bar = tqdm(desc=f"seed {plan.seed}", total=total, initial=self._steps, unit_scale=True, disable=None)
        try:
            learner.learn(total - self._steps, self, reset_num_timesteps=False, **masking)
        finally:
            self._bar.close()
            record = self._save()
        return record

    def _make_learner(self, seed: int, device: str) -> Any:
        settings, env = self._plan.settings, self._scaled
        box = isinstance(env.action_space, spaces.Box)
        algorithm: Any = PPO if box else MaskablePPO
        learner = algorithm(
            BoxPolicy if box else ChoicePolicy,
            env,
            learning_rate=lambda left: settings.learning_rate * (_LAST_RATE + (1 - _LAST_RATE) * max(left, 0)),
            policy_kwargs={
                "features_extractor_class": Whole,
                "features_extractor_kwargs": {"network": self._network},
                "normalize_images": False,
            },
            seed=int(np.random.SeedSequence(seed).generate_state(1)[0]),
            device=device,
            **{name: getattr(settings, name) for name in _PPO_SETTINGS},
        )
        learner.set_logger(Logger(None, []))
        learner.num_timesteps = self._steps
        env.seed(seed)
        return learner

    def _on_step(self) -> bool:
        return True

    def _on_rollout_start(self) -> None:
        self._note_update()
        if time.monotonic() - self._saved_at > SAVE_SECONDS:
            self._save()

    def _on_training_end(self) -> None:
        self._note_update()

    def _note_update(self) -> None:
        self._steps, finished = self._learner.num_timesteps, self._training_env.finished
        if finished:
            returns, results = zip(*finished, strict=True)
            self._curve.append(curves.Point(self._steps, len(returns), float(np.mean(returns)), results.count("win")))
            self._recent.extend(returns)
            self._bar.set_postfix_str(f"return {np.mean(self._recent):.4g}", refresh=False)
            finished.clear()
        self._bar.update(min(self._steps, self._bar.total) - self._bar.n)

    def _save(self) -> dict[str, Any]:
        plan, policy, scale = self._plan, self._learner.policy, self._scaled.ret_rms
        record = {
            "env_id": plan.env_id,
            "game": self._game.name,
            "params": plan.params,
            "all_params": self._game.params(),
            "algorithm": type(self._learner).__name__,
            "settings": vars(plan.settings),
            "earlier_settings": self._earlier_settings(),
            "seed": plan.seed,
            "first_game_seeds": [
                *self._before.get("first_game_seeds", ()),
                first_training_seed(plan.seed, self._before["steps_done"]),
            ],
            "steps_done": self._steps,
            "cpu_seconds": round(self._before["cpu_seconds"] + time.process_time() - self._began, 1),
            **self._machine,
            "versions": {"playfield": __version__, "python": platform.python_version()}
            | {name: version(name) for name in _LIBRARIES},
        }
        spread = {"log_std": policy.log_std} if isinstance(policy, BoxPolicy) else {}
        weights = _arrays(self._network.state_dict() | spread)
        if not all(np.isfinite(array).all() for array in weights.values()):
            raise ValueError(f"training diverged, so {plan.folder} stays as it was: lower learning_rate")
        moments = policy.optimizer.state_dict()["state"].items()
        rest = _arrays({f"adam.{index}.{name}": state[name] for index, state in moments for name in _MOMENTS})
        rest["reward_scale"] = np.array([scale.mean, scale.var, scale.count])
        rest["curve"] = np.array(self._curve, np.float64)
        Checkpoint(record, weights | rest).save(plan.folder / RESUME_FILE)
        Checkpoint(record, weights).save(plan.folder / checkpoints.FILE_NAME)
        write_text(plan.folder / "run.json", json.dumps({"version": checkpoints.VERSION, **record}, indent=2) + "\n")
        write_csv(plan.folder / "curve.csv", [curves.Point._fields, *self._curve])
        curves.draw(self._curve, f"{plan.env_id}, seed {plan.seed}", plan.folder / "curve.png")
        self._saved_at = time.monotonic()
        return record

    def _earlier_settings(self) -> list[dict[str, Any]]:
        """For each resumption that changed settings: its step, and the values that they had until then."""
        before, now = self._before, vars(self._plan.settings)
        replaced = {name: value for name, value in before.get("settings", {}).items() if value != now[name]}
        latest = [{"until_step": before["steps_done"], **replaced}] if replaced else []
        return [*before.get("earlier_settings", ()), *latest]

    def _restore(self, saved: Checkpoint) -> None:
        policy, scale, arrays = self._learner.policy, self._scaled.ret_rms, saved.arrays
        try:
            self._network.load_state_dict(weights_in(saved))
            if isinstance(policy, BoxPolicy):
                policy.log_std.data.copy_(torch.tensor(arrays["log_std"]))
            adam = policy.optimizer.state_dict()
            for index, weight in enumerate(policy.parameters()):
                if f"adam.{index}.step" in arrays:
                    step, *means = (torch.tensor(arrays[f"adam.{index}.{name}"]).float() for name in _MOMENTS)
                    state = [step.reshape(()), *(mean.reshape(weight.shape) for mean in means)]
                    adam["state"][index] = dict(zip(_MOMENTS, state, strict=True))
            policy.optimizer.load_state_dict(adam)
            scale.mean, scale.var, scale.count = arrays["reward_scale"]
            self._curve = [curves.Point(int(a), int(b), float(c), int(d)) for a, b, c, d in arrays["curve"]]
        except (RuntimeError, KeyError):
            raise ValueError(f"cannot resume {self._plan.folder}: its weights do not fit this network") from None


def _arrays(tensors: Mapping[str, torch.Tensor]) -> dict[str, Any]:
    return {name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}
