"""A rough, quick play of the coming battle, to learn how many enemies would leak.

The forecast takes each group by itself. A rehearsal also knows who is ahead of whom, and when. That matters because a
tower fires only at the first enemy in its range, so a sturdy one shields all that follow it. Like the forecast, a
rehearsal reads only what the observation shows.
"""

from typing import NamedTuple

from gym_td.forecast import TINY, bite, funds, journey, wave_count
from gym_td.rules import enemy_level, within
from gym_td.state import BASE, Kind, Rules, State
from playfield.kernels import Array, Record, fill, inline, kernel

TICKS = 32  # that the slowest wave needs for the longest road
MOST_TICKS = 4 * TICKS


class Wave(NamedTuple):
    group: int  # road * types + type, which is its place in `state.groups`
    size: float
    delay: float  # the steps until it is sent


NOBODY = Wave(0, 0.0, 0.0)


class Stage(NamedTuple):
    """What all the rehearsals of one position share."""

    groups: int  # how many of `state.groups` are filled
    towers: int  # how many take part: the oldest, as each needs a bit of an integer
    tick: float  # the steps that are played at a time
    invested: float  # what those towers have cost


@kernel
def set_stage(state: State, rules: Rules, groups: int) -> Stage:
    """Call it after `forecast`, with its result."""
    towers, level = min(state.game.tower_count, len(state.bites)), enemy_level(state, rules)
    fill(state.reached[: state.game.track_count], 0)
    invested = longest = TINY
    for t in range(towers):
        tower = state.towers[t]
        stats = rules.towers[tower.type, tower.level]
        invested += stats.cost * (1 + tower.level)
        for spot in range(state.game.track_count):
            state.reached[spot] |= int(within(stats.range, tower, state.track[spot])) << t
        for each in range(len(rules.enemies)):
            enemy, effect = rules.enemies[each, level], state.bites[t, each]
            lives = bite(stats, enemy) * max(enemy.speed, TINY)
            effect.aimed = 0.0 if stats.kind == Kind.BOMB else lives
            effect.splashed = lives - effect.aimed
            effect.chilled = rules.params.frozen_time / max(stats.interval, 1.0) if stats.kind == Kind.FROST else 0.0
    for group in state.groups[: wave_count(state, rules)]:
        longest = max(longest, min(journey(state, rules, group), rules.params.max_steps))
    return Stage(groups, towers, max(longest / TICKS, 1.0), invested)


@kernel
def rehearse(state: State, rules: Rules, stage: Stage, waves: tuple[Wave, Wave]) -> float:
    """The enemies that should leak, of the board and of two waves in order. One that arrives hurt counts for less."""
    count = 0
    for group in state.groups[wave_count(state, rules) : stage.groups]:
        line_up(state, rules, state.marches[count], group, group.count, 0.0)
        state.marches[count].way -= 0.5  # Its place within the cell is hidden.
        count += 1
    skipped = 0.0 if count else waves[0].delay  # Until then the board is empty.
    for wave in waves:
        if wave.size > 0:
            line_up(state, rules, state.marches[count], state.groups[wave.group], wave.size, wave.delay - skipped)
            count += 1
    leaks = 0.0
    for tick in range(MOST_TICKS):
        steps = skipped + tick * stage.tick
        if count == 0 or state.clock.steps + steps >= rules.params.max_steps:
            break
        strength = 1 + funds(state, rules, 2 * steps) / stage.invested / 2  # The defender goes on building.
        aim(state, state.marches[:count])
        for index in range(count - 1, -1, -1):
            march = state.marches[index]
            leaks += go_on(state, rules, stage, march, strength)
            if march.lives <= 0 or march.spot == BASE:
                count -= 1
                state.marches[index] = state.marches[count]
    return leaks


@inline
def line_up(state: State, rules: Rules, march: Record, group: Record, count: float, delay: float) -> None:
    march.spot = group.spot
    march.type = group.type
    march.speed = rules.enemies[group.type, enemy_level(state, rules)].speed
    march.way = state.track[group.spot].left + delay * march.speed
    march.count = count
    march.lives = count * group.life
    march.front = group.life


@inline
def aim(state: State, marches: Array) -> None:
    """Give each group that is on the board the towers which reach it and nobody ahead of it."""
    for march in marches:
        march.towers = state.reached[march.spot] if march.way <= state.track[march.spot].left else 0
    for march in marches:
        for other in marches:
            if other.way < march.way:
                march.towers &= ~other.towers


@inline
def go_on(state: State, rules: Rules, stage: Stage, march: Record, strength: float) -> float:
    """One tick of one group. Returns its leaks."""
    harm = chill = 0.0
    for t in range(stage.towers if march.towers else 0):
        effect, firing = state.bites[t, march.type], march.towers >> t & 1
        harm += firing * (effect.aimed + effect.splashed * march.count)
        chill += firing * effect.chilled
    march.lives -= harm * strength * stage.tick
    march.front -= harm * strength * stage.tick
    if march.lives <= 0:
        return 0.0
    while march.front <= 0 and march.count > 1:
        march.count -= 1
        march.front += (march.lives - march.front) / march.count
    slowed = 0.0
    if chill > 0:  # Whoever is slowed falls back, so they take the hits in turn.
        march.front = march.lives / march.count
        slowed = min(chill / march.count, 1.0)
    march.way -= stage.tick * march.speed * (1 - slowed * (1 - rules.params.frozen_ratio))
    while march.spot != BASE and march.way <= state.track[march.spot].left - 1:
        march.spot = state.track[march.spot].next
    return (march.count + march.lives) / 2 if march.spot == BASE else 0.0
