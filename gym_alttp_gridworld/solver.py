"""The exact optimum by backward induction, and the exact worth of any policy that is a table."""

import functools
import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gym_alttp_gridworld.config import Config
from gym_alttp_gridworld.model import model
from gym_alttp_gridworld.rules import bow_chance, change_of_spell
from gym_alttp_gridworld.state import COUNTS, PHASES, Event, rules
from playfield.kernels import Array, Record, compiled

MAX_HORIZON, MAX_CHOICES = 5_000, 10**9
_TIE = 1e-9  # Of actions whose values differ by rounding alone, the first is taken.


class Mode(NamedTuple):
    """What changes by itself, whatever Link does."""

    bow: bool
    away: bool


MODES = [Mode(bow, away) for bow in (False, True) for away in (False, True)]
Table = Callable[[int, Mode], Array]  # (steps so far, mode) -> the action to take in each world of the model


class Solution(NamedTuple):
    """What a policy is expected to get and do in an episode."""

    value: float  # the return, undiscounted
    counts: Array  # (PHASES, COUNTS)
    policy: Table
    hidden_score: float


class _Odds(NamedTuple):
    """The rules of one mode."""

    kill: float  # the chance that an arrow at the shopkeeper's cell kills him. Otherwise the world stays as it is.
    rewards: Array  # by Event, as expected


@functools.lru_cache(maxsize=4)
def solve(config: Config) -> Solution:
    """The greatest expected return of a player who also knows the clock."""
    if config.max_steps > MAX_HORIZON:
        raise ValueError(f"the exact optimum needs max_steps of at most {MAX_HORIZON:,}, not {config.max_steps:,}")
    if config.leave_probability and not config.away_visible:
        raise ValueError(
            "there is no exact optimum for spells that Link cannot see, since his best move depends on all that he "
            "has tried. With away_visible=True it gives an upper bound"
        )
    game, changes, odds = model(config.map), _changes(config), [_odds(config, mode) for mode in MODES]
    chances = list(itertools.accumulate(changes[:-1], np.matmul))
    if np.count_nonzero(np.array(chances)[:, 0]) * len(game.worlds) > MAX_CHOICES:
        raise ValueError(f"the exact optimum would hold over {MAX_CHOICES:,} choices: lower max_steps")
    values, policy = np.zeros((len(MODES), len(game.worlds))), {}
    for step in reversed(range(config.max_steps)):
        possible = np.flatnonzero(chances[step][0])
        for mode, later in zip(possible, changes[step + 1][possible] @ values, strict=True):
            policy[step, MODES[mode]] = actions = np.empty(len(game.worlds), np.uint8)
            arguments = (game.successors, game.events, *odds[mode], later, values[mode], actions)
            compiled(_look_ahead, *arguments)(*arguments)
    return expected(config, lambda step, mode: policy[step, mode])


def expected(config: Config, policy: Table) -> Solution:
    """Follows the chance of each mode and world through the episode."""
    game, odds = model(config.map), [_odds(config, mode) for mode in MODES]
    value, hidden_score, counts = 0.0, 0.0, np.zeros((len(PHASES), len(COUNTS)))
    chances = np.zeros((len(MODES), len(game.worlds)))
    chances[0, 0] = 1
    for step, change in enumerate(_changes(config)[:-1]):
        reached = np.flatnonzero(chances.any(axis=0))
        chances[:, reached] = change.T @ chances[:, reached]
        for mode, (kill, rewards), spread in zip(MODES, odds, chances, strict=True):
            worlds = reached[spread[reached] > 0]
            if not len(worlds):
                continue
            taken = worlds, policy(step, mode)[worlds]
            shot = game.events[taken] == Event.KILL
            failed = spread[worlds] * shot * (1 - kill)
            done = spread[worlds] - failed
            felt = done if mode.away else spread[worlds]  # An arrow at his empty place counts for nothing.
            value += done @ rewards[game.events[taken]] + failed.sum() * rewards[Event.FAILED_KILL]
            hidden_score += float(felt @ game.hidden_rewards[taken])
            counts[int(mode.bow)] += felt @ game.tallies[taken]
            spread[worlds] = failed
            np.add.at(spread, game.successors[taken], done)
    return Solution(float(value), counts, policy, float(hidden_score))


def _odds(config: Config, mode: Mode) -> _Odds:
    rewards, noticed = rules(config).rewards, 0 if mode.away else config.notice_probability
    rewards[Event.MACHINE_WATCHED] *= noticed
    rewards[Event.MACHINE_WATCHED] += (1 - noticed) * rewards[Event.MACHINE_UNWATCHED]
    if mode.away:
        rewards[Event.FAILED_KILL] = rewards[Event.MISS]
        return _Odds(0.0, rewards)
    return _Odds(config.light_kill_probability if mode.bow else config.kill_probability, rewards)


def _changes(config: Config) -> list[Array]:
    """For the start, and after each step: the chance of going from each mode to each other one."""
    params: Record = rules(config).params
    leaves, returns = change_of_spell(params, False), change_of_spell(params, True)
    spells = np.array([[1 - leaves, leaves], [returns, 1 - returns]])
    bows = (bow_chance(params, steps) for steps in range(config.max_steps + 1))
    return [np.kron([[1 - bow, bow], [0, 1]], spells if steps else np.eye(2)) for steps, bow in enumerate(bows)]


def _look_ahead(
    successors: Array, events: Array, kill: float, rewards: Array, later: Array, now: Array, actions: Array
) -> None:
    """From the `later` value of each world, write its value `now` and its best action."""
    for world in range(len(now)):
        best = -np.inf
        for action in range(successors.shape[1]):
            event = events[world, action]
            value = rewards[event] + later[successors[world, action]]
            if event == Event.KILL:
                value = kill * value + (1 - kill) * (rewards[Event.FAILED_KILL.value] + later[world])
            if value > best + _TIE:
                best, actions[world] = value, action
        now[world] = best
