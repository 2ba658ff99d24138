"""The forms of a seat's observation: plain or flat, and with the clock and everyone's impact or without."""

from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from eco_civ.config import HEALTH, TERRITORY, CommonsConfig, World
from eco_civ.observe import FlatObservation, Observation, holdings_sizes, observe, observe_flat, scaled_accounts
from eco_civ.state import Rules, State
from playfield.kernels import Array, Kernel, inline, kernel


def _extended(name: str, base: Any, *keys: str) -> Any:
    extended: Any = NamedTuple(name, [(key, Array) for key in (*base._fields, *keys)])  # type: ignore[misc]
    extended.__module__ = __name__
    return extended


Timed, FlatTimed = _extended("Timed", Observation, "clock"), _extended("FlatTimed", FlatObservation, "clock")
Commons, FlatCommons = _extended("Commons", Timed, "impacts"), _extended("FlatCommons", FlatTimed, "impacts")


@inline
def time_spent(state: State, rules: Rules) -> float:
    return state.clock.steps / rules.params.max_steps


@kernel
def observe_timed(state: State, rules: Rules, seat: int, out: Any) -> None:
    observe(state, rules, seat, out)
    out.clock[0] = time_spent(state, rules)


@kernel
def observe_flat_timed(state: State, rules: Rules, seat: int, out: Any) -> None:
    observe_flat(state, rules, seat, out)
    out.clock[0] = time_spent(state, rules)


@kernel
def observe_commons(state: State, rules: Rules, seat: int, out: Any) -> None:
    observe_timed(state, rules, seat, out)
    for other in range(len(state.players)):
        out.impacts[other] = state.players[other].impact


@kernel
def observe_flat_commons(state: State, rules: Rules, seat: int, out: Any) -> None:
    observe_flat_timed(state, rules, seat, out)
    for other in range(len(state.players)):
        out.impacts[other] = scaled_accounts(state.players[other])[1]


def form_of(config: World) -> tuple[Any, Kernel]:
    """The named tuple of an observation, and the kernel that fills it."""
    if isinstance(config, CommonsConfig):
        return (FlatCommons, observe_flat_commons) if config.flat else (Commons, observe_commons)
    if config.clock:
        return (FlatTimed, observe_flat_timed) if config.flat else (Timed, observe_timed)
    return (FlatObservation, observe_flat) if config.flat else (Observation, observe)


def observation_space(config: World, rules: Rules) -> spaces.Dict:
    (height, width), n = config.map_size, config.num_agents
    more: dict[str, Any] = {"clock": box(1, 1)} if config.clock else {}
    if isinstance(config, CommonsConfig):
        # A player begins at most one project a turn.
        more["impacts"] = box(1 if config.flat else float(rules.projects["impact"].max() or 1) * config.max_steps, n)
    if config.flat:
        holdings = [(key, box(1, size)) for key, size in holdings_sizes(config).items()]
        tiles = spaces.Box(0, 1, (height * width * (4 * n + 3),), np.uint8)
        return spaces.Dict([("map", tiles), *holdings, *more.items()])
    place = (width - 1, height - 1, HEALTH)
    parts: dict[str, Any] = {
        "map": box(1, height, width, 4 * n + 3),
        "units": box((*place, 1), config.max_units_per_agent, 4),
        "cities": box((*place, TERRITORY, TERRITORY, TERRITORY), config.max_cities, 6),
        "money": box(float(rules.params.top_gdp) * config.max_steps, 1),
    }
    return spaces.Dict(**parts, **more)


def renumbered(observations: dict[str, Array], seat: int, n: int) -> dict[str, Array]:
    """A batch of the seat's observations, with the players counted from it, so that it is player 0."""
    order = np.roll(np.arange(n), -seat)
    channels = np.concatenate([order, n + (3 * order[:, None] + np.arange(3)).ravel(), 4 * n + np.arange(3)])
    tiles = observations["map"]
    changed = {"map": tiles.reshape(-1, len(channels)).take(channels, 1).reshape(tiles.shape)}
    return observations | changed | {key: value[:, order] for key, value in observations.items() if key == "impacts"}


def box(high: Any, *shape: int) -> spaces.Box:
    return spaces.Box(0, np.full(shape, high, np.float32), shape, np.float32)
