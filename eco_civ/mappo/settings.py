"""What a run is made of: the learner's settings and the game's parameters, in one flat dict of plain values."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from eco_civ.config import Config
from playfield.plugin import Check, Params, integer, number

# A game that is learnt in a minute or two on one core.
SMALL_GAME = {"map_size": (10, 10), "num_agents": 2, "max_cities": 4, "max_units_per_agent": 4, "max_steps": 50}
_NO_FLAGS = ("flat", "nested_info", "clock", "first_seat", "num_maps", "first_map", "maps")
GAME_FIELDS = [field for field in dataclasses.fields(Config) if field.name not in _NO_FLAGS]


def _setting(default: float, check: Check, meaning: str) -> Any:
    return dataclasses.field(default=default, metadata={"check": check, "help": meaning})


@dataclasses.dataclass(frozen=True)
class Settings(Params):
    steps: int = _setting(192_000, integer(1, 10**12), "rounds to train for, over all games, in whole updates")
    seed: int = _setting(0, integer(0, 2**32), "fixes the games, the first weights and every draw")
    num_envs: int = _setting(64, integer(1, 2**16), "games played at once")
    rollout: int = _setting(50, integer(1, 10**4), "rounds of each game between updates")
    chunk: int = _setting(10, integer(1, 10**4), "rounds through which a GRU is unrolled")
    epochs: int = _setting(2, integer(1, 100), "passes over each rollout")
    minibatches: int = _setting(4, integer(1, 10**4), "gradient steps in a pass")
    hidden: int = _setting(64, integer(2, 4096), "width of the networks")
    learning_rate: float = _setting(2e-3, number(1e-9, 1), "Adam's")
    discount: float = _setting(0.99, number(0, 1), "of future rewards; --gamma is the price of damage")
    gae_lambda: float = _setting(0.9, number(0, 1), "of generalised advantage estimation")
    clip: float = _setting(0.2, number(1e-9, 10), "of the probability ratio")
    value_clip: float = _setting(0.2, number(1e-9), "of the change in a normalised value")
    entropy_bonus: float = _setting(0.01, number(0, 100), "weight of the policy's entropy")
    max_grad_norm: float = _setting(0.5, number(1e-9), "for each network")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rollout % self.chunk:
            raise ValueError(f"rollout={self.rollout} must be a multiple of chunk={self.chunk}")
        if self.minibatches > (chunks := self.num_envs * self.rollout // self.chunk):
            raise ValueError(f"minibatches={self.minibatches} is more than the {chunks} chunks of a rollout")

    @property
    def updates(self) -> int:
        return -(-self.steps // (self.num_envs * self.rollout))


def split(given: Mapping[str, Any]) -> tuple[Settings, Config]:
    """Check the values, and fill in the defaults."""
    game = {field.name: given[field.name] for field in GAME_FIELDS if field.name in given}
    learner = {name: value for name, value in given.items() if name not in game}
    return Settings.build(learner), Config.build({**SMALL_GAME, **game, "flat": True})


def joined(settings: Settings, config: Config) -> dict[str, Any]:
    return vars(settings) | {field.name: getattr(config, field.name) for field in GAME_FIELDS}
