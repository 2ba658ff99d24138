"""What tower defense offers to the `playfield` command."""

import contextlib
import dataclasses
from collections.abc import Iterator
from functools import partial
from typing import Any

import gymnasium
import numpy as np

import gym_td
from playfield.plugin import IDS, Benchmark, Board, Contest, Demo, Run, Scaling, SuiteTask, Training

_RICH = {
    "attacker_action_interval": 16,
    "base_LP": 100,
    "max_cost": 200,
    "attacker_init_cost": 200,
    "attacker_cost_init_rate": 4,
    "attacker_cost_final_rate": 7,
    "defender_init_cost": 200,
    "defender_cost_rate": 3,
}

DEMOS = [
    Demo(None, "a game with every enemy and tower type", "TD-def-middle-v0", _RICH, agent="level1"),
    Demo("-d", "tower defense with a random defender", "TD-def-middle-v0"),
    Demo("-a", "tower defense with a random attacker", "TD-atk-middle-v0"),
    Demo("-m", "tower defense with both sides at random", "TD-2p-middle-v0"),
]

CONTROLS = [(env_id, "gym_td.controls:TowerControls") for env_id, package in IDS.items() if package == "gym_td"]

STORIES = [("TD-*", "gym_td.story:TowerStory")]
WORDS = [("Tower defense", "gym_td.words:TowerWords")]

SCALING = [
    Scaling("TD-def-v0", 512, {"map_size": 20, "flat": "bytes"}, ({"map_size": 19}, {"map_size": 60}), player="level3")
]


@contextlib.contextmanager
def _filling() -> Iterator[Run]:
    """A step of 64 games cannot take less than writing their observations."""
    shape = (64, *gymnasium.make("TD-def-middle-v0").observation_space.shape)  # type: ignore[misc]

    def run(calls: int) -> int:
        for _ in range(calls):
            kept = np.empty(shape, np.float32)  # The last one lives until now, as a caller's does.
            kept.view(np.uint8).fill(0)
        return calls * len(kept)

    yield run


_BATCH = "TD-def-middle-v0, bytes with masks, 256 games"
_row = partial(Benchmark, player="level3")
BENCHMARKS = [
    row
    for env_id in ("TD-def-middle-v0", "TD-atk-middle-v0")
    for row in (
        _row(env_id, env_id, 1.4),
        _row(f"{env_id}, 64 games", env_id, 7, 64),
        _row(f"{env_id}, bytes with masks", env_id, 1.1, params={"flat": "bytes"}, masks=True),
        _row(f"{env_id}, bytes with masks, 256 games", env_id, 14, 256, {"flat": "bytes"}, masks=True),
    )
]
BENCHMARKS.append(Benchmark("limit: filling 64 TD observations, one core", "TD-def-middle-v0", workload=_filling))
_plan = partial(Benchmark, env_id="TD-def-middle-v0", num_envs=256, params={"flat": "bytes"}, player="level1")
BENCHMARKS += [
    _plan("TD-def-middle-v0, fair forks into 256 games", target=5, planning="fork"),
    _plan("TD-def-middle-v0, revealed forks into 256 games", target=25, planning="reveal"),
    _plan("TD-def-middle-v0, copy_games in 256 games", target=25, planning="copy_games"),
    _plan("TD-def-middle-v0, playouts of level1 in 256 games", target=1.3, planning="playout", against=_BATCH),
]


def _board(game: Any, defends: bool, attacks: bool) -> Board:
    from gym_td.observe import plane_count

    config = game.config
    moves = config.tower_types + 2 if defends and not config.allow_multiple_actions else 0
    waves = config.max_num_of_roads * config.max_cluster_length * (config.enemy_types + 1) if attacks else 0
    return Board("planes", (plane_count(config), config.map_size, config.map_size), moves, first_move=waves)


def _fall(game: Any, states: Any) -> Any:
    """The rewards count leaks alone. As shaping, this adds the game's stake: 1 to the attacker if the base falls."""
    signs = [1.0 if side == "Attacker" else -1.0 for side in (game.agents or game.sides[-1:])]
    return np.outer(states.clock["terminated"], signs)


def _self_play(num_envs: int, side: str, **params: Any) -> Any:
    return gym_td.self_play_env(num_envs, **params)


def _offers(env_ids: str, defends: bool, attacks: bool, dense: dict[str, Any]) -> list[Training]:
    settings = _CANDIDATES | (_ATTACK | {"self_play": defends} if attacks else _DEFENSE)
    return [
        Training(env_ids, settings, progress=_fall, name="candidates", encoder=_ENCODER, self_play=_self_play),
        Training(env_ids, dense, board=partial(_board, defends=defends, attacks=attacks), self_play=_self_play),
    ]


_ENCODER, _REHEARSING = "gym_td.encoder:CandidateEncoder", "gym_td.encoder:RehearsalEncoder"
CANDIDATES = [("Tower defense", _REHEARSING)]
# Money comes slowly, so a learner decides on every tenth step, and starts out inclined to save.
_CANDIDATES: dict[str, float] = {"steps": 400_000, "width": 32, "n_envs": 128, "n_steps": 32, "learning_rate": 0.01}
_CANDIDATES |= {"gamma": 0.997, "gae_lambda": 0.9, "final_entropy": 0.1, "bootstrap": False}
_ATTACK = {
    "interval": 10,
    "idle_bias": 3,
    "depth": 1,
    "batch_size": 512,
    "n_epochs": 3,
    "ent_coef": 0.003,
    "shaping": 30,
}
_REHEARSAL = _CANDIDATES | _ATTACK | {"n_envs": 256, "n_epochs": 2, "gamma": 0.999, "gae_lambda": 0.95}
_REHEARSAL |= {"idle_bias": 4, "ent_coef": 0.005, "shaping": 50}
_DEFENSE = {"interval": 20, "idle_bias": 1, "depth": 2, "batch_size": 1024, "n_epochs": 2, "ent_coef": 0.005}
_DEFENSE |= {"shaping": 100}
_DENSE = {"steps": 60_000, "interval": 10, "width": 16, "n_epochs": 2, "learning_rate": 3e-3, "idle_bias": 4}
_ATTACKING = _offers("TD-atk-*", False, True, _DENSE | {"steps": 80_000, "depth": 1})
TRAINING = [
    *_offers("TD-def-*", True, False, _DENSE),
    dataclasses.replace(_ATTACKING[0], env_ids="TD-atk-hard-v0"),  # There the default is the champion's model.
    Training("TD-atk-*", _REHEARSAL, progress=_fall, name="rehearsal", encoder=_REHEARSING, self_play=_self_play),
    *_ATTACKING,
    *reversed(_offers("TD-2p-*", True, True, _DENSE)),  # One seat for both sides has no candidates.
]

CONTESTS = [Contest("TD-*", lambda side, **params: gym_td.parallel_env(**params))]

SUITE = [
    SuiteTask(
        "towers", "long horizons and thousands of actions", "TD-def-hard-v0", {}, 2**20, "level4", -249.5, -188.3, 100
    )
]
