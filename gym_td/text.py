"""The board as text, for the `ansi` render mode."""

import numpy as np

from gym_td.config import Config
from gym_td.state import BASE, State

_KEY = "S start, @ base, # road, . free, digits: enemies in the cell, letters: a tower's kind (capital: upgraded)"


def status(state: State, config: Config) -> str:
    life = "cannot fall" if config.base_LP is None else f"{state.game.base_life}/{config.base_LP}"
    return f"step {state.clock.steps}/{config.max_steps}, base {life}"


def text(state: State, config: Config) -> str:
    game, track = state.game, state.track[: state.game.track_count]
    board = np.where(state.free, ".", " ")
    board[track["row"], track["col"]] = "#"
    for start in state.starts[: game.road_count]:
        board[track[start].row, track[start].col] = "S"
    board[track[BASE].row, track[BASE].col] = "@"
    for tower in state.towers[: game.tower_count]:
        letter = config.tower_kind[tower.type][0]
        board[tower.row, tower.col] = letter.upper() if tower.level else letter
    for spot, count in zip(*np.unique(state.enemies["spot"][: game.enemy_count], return_counts=True), strict=True):
        board[track[spot].row, track[spot].col] = str(count) if count < 10 else "+"
    money = f"attacker {game.attacker_money:.1f}, defender {game.defender_money:.1f}"
    return "\n".join([f"{status(state, config)}, {money}", *(" ".join(row) for row in board), _KEY, ""])
