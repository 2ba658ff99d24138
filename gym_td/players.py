"""The built-in players from Python: the five levels and the champion, for one game or for a batch.

A player's action is a row of the kernels' numbers: the attacker's wave, or the defender's move and then anything.
"""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from gym_td import bots, experts
from gym_td.config import CHAMPION, LEVELS
from gym_td.spaces import ATTACKER, DEFENDER
from gym_td.state import EXPERT, Rules, State
from playfield.kernels import Array, Kernel, compiled, row, seeded


@functools.cache
def champion(side: str) -> Any:
    from playfield.learn import checkpoints

    return checkpoints.load(Path(__file__).with_name("champions") / f"{side.lower()}.npz")


def trained_policy(checkpoint: Any, game: Any, side: str) -> Any:
    from playfield.learn import TrainedPolicy

    return TrainedPolicy(checkpoint, game.for_side(side))


def for_one_game(game: Any, name: str, seed: int) -> list[Callable[[State], Array]]:
    """A player for each of the game's sides, the attacker first; or for both, where a seed's games depend on that."""
    if name == CHAMPION:
        return [_champion_for_one_game(game, side, seed + i) for i, side in enumerate(game.sides)]
    if LEVELS.index(name) == EXPERT:
        return [_script_for_one_game(game, side, name, seeded(seed + i)) for i, side in enumerate(game.sides)]
    rng = seeded(seed)  # Levels 0 to 3 draw for both sides from one stream, whichever is played.
    return [_script_for_one_game(game, side, name, rng) for side in (ATTACKER, DEFENDER)]


def _script_for_one_game(game: Any, side: str, name: str, rng: Array) -> Callable[[State], Array]:
    script, setting = _script(side, name)
    found: list[Kernel] = []  # Finding it takes a hundred times as long as a move, so it is done once.

    def act(state: State) -> Array:
        arguments = state, game.rules, rng, setting, np.empty_like(state.reply)
        if not found:
            found.append(compiled(script, *arguments).unchecked)
        found[0](*arguments)
        return arguments[-1]

    return act


def for_a_batch(game: Any, side: str, name: str, seed: int) -> Callable[[Any, Array], Array]:
    """The result takes a batch and the games that want an action. The rows of the others hold zeros."""
    if name == CHAMPION:
        return _champion_for_a_batch(game, side, seed)
    (script, setting), rng = _script(side, name), seeded(seed)
    found: dict[bool, Kernel] = {}

    def act(batch: Any, wanted: Array) -> Array:
        actions, alone = np.zeros(batch.states.reply.shape, np.int64), batch.size == 1
        for each, places in places_by_game(batch, wanted).items():
            arguments = batch.states, each.rules, rng, setting, places, actions
            if alone not in found:  # The arrays of one game are of another type, since they have no gaps.
                found[alone] = compiled(_in_each_game(script), *arguments).unchecked
            found[alone](*arguments)
        return actions

    return act


def places_by_game(batch: Any, wanted: Array) -> dict[Any, Array]:
    """The `wanted` places of a batch, sorted by their parameters."""
    places = np.flatnonzero(wanted)
    if not batch.parameters.own:
        return {batch.game: places}
    found: dict[Any, list[int]] = {}
    for place in places.tolist():
        found.setdefault(batch.game_at(place), []).append(place)
    return {game: np.array(each) for game, each in found.items()}


def _script(side: str, name: str) -> tuple[Kernel, int]:
    level = LEVELS.index(name)
    module, setting = (experts, experts.ANY_TYPE) if level == EXPERT else (bots, level)
    return module.attack if side == ATTACKER else module.defense, setting


@functools.cache
def _in_each_game(script: Kernel) -> Kernel:
    def play_all(states: State, rules: Rules, rng: Array, setting: int, places: Array, actions: Array) -> None:
        for place in places:
            script(row(states, place), rules, rng, setting, actions[place])

    return play_all


def _champion_for_one_game(game: Any, side: str, seed: int) -> Callable[[State], Array]:
    policy, rng = trained_policy(champion(side), game, side), np.random.default_rng(seed)
    encoder, found = policy.encoder, list[Kernel]()
    rows, waiting = np.empty((1, encoder.width), np.float32), np.ravel(encoder.idle())

    def act(state: State) -> Array:
        if state.clock.steps % policy.settings.interval:
            return waiting.copy()
        if not found:
            found.append(compiled(encoder.describe, state, game.rules, rows[0]).unchecked)
        found[0](state, game.rules, rows[0])
        encoded = encoder.unpacked(rows)
        return np.ravel(encoder.decode(encoded, policy.choose(encoded, rng)))

    return act


def _champion_for_a_batch(game: Any, side: str, seed: int) -> Callable[[Any, Array], Array]:
    policy, rng = trained_policy(champion(side), game, side), np.random.default_rng(seed)

    def act(batch: Any, wanted: Array) -> Array:
        actions = np.zeros(batch.states.reply.shape, np.int64)
        if wanted.any():
            actions[wanted] = policy.act(batch, games=wanted, rng=rng).reshape(wanted.sum(), -1)
        return actions

    return act
