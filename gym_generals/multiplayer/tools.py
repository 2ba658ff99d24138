"""What the site's game and the competition's offer to the `playfield` command. The package's `tools` lists it."""

import dataclasses
from functools import partial
from typing import Any

from gym_generals import competition_env, competition_self_play_env, site_env, site_self_play_env
from gym_generals.config import NAME
from playfield.plugin import Benchmark, Board, Contest, Training

_SITE, _COMPETITION = "GeneralsIO-v0", "GeneralsCompetition-v0"
NAMES = (NAME, "Generals.io", "Generals competition")  # of the games that one checkpoint can play

BENCHMARKS = [
    Benchmark(f"{_SITE}, {name}", _SITE, target, make=make, player="hunter", steps=steps)
    for name, target, make, steps in (
        ("both seats, 20x20", 0.4, partial(site_env, sides=20), None),
        ("both seats, 20x20, 256 games", 6, partial(site_self_play_env, 256, sides=20), 600),
        ("eight seats, 30x30, 64 games", 0.6, partial(site_self_play_env, 64, sides=30, num_players=8), 600),
    )
]
CONTROLS = [(env_id, "gym_generals.multiplayer.controls:MultiplayerControls") for env_id in (_SITE, _COMPETITION)]
STORIES = [(env_id, "gym_generals.multiplayer.story:MultiplayerStory") for env_id in (_SITE, _COMPETITION)]
_SITE_FILES = ".gior", ".gioreplay"
READERS = [(suffix, "gym_generals.generals_io.replays:read") for suffix in _SITE_FILES]
SHARED_PARAMS = [(suffix, "gym_generals.generals_io.replays:shared_params") for suffix in _SITE_FILES]


def _duel_on_the_site(**params: Any) -> Any:
    env = site_env(**params)
    if len(env.possible_agents) > 2:
        raise ValueError("this is for two players: to score an agent among more, use eval with --set opponents=...")
    return env


def _unflatten(game: Any, agent: str, move: int) -> Any:
    return game.action_of(move)


_OUTSIDE = "gym_generals.competition.outside:OutsideBot"
CONTESTS = [
    Contest(_SITE, _duel_on_the_site, _unflatten, outside=_OUTSIDE),
    Contest(
        _COMPETITION, competition_env, _unflatten, outside=_OUTSIDE, export="gym_generals.competition.export:export"
    ),
]


def _board(game: Any) -> Board:
    from gym_generals.multiplayer.observe import PLANES

    return Board(None, (len(PLANES), game.shape[0], game.shape[1]), moves=8, by_cell=True, compass=True)


def _progress(game: Any, states: Any) -> Any:
    from gym_generals.multiplayer.encoder import progress

    return progress(game, states)


def _flatten(game: Any, agent: str, action: Any) -> int:
    move = game.move_in(action, flat=False)
    return move if 0 <= move < game.move_count else game.cells * 8


def training(*of_the_duel: Training) -> list[Training]:
    """The duel's models and settings, for each ID."""
    own: dict[str, Any] = {"progress": _progress, "flatten": _flatten}
    return [
        dataclasses.replace(offer, env_ids=env_id, self_play=self_play, board=offer.board and _board, **own)
        for env_id, self_play in ((_SITE, site_self_play_env), (_COMPETITION, competition_self_play_env))
        for offer in of_the_duel
    ]
