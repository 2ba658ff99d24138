"""MAPPO's flags, and the settings of the learner and the parameters of the game that they stand for."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from eco_civ.config import CommonsConfig, Config, World
from eco_civ.game import Commons, EcoCiv
from playfield.learn import checkpoints
from playfield.plugin import Check, Params, flag, integer, number, one_of


class Kind(NamedTuple):
    env_id: str
    game: type[EcoCiv]
    defaults: dict[str, Any]


# A game that is learnt in a minute or two on one core.
SMALL_GAME = {"map_size": (10, 10), "num_agents": 2, "max_cities": 4, "max_units_per_agent": 4, "max_steps": 50}
GAMES = {
    "shaped": Kind("EcoCiv-v0", EcoCiv, SMALL_GAME),
    "commons": Kind("EcoCivCommons-v0", Commons, {}),
}
_MODELS = {"tiles": "tiles", "options": "independent"}  # by actor
# The learner's name for each flag.
_SETTINGS = {
    "num_envs": "n_envs",
    "rollout": "n_steps",
    "epochs": "n_epochs",
    "hidden": "width",
    "discount": "gamma",
    "clip": "clip_range",
    "entropy_bonus": "ent_coef",
}
_SAME_NAMES = ("team", "chunk", "shaping", "learning_rate", "final_rate", "gae_lambda", "value_clip", "max_grad_norm")
_SETTINGS |= {name: name for name in _SAME_NAMES}
_NO_FLAGS = ("flat", "nested_info", "clock", "first_seat", "num_maps", "first_map", "maps")
GAME_FIELDS = {
    field.name: field
    for kind in (CommonsConfig, Config)
    for field in dataclasses.fields(kind)
    if field.name not in _NO_FLAGS
}
# Where the actor "options" has other defaults, by game.
_SHARED = {"rollout": 25, "chunk": 1, "epochs": 1, "hidden": 32, "value_clip": 10.0, "gae_lambda": 0.95}
_SHARED |= {"final_rate": 0.05, "shaping": 1.0, "discount": 1.0}
FOR_OPTIONS: dict[str, dict[str, Any]] = {
    "shaped": _SHARED | {"steps": 960_000, "num_envs": 256, "learning_rate": 0.02},
    "commons": _SHARED | {"steps": 320_000, "num_envs": 128, "learning_rate": 0.005, "entropy_bonus": 0.05},
}


def _setting(default: Any, check: Check, meaning: str) -> Any:
    return dataclasses.field(default=default, metadata={"check": check, "help": meaning})


@dataclasses.dataclass(frozen=True)
class Settings(Params):
    game: str = _setting("shaped", one_of(*GAMES), "shaped, or commons, which has that game's own sizes as defaults")
    actor: str = _setting("tiles", one_of("tiles", "options"), "tiles, or options, which has other defaults")
    team: bool = _setting(False, flag, "every player learns from the mean of all their rewards")
    steps: int = _setting(192_000, integer(1, 10**10), "rounds to train for, over all games, in whole updates")
    seed: int = _setting(0, integer(0, 2**32 - 1), "fixes the games, the first weights and every draw")
    num_envs: int = _setting(64, integer(1, 2**16), "games played at once")
    rollout: int = _setting(50, integer(1, 10**4), "rounds of each game between updates")
    chunk: int = _setting(10, integer(1, 10**4), "rounds through which a GRU is unrolled")
    epochs: int = _setting(2, integer(1, 100), "passes over each rollout")
    minibatches: int = _setting(4, integer(1, 10**4), "gradient steps in a pass")
    hidden: int = _setting(64, integer(2, 4096), "width of the networks")
    learning_rate: float = _setting(2e-3, number(1e-9, 1), "Adam's")
    final_rate: float = _setting(1.0, number(0, 1), "the share of it and of the entropy bonus at the end")
    shaping: float = _setting(0.0, number(0, 1), "the share of a flow's future that is paid when the flow changes")
    discount: float = _setting(0.99, number(0, 1), "of future rewards; --gamma is the price of damage")
    gae_lambda: float = _setting(0.9, number(0, 1), "of generalised advantage estimation")
    clip: float = _setting(0.2, number(1e-9, 10), "of the probability ratio")
    value_clip: float = _setting(0.2, number(1e-9), "of the change in a normalised value")
    entropy_bonus: float = _setting(0.01, number(0, 100), "weight of the policy's entropy")
    max_grad_norm: float = _setting(0.5, number(1e-9), "for each network")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.actor == "options" and self.chunk != 1:
            raise ValueError(f"chunk={self.chunk} is for the actor tiles: options has no GRU")
        if self.rollout % self.chunk:
            raise ValueError(f"rollout={self.rollout} must be a multiple of chunk={self.chunk}")
        if self.minibatches > (chunks := self.num_envs * self.rollout // self.chunk):
            raise ValueError(f"minibatches={self.minibatches} is more than the {chunks} chunks of a rollout")
        # The learner knows a minibatch by its size, which some counts share.
        object.__setattr__(self, "minibatches", math.ceil(self.num_envs * self.rollout / self._batch_size))

    @property
    def _batch_size(self) -> int:
        return math.ceil(self.num_envs * self.rollout / self.minibatches)

    def for_learner(self) -> dict[str, Any]:
        """The same as settings of `playfield.learn`. The last round is an end like any other."""
        update = self.num_envs * self.rollout
        return {name: getattr(self, flag) for flag, name in _SETTINGS.items()} | {
            "model": _MODELS[self.actor],
            "steps": math.ceil(self.steps / update) * update,
            "batch_size": self._batch_size,
            "final_entropy": self.final_rate,
            "depth": 1,
            "scaling": "values",
            "bootstrap": False,
            "stagger": self.actor == "options",
            "self_play": True,
            "pool_share": 0,
        }


def flags_of(run: checkpoints.Checkpoint) -> dict[str, Any]:
    """The flags that give this run."""
    record, own = run.record, run.settings
    game = {kind.env_id: name for name, kind in GAMES.items()}.get(record["env_id"])
    actor = {model: name for name, model in _MODELS.items()}.get(own.model)
    if not (game and actor and own.self_play):
        raise ValueError("that is a run of playfield train, and not of MAPPO: use playfield train or playfield eval")
    flags = {flag: getattr(own, name) for flag, name in _SETTINGS.items()}
    flags |= {"game": game, "actor": actor, "steps": own.steps, "seed": record["seed"]}
    flags["minibatches"] = math.ceil(own.n_envs * own.n_steps / own.batch_size)
    return joined(*split(flags | {name: value for name, value in record["all_params"].items() if name in GAME_FIELDS}))


def split(given: Mapping[str, Any]) -> tuple[Settings, World]:
    """Check the values, and fill in the defaults."""
    kind = Settings.build({name: given[name] for name in ("game", "actor") if name in given} | {"chunk": 1})
    own = FOR_OPTIONS[kind.game] if kind.actor == "options" else {}
    settings = Settings.build(own | {name: value for name, value in given.items() if name not in GAME_FIELDS})
    config_class, defaults = GAMES[settings.game].game.config_class, GAMES[settings.game].defaults
    params = {name: value for name, value in given.items() if name in GAME_FIELDS}
    if others := params.keys() - {field.name for field in dataclasses.fields(config_class)}:
        raise ValueError(f"the {settings.game} game has no {min(others)}: see --game")
    return settings, config_class.build(defaults | params | {"flat": True})


def joined(settings: Settings, config: World) -> dict[str, Any]:
    return vars(settings) | {name: value for name, value in vars(config).items() if name in GAME_FIELDS}
