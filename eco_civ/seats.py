"""What any one seat sees and what a script would play there, in every game of a batch."""

from typing import Any

import numpy as np

from eco_civ import bots
from eco_civ.forms import time_spent
from eco_civ.moves import encode, write_mask
from eco_civ.observe import draw_map, holdings_sizes, list_holdings, scaled_accounts, viewer
from eco_civ.state import Rules, State, action_count
from playfield.envs import Batch
from playfield.kernels import Array, Kernel, kernel
from playfield.players import Turn


def as_seen_by(batch: Batch, seat: int, look: Any, *arguments: Any) -> Any:
    """What `look` returns while the kernels that observe take the view of this seat."""
    viewer = batch.states.viewer
    viewer["seat"], viewer["chosen"] = seat, True
    try:
        return look(*arguments)
    finally:
        viewer["chosen"] = False


def rows_for(batch: Batch, seat: int, write: Kernel, width: int, dtype: Any) -> Array:
    return as_seen_by(batch, seat, batch.rows_of, write, width, dtype)


def masks(batch: Batch, seat: int) -> Array:
    return rows_for(batch, seat, _mask, action_count(batch.game.config), np.int8)


def flat_observations(batch: Batch, seat: int) -> dict[str, Array]:
    """Those of `flat=True`, whatever form the batch has, as float32. They have every key that any game has."""
    config = batch.game.config
    (height, width), n = config.map_size, config.num_agents
    sizes = {"map": height * width * (4 * n + 3), **holdings_sizes(config), "clock": 1, "impacts": n}
    rows = rows_for(batch, seat, _flat_observation, sum(sizes.values()), np.float32)
    return dict(zip(sizes, np.split(rows, np.cumsum([*sizes.values()])[:-1], 1), strict=True))


def renumbered(observations: dict[str, Array], seat: int, n: int) -> dict[str, Array]:
    """A batch of the seat's observations, with the players counted from it, so that it is player 0."""
    order = np.roll(np.arange(n), -seat)
    channels = np.concatenate([order, n + (3 * order[:, None] + np.arange(3)).ravel(), 4 * n + np.arange(3)])
    tiles = observations["map"]
    changed = {"map": tiles.reshape(-1, len(channels)).take(channels, 1).reshape(tiles.shape)}
    return observations | changed | {key: value[:, order] for key, value in observations.items() if key == "impacts"}


@kernel
def _mask(state: State, rules: Rules, out: Array) -> None:
    write_mask(state, rules, state.viewer.seat, out)


@kernel
def _flat_observation(state: State, rules: Rules, out: Array) -> None:
    seat, n = state.viewer.seat, len(state.players)
    tiles = state.tiles.size * (4 * n + 3)
    draw_map(state, seat, out[:tiles])
    at = list_holdings(state, rules, seat, out, tiles)
    out[at] = time_spent(state, rules)
    for other in range(n):
        out[at + 1 + other] = scaled_accounts(state.players[other])[1]


@kernel
def script(state: State, rules: Rules, seat: int, turn: Turn) -> None:
    """In a game of turns, it is the move of the player whose turn it is."""
    kind, row, option = bots.choose(state, rules, turn.rng, viewer(state, rules, seat), turn.bot[0])
    turn.move[0] = encode(state, rules, kind, row, option)
