"""What the towers should do to the enemies on the board, and to each wave that could come.

It reads only what the observation shows: no cool-down, no enemy's place within its cell, own life or own level.
A group's *cover* is the share of its life that the towers should take before it reaches the base: below 1, some leak.
"""

import math

import numpy as np

from gym_td.rules import damage, enemy_level, within
from gym_td.state import BASE, Kind, Rules, State
from playfield.kernels import Array, Record, inline, kernel, wide

TINY = 1e-9  # keeps free towers and standing enemies from dividing by zero
SHARED_FIRE = 8  # groups that are fewer cells apart than this draw the same towers' fire


@kernel
def forecast(state: State, rules: Rules) -> int:
    """Fill `state.groups` and count them: first a full wave for each road and type, then those on the board."""
    game, types, level = state.game, len(rules.enemies), enemy_level(state, rules)
    waves = count = wave_count(state, rules)
    for index in range(waves):
        group, size = state.groups[index], wave_size(rules, rules.enemies[index % types, level])
        group.spot, group.type, group.count, group.life = state.starts[index // types], index % types, size, 1.0
        group.company = group.pack = max(size, 1.0)
    for e in range(game.enemy_count):
        enemy, index = state.enemies[e], waves
        while index < count and (state.groups[index].spot != enemy.spot or state.groups[index].type != enemy.type):
            index += 1
        group = state.groups[index]
        if index == count:
            group.spot, group.type, group.count, group.life = enemy.spot, enemy.type, 0.0, 0.0
            count += 1
        group.count += 1
        group.life += (enemy.life / rules.enemies[enemy.type, enemy.level].life - group.life) / group.count
    groups = state.groups[:count]
    share_fire(groups[waves:], state.track, rules.params.max_cluster_length)
    for group in groups:
        group.aimed = group.splashed = group.chilled = 0.0
    for t in range(game.tower_count):
        tower = state.towers[t]
        stats = rules.towers[tower.type, tower.level]
        count_cells(state.track[: game.track_count], tower, stats.range, state.along)
        for group in groups:
            lives = state.along[group.spot] * bite(stats, rules.enemies[group.type, level])
            group.splashed += lives if stats.kind == Kind.BOMB else 0.0
            group.aimed += 0.0 if stats.kind == Kind.BOMB else lives
            group.chilled += state.along[group.spot] if stats.kind == Kind.FROST else 0.0
    return count


@inline
def wave_count(state: State, rules: Rules) -> int:
    return state.game.road_count * len(rules.enemies)


@inline
def wave_size(rules: Rules, stats: Record) -> float:
    """How many of these enemies the attacker can send at once, with all the money that it can hold."""
    return affordable(rules.params.max_cost, stats.cost, rules.params.max_cluster_length)


@inline
def affordable(money: float, cost: float, most: int) -> float:
    return min(np.floor(money / max(cost, TINY)), most)


@kernel
def share_fire(groups: Array, track: Array, most_seen: int) -> None:
    for group in groups:
        group.count = min(group.count, most_seen)
    for group in groups:
        group.company = group.pack = 0.0
        for other in groups:
            here, there = track[group.spot], track[other.spot]
            if here.roads & there.roads:
                apart = abs(wide(here.left) - wide(there.left))
                group.company += other.count * max(1 - apart / SHARED_FIRE, 0.0)
                group.pack += other.count * (1 - apart / SHARED_FIRE) if apart <= 1 else 0.0


@kernel
def count_cells(track: Array, place: Record, reach: float, along: Array) -> None:
    """For each road cell: how many cells from there to the base are within reach of `place`."""
    along[BASE] = 0
    for i in range(1, len(track)):
        along[i] = along[track[i].next] + within(reach, place, track[i])


@inline
def bite(tower: Record, enemy: Record) -> float:
    """The lives that a tower takes from its target while that crosses one cell. A last shot is never a part of one."""
    shots = np.ceil(enemy.life / max(damage(tower, enemy), TINY))
    return 1 / (shots * max(tower.interval, 1.0) * max(enemy.speed, TINY))


@inline
def cover(group: Record) -> float:
    return (group.aimed + group.splashed * group.pack) / (group.company * group.life + TINY)


@inline
def cover_by(tower: Record, enemy: Record, group: Record, cells: float) -> float:
    """What one more tower, with these cells of the group's way in its reach, adds to the cover."""
    hit = group.pack if tower.kind == Kind.BOMB else 1.0
    return cells * bite(tower, enemy) * hit / (group.company * group.life + TINY)


@inline
def leaks(count: float, covered: float) -> float:
    return count * max(1 - covered, 0.0)


@inline
def risk(count: float, covered: float) -> float:
    """Like `leaks`, but it never reaches 0, so it tells a narrow margin from a wide one."""
    return count * math.exp(-2 * min(covered, 100.0))


@inline
def journey(state: State, rules: Rules, group: Record) -> float:
    """The steps that a group needs to reach the base, if nothing slows it."""
    return state.track[group.spot].left / max(rules.enemies[group.type, enemy_level(state, rules)].speed, TINY)


@inline
def answer(rules: Rules, enemy: Record, count: float, money: float) -> float:
    """The cover against a new wave that this money could buy, on straight road."""
    best = 0.0
    for wanted in range(len(rules.towers)):
        stats = rules.towers[wanted, 0]
        share = 1.0 if stats.kind == Kind.BOMB else 1 / count
        best = max(best, (2 * stats.range + 1) * bite(stats, enemy) * share / max(stats.cost, TINY))
    return best * money


@inline
def funds(state: State, rules: Rules, steps: float) -> float:
    """The defender's money, and the half of its income during a journey that comes early enough to matter."""
    return state.game.defender_money + rules.params.defender_cost_rate * steps / 2
