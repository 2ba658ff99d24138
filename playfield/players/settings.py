"""The learner's settings, and the ones that each game offers."""

import dataclasses
from fnmatch import fnmatchcase
from typing import Any

import numpy as np

from playfield._engine.encoder import Encoder
from playfield._engine.layout import Array
from playfield._engine.offers import Training
from playfield._engine.registry import IDS, offered
from playfield._util.params import Params, flag, integer, number, one_of, optional, param, refused, sequence, unknown
from playfield.players.flat import choice_counts

MAX_STEPS = 10**11
DENSE = "dense"
OF_THE_NETWORK = ("model", "network", "width", "depth", "memory")  # Weights fit only where these are the same.


def _name(name: str, value: Any) -> str:
    if not (isinstance(value, str) and value.strip()):
        raise refused(name, "a name", value)
    return value.strip()


def _names(name: str, value: Any) -> tuple[str, ...]:
    return sequence(_name, 0, 100)(name, [value] if isinstance(value, str) else value)


@dataclasses.dataclass(frozen=True)
class Settings(Params):
    """The learner's settings, which `docs/learner.md` explains. Where it can, it uses Stable-Baselines3's names."""

    noun = "setting"

    steps: int = param(200_000, integer(0, MAX_STEPS))
    n_envs: int = param(64, integer(1, 2**16))
    n_steps: int = param(32, integer(1, 2**16))
    batch_size: int = param(256, integer(1, 2**30))
    n_epochs: int = param(4, integer(1, 1000))
    learning_rate: float = param(1e-3, number(0, 1))
    gamma: float = param(0.99, number(0, 1))
    gae_lambda: float = param(0.95, number(0, 1))
    clip_range: float = param(0.2, number(0, 10))
    ent_coef: float = param(0.01, number(0, 100))
    vf_coef: float = param(0.5, number(0, 10))
    width: int = param(64, integer(1, 4096))
    depth: int = param(2, integer(1, 16))
    interval: int = param(1, integer(1, 1000))
    idle_bias: float = param(0.0, number(-20, 20))
    shaping: float = param(0.0, number(0, 1000))
    greedy: bool = param(False, flag)

    model: str = param(DENSE, _name)
    network: str | None = param(None, optional(_name))
    memory: int = param(0, integer(0, 4096))
    chunk: int = param(8, integer(1, 2**16))

    cpu_seconds: float | None = param(None, optional(number(0.001, 1e9)))
    final_rate: float = param(0.1, number(0, 1))
    final_entropy: float = param(1.0, number(0, 1))
    reward_clip: float | None = param(None, optional(number(1e-9)))
    shaping_until: float | None = param(None, optional(number(0.001, 100)))
    max_grad_norm: float = param(0.5, number(1e-9))
    value_clip: float | None = param(None, optional(number(1e-9)))
    scaling: str = param("rewards", one_of("rewards", "values", "none"))
    bootstrap: bool = param(True, flag)
    stagger: bool = param(True, flag)

    self_play: bool = param(False, flag)
    opponents: tuple[str, ...] = param((), _names)
    opponent_share: float = param(0.25, number(0, 1))
    pool_share: float = param(0.25, number(0, 1))
    pool_size: int = param(6, integer(1, 100))
    pool_every: int = param(20, integer(1, 10**9))

    eval_every: int | None = param(None, optional(integer(1, MAX_STEPS)))
    eval_episodes: int = param(100, integer(1, 2**16))
    eval_opponents: tuple[str, ...] = param((), _names)
    keep: int = param(0, integer(0, 10**6))
    clone_epochs: int = param(10, integer(1, 10**4))
    clone_rate: float = param(5e-3, number(0, 1))
    team: bool = param(False, flag)
    barrier_coef: float = param(0.0, number(0, 100))
    free_losses: float = param(0.0, number(0, 1))

    def shaping_at(self, spent: float) -> float:
        """With this share of the budget `spent`."""
        return self.shaping * (max(1 - spent / self.shaping_until, 0) if self.shaping_until else 1)

    def share_spent(self, steps: int, cpu_seconds: float) -> float:
        """How much of the budget is used, which the schedules follow."""
        done, budget = (cpu_seconds, self.cpu_seconds) if self.cpu_seconds else (steps, self.steps)
        return done / budget if done < budget else 1


def training_for(env_id: str, model: str | None = None) -> Training:
    """The game's offer of this name, or its first."""
    listed = offered("TRAINING", IDS[env_id]) if env_id in IDS else []
    offers = [offer for offer in listed if fnmatchcase(env_id, offer.env_ids)]
    first = offers[0] if offers else Training(env_id)
    offers.append(dataclasses.replace(first, name=DENSE, settings={}, encoder=None, network=None, forward=None))
    for offer in offers:
        if model is None or offer.name.lower() == str(model).strip().lower():
            # These are the game's own, whatever the model, so it need not repeat them in each offer.
            shared = ("self_play", "columns", "eval_opponents")
            return dataclasses.replace(offer, **{name: getattr(offer, name) or getattr(first, name) for name in shared})
    raise unknown("model", model, [offer.name for offer in offers])


def idle_logits(encoder: Encoder, settings: Settings) -> Array:
    """What `idle_bias` adds to a network's logits."""
    logits = np.zeros(encoder.outputs, np.float32)
    if settings.idle_bias:
        if encoder.idle_choice is None:
            raise ValueError(f"idle_bias must be 0: the model {settings.model} has no choice that does nothing")
        logits[np.cumsum([0, *choice_counts(encoder.choices)[:-1]]) + np.ravel(encoder.idle_choice)] = (
            settings.idle_bias
        )
    return logits
