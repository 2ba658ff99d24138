"""The defender's short list: for each tower type, three sites and one upgrade, with what each should gain."""

from enum import IntEnum

import numpy as np

from gym_td.forecast import count_cells, cover, cover_by, leaks, risk, wave_count
from gym_td.rules import enemy_level, move_index
from gym_td.state import AIMS, Rules, State
from playfield.kernels import Array, Record, fill, inline, kernel, wide

MARGIN = 1.2  # the cover at which a group on the board counts as stopped


class Aim(IntEnum):
    BOARD = 0  # the site that reaches most of the way ahead of the enemies on the board
    WAVES = 1  # the same for the waves that could come, the most dangerous counting most
    LATE = 2  # the same for every road alike, the cells near the base counting most
    UPGRADE = 3


@kernel
def list_options(state: State, rules: Rules, groups: Array) -> None:
    """Fill `state.options`, by type and then by aim. An option that does not exist has the move -1."""
    types, size, waves = len(rules.towers), rules.params.map_size, wave_count(state, rules)
    track, spare = state.track[: state.game.track_count], state.options[types * AIMS]
    for option in state.options:
        option.move = -1
    for aim in range(Aim.BOARD.value if len(groups) > waves else Aim.WAVES.value, Aim.UPGRADE.value):
        weigh_road(track, groups[waves:] if aim == Aim.BOARD else groups[:waves], aim, state.along, state.sums)
        for wanted in range(types):
            cell = best_cell(state.sums, state.free, int(min(rules.towers[wanted, 0].range, size)))
            if cell >= 0:
                option = state.options[wanted * AIMS + aim]
                option.row, option.col, option.type, option.level = cell // size, cell % size, wanted, 0
                option.move = move_index(rules, wanted, option.row, option.col)
                appraise(state, rules, groups, option)
    for t in range(state.game.tower_count):
        tower = state.towers[t]
        if tower.level + 1 < rules.towers.shape[1]:
            spare.row, spare.col, spare.type, spare.level = tower.row, tower.col, tower.type, tower.level + 1
            spare.move = move_index(rules, types, spare.row, spare.col)
            appraise(state, rules, groups, spare)
            place = spare.type * AIMS + Aim.UPGRADE.value
            held = state.options[place]
            if held.move < 0 or spare.relieves + spare.hardens > held.relieves + held.hardens:
                state.options[place] = spare
    spare.move = -1


@kernel
def weigh_road(track: Array, groups: Array, aim: int, along: Array, sums: Array) -> None:
    """Give each road cell the weight of the groups that will pass it, and sum the weights over rectangles."""
    fill(along[: len(track)], 0.0)
    fill(sums, 0.0)
    total = 0.0
    for group in groups:
        total += risk(group.count, cover(group))
    for group in groups:
        along[group.spot] += 1.0 if aim == Aim.LATE else risk(group.count, cover(group)) / (total + 1e-300)
    for i in range(len(track) - 1, 0, -1):
        spot = track[i]
        along[spot.next] += along[i]
        sums[wide(spot.row) + 1, wide(spot.col) + 1] = along[i] / (1 + spot.left * (0.2 if aim == Aim.LATE else 0.005))
    for row in range(1, len(sums)):
        line = 0.0
        for col in range(1, len(sums)):
            line += sums[row, col]
            sums[row, col] = sums[row - 1, col] + line


@kernel
def best_cell(sums: Array, free: Array, reach: int) -> int:
    """The free cell with the most weight within reach, or -1 if none has any."""
    size, best, found = len(free), 1e-6, -1
    for row in range(size):
        top, bottom = sums[max(row - reach, 0)], sums[min(row + reach + 1, size)]
        if bottom[size] - top[size] > best:
            for col in range(size):
                left, right = max(col - reach, 0), min(col + reach + 1, size)
                weight = bottom[right] - bottom[left] - top[right] + top[left]
                if weight > best and free[row, col]:
                    best, found = weight + 1e-6, row * size + col
    return found


@kernel
def appraise(state: State, rules: Rules, groups: Array, option: Record) -> None:
    """What the option's tower gains, over the level below if it has one. Both count with the new range."""
    stats, waves, level = rules.towers[option.type, option.level], wave_count(state, rules), enemy_level(state, rules)
    count_cells(state.track[: state.game.track_count], option, stats.range, state.along)
    option.cost = stats.cost
    option.saves = option.relieves = option.hardens = option.adds = option.cells = 0.0
    for index, group in enumerate(groups):
        enemy, cells, before = rules.enemies[group.type, level], state.along[group.spot], cover(group)
        if cells == 0:
            continue
        after = before + cover_by(stats, enemy, group, cells)
        if option.level > 0:
            after -= cover_by(rules.towers[option.type, option.level - 1], enemy, group, cells)
        if index < waves:
            option.hardens += risk(group.count, before) - risk(group.count, after)
            option.adds += (after - before) / waves
            option.cells += cells / waves
        else:
            option.saves += leaks(group.count, before / MARGIN) - leaks(group.count, after / MARGIN)
            option.relieves += risk(group.count, before) - risk(group.count, after)


@inline
def can_act(state: State, rules: Rules) -> bool:
    """Whether the defender is ready, and can pay for any tower or upgrade."""
    cheapest = np.inf
    for stats in rules.towers.flat:
        cheapest = min(cheapest, stats.cost)
    return state.clock.steps >= state.game.defender_ready_at and state.game.defender_money >= cheapest
