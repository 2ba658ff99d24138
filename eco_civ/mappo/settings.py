"""MAPPO's flags, and the settings of the learner and the parameters of the game that they stand for."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from eco_civ.config import World
from eco_civ.game import Commons, EcoCiv
from playfield.learn import checkpoints
from playfield.plugin import Check, flag, integer, number, one_of

Flags = Mapping[str, Any]
GAMES: dict[str, type[EcoCiv]] = {"shaped": EcoCiv, "commons": Commons}
ENV_IDS = {"shaped": "EcoCiv-v0", "commons": "EcoCivCommons-v0"}
_MODELS = {"tiles": "tiles", "options": "independent"}  # by actor
_NO_FLAGS = ("flat", "nested_info", "clock", "first_seat", "num_maps", "first_map", "maps")


class Flag(NamedTuple):
    setting: str | None  # the learner's, if it takes the value as it is
    default: object
    check: Check
    meaning: str


FLAGS = {
    "game": Flag(None, "shaped", one_of(*GAMES), "shaped, or commons, which has that game's own sizes as defaults"),
    "actor": Flag(None, "tiles", one_of(*_MODELS), "tiles, or options, which has other defaults"),
    "team": Flag("team", False, flag, "every player learns from the mean of all their rewards"),
    "steps": Flag(None, 192_000, integer(1, 10**10), "rounds to train for, over all games, in whole updates"),
    "seed": Flag(None, 0, integer(0, 2**32 - 1), "fixes the games, the first weights and every draw"),
    "num_envs": Flag("n_envs", 64, integer(1, 2**16), "games played at once"),
    "rollout": Flag("n_steps", 50, integer(1, 10**4), "rounds of each game between updates"),
    "chunk": Flag("chunk", 10, integer(1, 10**4), "rounds through which a GRU is unrolled"),
    "epochs": Flag("n_epochs", 2, integer(1, 100), "passes over each rollout"),
    "minibatches": Flag(None, 4, integer(1, 10**4), "gradient steps in a pass"),
    "hidden": Flag("width", 64, integer(2, 4096), "width of the networks"),
    "learning_rate": Flag("learning_rate", 2e-3, number(1e-9, 1), "Adam's"),
    "final_rate": Flag("final_rate", 1.0, number(0, 1), "the share of it and of the entropy bonus at the end"),
    "shaping": Flag("shaping", 0.0, number(0, 1), "the share of a flow's future that is paid when the flow changes"),
    "discount": Flag("gamma", 0.99, number(0, 1), "of future rewards; --gamma is the price of damage"),
    "gae_lambda": Flag("gae_lambda", 0.9, number(0, 1), "of generalised advantage estimation"),
    "clip": Flag("clip_range", 0.2, number(1e-9, 10), "of the probability ratio"),
    "value_clip": Flag("value_clip", 0.2, number(1e-9), "of the change in a normalised value"),
    "entropy_bonus": Flag("ent_coef", 0.01, number(0, 100), "weight of the policy's entropy"),
    "max_grad_norm": Flag("max_grad_norm", 0.5, number(1e-9), "for each network"),
}
# A game that is learnt in a minute or two on one core.
SMALL_GAME = {"map_size": (10, 10), "num_agents": 2, "max_cities": 4, "max_units_per_agent": 4, "max_steps": 50}
# Where the actor "options" has other defaults, by game.
_SHARED = {"rollout": 25, "chunk": 1, "epochs": 1, "hidden": 32, "value_clip": 10.0, "gae_lambda": 0.95}
_SHARED |= {"final_rate": 0.05, "shaping": 1.0, "discount": 1.0}
_FOR_OPTIONS = {
    "shaped": _SHARED | {"steps": 960_000, "num_envs": 256, "learning_rate": 0.02},
    "commons": _SHARED | {"steps": 320_000, "num_envs": 128, "learning_rate": 0.005, "entropy_bonus": 0.05},
}


def checked(given: Flags) -> dict[str, Any]:
    """The learner's flags in their plain form. `config_of` checks the game's."""
    return {name: FLAGS[name].check(name, value) if name in FLAGS else value for name, value in given.items()}


def completed(given: Flags) -> dict[str, Any]:
    """Every flag, with the defaults of the game and the actor filled in."""
    given = checked(given)
    flags: dict[str, Any] = {name: each.default for name, each in FLAGS.items()} | given
    if flags["actor"] == "options":
        flags |= _FOR_OPTIONS[flags["game"]] | given
    if flags["actor"] == "options" and flags["chunk"] != 1:
        raise ValueError(f"chunk={flags['chunk']} is for the actor tiles: options has no GRU")
    if flags["rollout"] % flags["chunk"]:
        raise ValueError(f"rollout={flags['rollout']} must be a multiple of chunk={flags['chunk']}")
    if flags["minibatches"] > (chunks := flags["num_envs"] * flags["rollout"] // flags["chunk"]):
        raise ValueError(f"minibatches={flags['minibatches']} is more than the {chunks} chunks of a rollout")
    return flags | {name: value for name, value in vars(config_of(flags)).items() if name not in _NO_FLAGS}


def config_of(flags: Flags) -> World:
    config_class = GAMES[flags["game"]].config_class
    params = {name: value for name, value in flags.items() if name not in FLAGS}
    if others := params.keys() - {field.name for field in dataclasses.fields(config_class)}:
        raise ValueError(f"the {flags['game']} game has no {min(others)}: see --game")
    return config_class.build((SMALL_GAME if flags["game"] == "shaped" else {}) | params | {"flat": True})


def learner_settings(flags: Flags) -> dict[str, Any]:
    """Those of `playfield.learn`. The last round is an end like any other."""
    update = flags["num_envs"] * flags["rollout"]
    return {each.setting: flags[name] for name, each in FLAGS.items() if each.setting} | {
        "model": _MODELS[flags["actor"]],
        "steps": math.ceil(flags["steps"] / update) * update,
        "batch_size": math.ceil(update / flags["minibatches"]),
        "final_entropy": flags["final_rate"],
        "depth": 1,
        "scaling": "values",
        "bootstrap": False,
        "stagger": flags["actor"] == "options",
        "self_play": True,
        "pool_share": 0,
    }


def flags_of(run: checkpoints.Checkpoint) -> dict[str, Any]:
    """The flags that give this run."""
    record, own = run.record, run.settings
    game = {env_id: name for name, env_id in ENV_IDS.items()}.get(record["env_id"])
    actor = {model: name for name, model in _MODELS.items()}.get(own.model)
    if not (game and actor and own.self_play):
        raise ValueError("that is a run of playfield train, and not of MAPPO: use playfield train or playfield eval")
    flags = {"game": game, "actor": actor, "steps": own.steps, "seed": record["seed"]}
    flags |= {name: getattr(own, each.setting) for name, each in FLAGS.items() if each.setting}
    flags["minibatches"] = math.ceil(own.n_envs * own.n_steps / own.batch_size)
    return flags | {name: record["all_params"][name] for name in completed({"game": game}) if name not in FLAGS}
