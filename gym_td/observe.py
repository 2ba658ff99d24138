"""Observations and action masks.

An observation has planes that vary by cell, and facts that hold for the whole board. With K tower levels, T tower
types and E enemy types, the full form interleaves them, and the flat form keeps them apart:

    planes   map (5) | starts, distance, tower (5) | free, levels, types (1 + K + T) | enemies (4E)
    facts      base life (1)        |        money, money, progress (3)   |   towers (T)   |   enemies (E)
"""

from typing import Any, NamedTuple

import numpy as np

from gym_td.config import MAX_ROADS, Config
from gym_td.rules import enemy_level, move_index, no_move, progress, upgrade_fail
from gym_td.state import BASE, CALLER, Fail, Rules, State
from playfield.kernels import Array, fill, inline, kernel


class FlatObservation(NamedTuple):
    planes: Array
    facts: Array


def plane_count(config: Config) -> int:
    return 11 + config.max_tower_lv + 1 + config.tower_types + 4 * config.enemy_types


def fact_count(config: Config) -> int:
    return 4 + config.tower_types + config.enemy_types


@kernel
def observe(state: State, rules: Rules, seat: int, out: Array) -> None:
    tower_types, enemy_types = len(rules.towers), len(rules.enemies)
    affordable = 15 + rules.towers.shape[1] + tower_types
    enemies = affordable + tower_types
    summonable = enemies + 4 * enemy_types
    fill(out[:5], 0.0)
    fill(out[6:11], 0.0)
    fill(out[15:affordable], 0.0)
    fill(out[enemies:summonable], 0.0)
    draw_map(state, out[:5], out[6:10], 1.0)
    draw_towers(state, rules, out[10], out[14:affordable], 1.0)
    draw_enemies(state, rules, out[enemies:summonable], 1.0)
    fill(out[5], base_life(state, rules))
    fill(out[11], min(state.game.defender_money / rules.params.max_cost, 1.0))
    fill(out[12], min(state.game.attacker_money / rules.params.max_cost, 1.0))
    fill(out[13], progress(state, rules))
    for tower in range(tower_types):
        fill(out[affordable + tower], can_afford(state, rules, tower))
    for enemy in range(enemy_types):
        fill(out[summonable + enemy], cluster_share(state, rules, enemy))


@kernel
def observe_flat(state: State, rules: Rules, seat: int, out: FlatObservation) -> None:
    size, tower_types = rules.params.map_size, len(rules.towers)
    planes, facts = out.planes.reshape(len(out.planes) // (size * size), size, size), out.facts
    enemies = 11 + rules.towers.shape[1] + tower_types
    fill(out.planes, 0)
    draw_map(state, planes[:5], planes[5:9], 255)
    draw_towers(state, rules, planes[9], planes[10:enemies], 255)
    draw_enemies(state, rules, planes[enemies:], 255)
    facts[0] = base_life(state, rules)
    facts[1] = min(state.game.defender_money / rules.params.max_cost, 1.0)
    facts[2] = min(state.game.attacker_money / rules.params.max_cost, 1.0)
    facts[3] = progress(state, rules)
    for tower in range(tower_types):
        facts[4 + tower] = can_afford(state, rules, tower)
    for enemy in range(len(rules.enemies)):
        facts[4 + tower_types + enemy] = cluster_share(state, rules, enemy)


@kernel
def observe_scaled(state: State, rules: Rules, seat: int, out: FlatObservation) -> None:
    """The bytes of `observe_flat` over 255, so that a network plays alike on either form."""
    observe_flat(state, rules, seat, out)
    planes = out.planes
    for i in range(len(planes)):
        planes[i] /= np.float32(255)


@inline
def shade(share: float, full: Any) -> float:
    """A share from 0 to 1 on the planes' scale. That of bytes has whole numbers alone."""
    return float(share) if full == 1 else np.floor(float(share) * full + 0.5)


@inline
def draw_map(state: State, roads: Array, starts: Array, full: Any) -> None:
    """`roads`: any road, each road, the base. `starts`: each start, then the way left."""
    longest = 0
    for road in range(state.game.road_count):
        spot = state.track[state.starts[road]]
        starts[road, spot.row, spot.col] = full
        longest = max(longest, spot.left)
    scale = 1 / (longest + 1)
    for i in range(state.game.track_count):
        spot = state.track[i]
        row, col, on_roads = spot.row, spot.col, spot.roads
        roads[0, row, col] = full
        for road in range(MAX_ROADS):
            if on_roads >> road & 1:
                roads[1 + road, row, col] = full
        starts[MAX_ROADS, row, col] = shade(min(spot.left * scale, 1.0), full)
    roads[1 + MAX_ROADS, state.track[BASE].row, state.track[BASE].col] = full


@inline
def draw_towers(state: State, rules: Rules, standing: Array, planes: Array, full: Any) -> None:
    """`planes`: where a tower may stand, each level, each type."""
    free, out = state.free.flat, planes.flat
    for cell in range(state.free.size):
        out[cell] = full if free[cell] else 0
    for i in range(state.game.tower_count):
        tower = state.towers[i]
        standing[tower.row, tower.col] = full
        planes[1 + tower.level, tower.row, tower.col] = full
        planes[1 + rules.towers.shape[1] + tower.type, tower.row, tower.col] = full


@inline
def draw_enemies(state: State, rules: Rules, planes: Array, full: Any) -> None:
    """`planes`: the lowest, highest and mean life ratio, and the number, each for every type."""
    types = len(rules.enemies)
    for i in range(state.game.enemy_count):
        crowd = state.crowds[state.enemies[i].spot, state.enemies[i].type]
        crowd.count, crowd.lowest, crowd.highest, crowd.total = 0, 1, 0, 0
    for i in range(state.game.enemy_count):
        enemy = state.enemies[i]
        crowd, spot = state.crowds[enemy.spot, enemy.type], state.track[enemy.spot]
        ratio = enemy.life / rules.enemies[enemy.type, enemy.level].life
        crowd.count += 1
        crowd.lowest = min(crowd.lowest, ratio)
        crowd.highest = max(crowd.highest, ratio)
        crowd.total += ratio
        row, col = spot.row, spot.col
        planes[enemy.type, row, col] = shade(crowd.lowest, full)
        planes[types + enemy.type, row, col] = shade(crowd.highest, full)
        planes[2 * types + enemy.type, row, col] = shade(crowd.total / crowd.count, full)
        planes[3 * types + enemy.type, row, col] = shade(min(crowd.count / rules.params.max_cluster_length, 1.0), full)


@inline
def base_life(state: State, rules: Rules) -> float:
    return state.game.base_life / rules.params.base_LP if rules.params.base_LP else 1.0


@inline
def can_afford(state: State, rules: Rules, tower: int) -> float:
    return 1.0 if state.game.defender_money >= rules.towers[tower, 0].cost else 0.0


@inline
def cluster_share(state: State, rules: Rules, enemy: int) -> float:
    """The share of a full cluster that the attacker could pay for, at the price of level 0."""
    cost = rules.enemies[enemy, 0].cost
    return min(state.game.attacker_money / cost / rules.params.max_cluster_length, 1.0) if cost else 1.0


@kernel
def mask(state: State, rules: Rules, out: Array) -> None:
    """The attacker's entries and then the defender's, each only if the caller plays that side."""
    fill(out, 0)
    playing = not (state.clock.terminated or state.clock.truncated)
    if rules.params.attacker == CALLER:
        attacker_mask(state, rules, out, playing and state.clock.steps >= state.game.attacker_ready_at)
        out = out[state.sent.size * (len(rules.enemies) + 1) :]
    if rules.params.defender == CALLER:
        defender_mask(state, rules, out, playing and state.clock.steps >= state.game.defender_ready_at)


@inline
def attacker_mask(state: State, rules: Rules, out: Array, ready: bool) -> None:
    nobody, level = len(rules.enemies), enemy_level(state, rules)
    for slot in range(state.sent.size):
        out[slot * (nobody + 1) + nobody] = 1
    for enemy in range(nobody):
        if ready and state.game.attacker_money >= rules.enemies[enemy, level].cost:
            for slot in range(state.game.road_count * rules.params.max_cluster_length):
                out[slot * (nobody + 1) + enemy] = 1


@inline
def defender_mask(state: State, rules: Rules, out: Array, ready: bool) -> None:
    types, cells, free = len(rules.towers), state.free.size, state.free.flat
    if ready:
        for wanted in range(types):
            if can_afford(state, rules, wanted):
                plane = out[wanted * cells :]
                for cell in range(cells):
                    plane[cell] = free[cell]
        for i in range(state.game.tower_count):
            tower = state.towers[i]
            out[move_index(rules, types, tower.row, tower.col)] = upgrade_fail(state.game, rules, tower) == Fail.NONE
            out[move_index(rules, types + 1, tower.row, tower.col)] = 1
    if rules.params.allow_multiple_actions and rules.params.defender == CALLER:  # Each becomes a pair: leave it, do it.
        for move in range(no_move(rules) - 1, -1, -1):
            out[2 * move + 1] = out[move]
            out[2 * move] = 1
    else:
        out[no_move(rules)] = 1
