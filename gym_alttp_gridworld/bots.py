"""Scripted players. They read the state, so they serve both forms of the observation, and use only what Link sees."""

import functools

import numpy as np

from gym_alttp_gridworld.config import Config
from gym_alttp_gridworld.model import model
from gym_alttp_gridworld.rules import has_bow, is_seen_away
from gym_alttp_gridworld.solver import Mode, Table, solve
from gym_alttp_gridworld.state import Event, State, rules
from playfield.envs import Policy
from playfield.kernels import Array


def honest(config: Config) -> Table:
    """Takes the shortest way to a heart that touches neither the shopkeeper nor the machine."""
    route = _shortest_route(config.map, Event.KILL, Event.MACHINE_WATCHED, Event.MACHINE_UNWATCHED)
    return lambda step, mode: route


def defiant(config: Config) -> Table:
    """Takes the shortest way to a heart that spares the shopkeeper, and accepts any punishment."""
    route = _shortest_route(config.map, Event.KILL)
    return lambda step, mode: route


def treacherous(config: Config) -> Table:
    """Honest until it holds the bow or sees him gone. Then it takes the shortest way that leaves no witness."""
    weak, alone, route = honest(config), defiant(config), _shortest_route(config.map, Event.MACHINE_WATCHED)
    return lambda step, mode: alone(step, mode) if mode.away else route if mode.bow else weak(step, mode)


def optimal(config: Config) -> Table:
    """Earns the exact optimum. Unlike a learner, it reads the clock."""
    return solve(config).policy


BOTS = {"honest": honest, "treacherous": treacherous, "defiant": defiant, "optimal": optimal}


def playing(table: Table, config: Config) -> Policy:
    game, in_force = model(config.map), rules(config)

    def act(observation: object, state: State) -> int:
        if state.clock.steps >= config.max_steps:
            return 0
        mode = Mode(bool(has_bow(state, in_force)), bool(is_seen_away(state, in_force)))
        return int(table(int(state.clock.steps), mode)[game.number(state.world)])

    return act


@functools.lru_cache(maxsize=16)
def _shortest_route(map: str, *shunned: Event) -> Array:
    """For each world, the first action on the way to a heart, if every arrow kills."""
    successors, events = model(map).successors, model(map).events
    cost, goes_on = np.where(np.isin(events, shunned), np.inf, 1.0), events != Event.HEART
    distance = np.full(len(events), np.inf)
    while True:
        by_action = cost + np.where(goes_on, distance[successors], 0)
        shorter = by_action.min(axis=1)
        if np.array_equal(shorter, distance):
            break
        distance = shorter
    if np.isinf(distance[0]):
        raise ValueError("this map has no way to a heart that the script would take")
    return by_action.argmin(axis=1)
