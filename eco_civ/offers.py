"""The models that the learner can train on the two games."""

import dataclasses
import itertools
from typing import Any

import numpy as np

import eco_civ
from eco_civ.config import CommonsConfig
from playfield.plugin import Array, Board, Column, Training

STANDING = ("gdp", "impact", "resources_destroyed", "eco_projects", "destructive_projects")
SELF_PLAY: dict[str, Any] = {"EcoCiv-v0": eco_civ.self_play_env, "EcoCivCommons-v0": eco_civ.commons_self_play_env}
# These models know the round, so the last one is an end like any other.
_FINITE = {"scaling": "values", "bootstrap": False, "gae_lambda": 0.9, "pool_share": 0}
_FOR_OPTIONS = {
    "n_envs": 256,
    "n_steps": 16,
    "n_epochs": 1,
    "batch_size": 1024,
    "width": 32,
    "depth": 1,
    "learning_rate": 0.02,
    "gamma": 1,
    "shaping": 1,
}


def still_to_come(game: Any, states: Any) -> Array:
    """By game and seat, what the present flows and the projects under way would pay in the rounds that are left.

    As a potential for shaping it is 0 at a game's start and end, so returns stay as they are, but a project's whole
    effect shows when it is begun.
    """
    config, players, clock = game.config, states.players, states.clock
    cities, projects, playing = states.cities, game.rules.projects, ~players["eliminated"]
    left = ((config.max_steps - clock["steps"]) * ~clock["terminated"])[:, None]
    kinds, turns = cities["project"], left[..., None] - cities["turns_left"] + 1  # on which it will be paid for
    gdp = projects["gdp"][kinds]
    due = (cities["health"] > 0) & (kinds >= 0) & (gdp > 0) & (turns > 0) & (left[..., None] > 0)
    impact = players["impact"] * left + (due * projects["impact"][kinds] * turns).sum(2)
    worth = -np.ravel(config.gamma) * impact
    if isinstance(config, CommonsConfig):
        taxed = (impact * playing).sum(1, keepdims=True) / playing.sum(1, keepdims=True)
        worth += players["gdp"] * left + (due * gdp * turns).sum(2)
        worth += config.tax * (taxed - impact) - config.harm * impact.sum(1, keepdims=True)
    else:
        worth += (due * (config.k2 - config.k1 + config.k8 * gdp)).sum(2)
    return worth * playing


def columns(game: Any) -> list[Column]:
    """Each term of the reward, the final standing, and the share of each type of action."""
    from eco_civ.moves import Act

    def term(name: str, place: int) -> Column:
        return Column(f"term_{name}", lambda states: states.terms[..., place], "sum")

    def standing(key: str) -> Column:
        return Column(key, lambda states: states.players[key], "last")

    def share(kind: Act) -> Column:
        return Column(f"share_{kind.name.lower()}", lambda states: states.ledgers["kind"] == kind.value, "mean")

    return [*itertools.starmap(term, game.terms.items()), *map(standing, STANDING), *map(share, Act)]


def _board(game: Any) -> Board:
    return Board("map", (4 * game.config.num_agents + 3, *game.config.map_size), planes_last=True)


def models(env_id: str) -> list[Training]:
    """The first is the default."""
    options = Training(
        env_id,
        _FINITE | _FOR_OPTIONS,
        progress=still_to_come,
        name="options",
        encoder="eco_civ.encoders:OptionEncoder",
        self_play=SELF_PLAY[env_id],
        columns=columns,
        eval_opponents=("pragmatist",),
    )
    return [
        options,
        dataclasses.replace(options, name="independent", encoder="eco_civ.encoders:OwnOptionEncoder"),
        Training(
            env_id,
            _FINITE | {"n_epochs": 2, "batch_size": 512, "learning_rate": 2e-3, "value_clip": 0.2},
            progress=still_to_come,
            name="tiles",
            encoder="eco_civ.mappo.tiles:TileEncoder",
            network="eco_civ.mappo.networks:ActorAndCritic",
        ),
        Training(env_id, {"width": 8, "depth": 1, "n_epochs": 2, "learning_rate": 3e-3}, board=_board),
    ]
