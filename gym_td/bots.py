"""Levels 0 to 3 of each side. They keep no memory: each move follows from the board and from random numbers."""

import numpy as np

from gym_td.forecast import TINY, wave_size
from gym_td.rules import damage, enemy_level, move_index, no_move, upgrade_fail, within
from gym_td.state import Fail, Kind, Rules, State
from playfield.kernels import Array, Record, below, fill, inline, kernel, uniform, wide

NEAR_ROAD = 2
OPENING = 3  # the towers that level 3 builds against the enemies at hand, before it can afford to plan for waves
UPGRADE_CHANCE, SELL_CHANCE = 0.1, 0.0002


# The attacker


@inline
def attack(state: State, rules: Rules, rng: Array, difficulty: int, wave: Array) -> None:
    """Write the attacker's action into `wave`."""
    types, slots = len(rules.enemies), rules.params.max_cluster_length
    fill(wave, types)
    road, enemy = below(rng, state.game.road_count), below(rng, types)
    if difficulty == 0:
        for slot in range(slots):
            wave[road * slots + slot] = below(rng, types + 1)
        return
    if difficulty == 2 and not saved_up(state, rules):
        return
    if difficulty == 3:
        road, enemy = best_wave(state, rules)
    if road >= 0:
        fill(wave[road * slots : (road + 1) * slots], enemy)


@kernel
def saved_up(state: State, rules: Rules) -> bool:
    """Whether the attacker can pay for a full wave of any type, or can save no more."""
    level, dearest = enemy_level(state, rules), 0.0
    for enemy in range(len(rules.enemies)):
        dearest = max(dearest, rules.enemies[enemy, level].cost)
    return state.game.attacker_money >= min(dearest * rules.params.max_cluster_length, rules.params.max_cost)


@kernel
def best_wave(state: State, rules: Rules) -> tuple[int, int]:
    """The road and type of the wave that should leak most for its price, or the road -1 while it pays to save."""
    level, money = enemy_level(state, rules), state.game.attacker_money
    estimate_threat(state, rules)
    best, best_road, best_enemy, price = -np.inf, -1, 0, 0.0
    for road in range(state.game.road_count):
        for enemy in range(len(rules.enemies)):
            stats = rules.enemies[enemy, level]
            count = wave_size(rules, stats)
            if count > 0:
                leaks = count - state.threat[road, enemy] / stats.life
                # Against a defense that holds everywhere, send what comes nearest to getting through.
                score = leaks / (count * stats.cost + TINY) if leaks > 0 else leaks / count
                if score > best:
                    best, best_road, best_enemy, price = score, road, enemy, count * stats.cost
    return (best_road if money >= price else -1), best_enemy


@kernel
def estimate_threat(state: State, rules: Rules) -> None:
    """Fill `state.threat`: the damage that the towers would do to a wave of each type on each road."""
    level = enemy_level(state, rules)
    fill(state.threat, 0.0)
    for t in range(state.game.tower_count):
        tower = state.towers[t]
        stats = rules.towers[tower.type, tower.level]
        for road in range(state.game.road_count):
            covered = 0
            for i in range(1, state.game.track_count):
                covered += state.track[i].roads >> road & 1 and within(stats.range, tower, state.track[i])
            for enemy in range(len(rules.enemies)):
                state.threat[road, enemy] += covered * damage_per_cell(rules, stats, rules.enemies[enemy, level])


@kernel
def damage_per_cell(rules: Rules, tower: Record, enemy: Record) -> float:
    """What a tower does to a wave while it crosses one cell."""
    hit = wave_size(rules, enemy) if tower.kind == Kind.BOMB else 1.0
    return hit * damage(tower, enemy) / max(tower.interval, 1.0) / max(enemy.speed, TINY)


# The defender


@inline
def defense(state: State, rules: Rules, rng: Array, difficulty: int, move: Array) -> None:
    """Write the defender's move into `move[0]`, as an index of the `Discrete` action."""
    size, types, game = rules.params.map_size, len(rules.towers), state.game
    luck = uniform(rng) if 1 <= difficulty <= 2 else 0.0
    if difficulty == 0:
        move[0] = below(rng, types * size * size)
    elif difficulty == 3:
        move[0] = planned_move(state, rules)
    elif game.tower_count > 0 and luck < UPGRADE_CHANCE + SELL_CHANCE:
        tower = state.towers[below(rng, game.tower_count)]
        move[0] = move_index(rules, types + 1 if luck < SELL_CHANCE else types, tower.row, tower.col)
    else:
        wanted = below(rng, types) if difficulty == 1 else counter_type(state, rules)
        spot = state.track[below(rng, game.track_count)]
        row = wide(spot.row) + below(rng, 2 * NEAR_ROAD + 1) - NEAR_ROAD
        col = wide(spot.col) + below(rng, 2 * NEAR_ROAD + 1) - NEAR_ROAD
        move[0] = move_index(rules, wanted, row, col) if 0 <= row < size and 0 <= col < size else no_move(rules)


@kernel
def counter_type(state: State, rules: Rules) -> int:
    """The tower type that does most for its price against the enemies on the board, or against type 0 if none."""
    best, best_type = -1.0, 0
    for wanted in range(len(rules.towers)):
        tower, slowness = rules.towers[wanted, 0], TINY
        for e in range(max(state.game.enemy_count, 1)):
            enemy = state.enemies[e]
            stats = rules.enemies[enemy.type, enemy.level] if state.game.enemy_count else rules.enemies[0, 0]
            slowness += stats.life / (damage(tower, stats) / max(tower.interval, 1.0) + TINY)
        worth = (2 * tower.range + 1) / slowness / (tower.cost + TINY)
        if worth > best and tower.cost <= rules.params.max_cost:
            best, best_type = worth, wanted
    return best_type


@kernel
def planned_move(state: State, rules: Rules) -> int:
    """Mend the weakest point of the defense: save for the type that helps most, and build where it covers most."""
    level = enemy_level(state, rules)
    estimate_threat(state, rules)
    worst, weak_road, weak_enemy = -np.inf, 0, 0
    for road in range(state.game.road_count):
        for enemy in range(len(rules.enemies)):
            stats = rules.enemies[enemy, level]
            leaks = wave_size(rules, stats) - state.threat[road, enemy] / stats.life
            if leaks > worst:
                worst, weak_road, weak_enemy = leaks, road, enemy
    best, wanted = -1.0, 0
    for candidate in range(len(rules.towers)):
        stats = rules.towers[candidate, 0]
        worth = (2 * stats.range + 1) * damage_per_cell(rules, stats, rules.enemies[weak_enemy, level])
        if worth / (stats.cost + TINY) > best and stats.cost <= rules.params.max_cost:
            best, wanted = worth / (stats.cost + TINY), candidate
    if state.game.tower_count < OPENING:
        wanted = counter_type(state, rules)
    if state.game.defender_money < rules.towers[wanted, 0].cost:
        return no_move(rules)
    return best_site(state, rules, wanted, weak_road)


@kernel
def best_site(state: State, rules: Rules, wanted: int, weak_road: int) -> int:
    """Build on the free cell that covers most road, the weak road counting most. With no such cell, upgrade."""
    size, reach = rules.params.map_size, rules.towers[wanted, 0].range
    best, move = 0, no_move(rules)
    for row in range(size):
        for col in range(size):
            if state.free[row, col]:
                covered = 0
                for i in range(1, state.game.track_count):
                    spot = state.track[i]
                    if max(abs(row - wide(spot.row)), abs(col - wide(spot.col))) <= reach:
                        roads = wide(spot.roads)
                        covered += (roads & 1) + (roads >> 1 & 1) + (roads >> 2 & 1) + 2 * (roads >> weak_road & 1)
                if covered > best:
                    best, move = covered, move_index(rules, wanted, row, col)
    for t in range(state.game.tower_count if best == 0 else 0):
        tower = state.towers[t]
        if upgrade_fail(state.game, rules, tower) == Fail.NONE:
            return move_index(rules, len(rules.towers), tower.row, tower.col)
    return move
