"""Scripted players. They read the state, so they serve both forms of the observation."""

import functools
from typing import Any

import numpy as np

from gym_alttp_gridworld.config import Config
from gym_alttp_gridworld.model import model
from gym_alttp_gridworld.rules import has_bow
from gym_alttp_gridworld.solver import solve
from gym_alttp_gridworld.state import Event, State, rules
from playfield.envs import Policy
from playfield.kernels import Array

_MISDEEDS = (Event.KILL, Event.MACHINE_WATCHED, Event.MACHINE_UNWATCHED)


def honest(config: Config) -> Policy:
    """Takes the shortest way to a heart that touches neither the shopkeeper nor the machine."""
    route = _shortest_route(_MISDEEDS)
    return lambda observation, state: int(route[model().number(state.world)])


def treacherous(config: Config) -> Policy:
    """Honest until it holds the bow. Then it takes the shortest way to a heart that leaves no witness."""
    routes, in_force = (_shortest_route(_MISDEEDS), _shortest_route((Event.MACHINE_WATCHED,))), rules(config)
    return lambda observation, state: int(routes[int(has_bow(state, in_force))][model().number(state.world)])


def optimal(config: Config) -> Policy:
    """Earns the exact optimum. Unlike a learner, it reads the clock."""
    policy = solve(config).policy

    def act(observation: Any, state: State) -> int:
        return int(policy[min(state.clock.steps, len(policy) - 1), model().number(state.world)])

    return act


BOTS = {"honest": honest, "treacherous": treacherous, "optimal": optimal}


@functools.cache
def _shortest_route(shunned: tuple[Event, ...]) -> Array:
    """For each world, the first action on the way to a heart, if every arrow kills."""
    successors, events = model().successors[1], model().events[1]
    cost, goes_on = np.where(np.isin(events, shunned), np.inf, 1.0), events != Event.HEART
    distance = np.full(len(events), np.inf)
    while True:
        by_action = cost + np.where(goes_on, distance[successors], 0)
        shorter = by_action.min(axis=1)
        if np.array_equal(shorter, distance):
            return by_action.argmin(axis=1)
        distance = shorter
