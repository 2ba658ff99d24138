"""The attacker's candidates in the model `rehearsal`, each described by the leaks that it should add.

After waiting come two for each type, on the road where they rehearse best: as many as the money buys, and one. The last
is mixed: the one of those that yields most, and a second type or road for the rest of the money. A row is as in
`features`, with more figures before those of the board, and more after each candidate's.
"""

from typing import NamedTuple

import numpy as np

from gym_td import features
from gym_td.features import SIZES, describe_board, describe_wave, put, squashed, wave_move
from gym_td.forecast import TINY, affordable, journey, wave_count
from gym_td.rehearsal import NOBODY, Stage, Wave, rehearse, set_stage
from gym_td.rules import attacker_income, enemy_level
from gym_td.state import Rules, State
from playfield.kernels import Array, fill, inline, kernel

# Where the board's figures begin: its own, the best prospects now, the best after waiting, and those of `features`.
OWN, BEST_NOW, BEST_LATER, FORECAST = 0, 4, 8, 12
OVERALL = FORECAST + features.OVERALL
# A candidate's further columns: its prospects, those of its type after waiting, and the rest.
NOW, LATER, YIELD, MIXED, SECOND_MOVE, WIDTH = (features.WIDTH + column for column in (0, 4, 8, 9, 10, 11))
PAUSE = 10.0  # the steps from one decision to the next
LAG = 3.0  # the steps by which an escort arrives after its leader
WORTH_MIXING = 0.2  # the leaks that a second wave must add


class Prospects(NamedTuple):
    """What a wave adds to the leaks and to the chance that the base falls: alone, and with its best escort."""

    leaks: float
    escorted_leaks: float
    falls: float
    escorted_falls: float


@kernel
def describe(state: State, rules: Rules, out: Array) -> None:
    fill(out[:FORECAST], 0)
    stage = set_stage(state, rules, describe_board(state, rules, out[FORECAST:]))
    before, money = rehearse(state, rules, stage, (NOBODY, NOBODY)), state.game.attacker_money
    shortest = chilled = 1.0
    for group in state.groups[: wave_count(state, rules)]:
        shortest = min(shortest, squashed(state.track[group.spot].left / 12))
        chilled = min(chilled, squashed(group.chilled / 8))
    put(out[OWN:], (useful(state, before), falls(state, before), 4 * shortest - 2, 2 * chilled))
    leader, best_yield = NOBODY, -1.0
    for each in range(len(rules.enemies)):
        later = on_best_road(state, rules, stage, saved_for(state, rules, stage, each), before)[1]
        keep_best(out[BEST_LATER:], later)
        most = size_for(state, rules, each, money) if state.clock.steps >= state.game.attacker_ready_at else 0.0
        for single in range(int(min(most, SIZES))):
            row = out[OVERALL + (1 + each * SIZES + single) * WIDTH :]
            wave, now = on_best_road(state, rules, stage, Wave(each, 1.0 if single else most, 0.0), before)
            describe_wave(state, rules, stage.groups, wave.group, wave.size, single, out[FORECAST:], row)
            add_prospects(rules, row, now, price(state, rules, wave))
            put(row[LATER:], later)
            keep_best(out[BEST_NOW:], now)
            if row[YIELD] > best_yield:
                leader, best_yield = wave, row[YIELD]
    if leader.size > 0:
        describe_mixed(state, rules, stage, leader, before, out)


@kernel
def describe_mixed(state: State, rules: Rules, stage: Stage, leader: Wave, before: float, out: Array) -> None:
    """The last candidate. It is legal only where a second wave is of use."""
    types, spent = len(rules.enemies), price(state, rules, leader)
    best, second = rehearse(state, rules, stage, (leader, NOBODY)) + WORTH_MIXING, NOBODY
    for group in range(wave_count(state, rules)):
        room = rules.params.max_cluster_length - (leader.size if group // types == leader.group // types else 0)
        wave = Wave(group, min(size_for(state, rules, group, state.game.attacker_money - spent), room), 0.0)
        leaks = rehearse(state, rules, stage, (leader, wave)) if group != leader.group and wave.size > 0 else 0.0
        if leaks > best:
            best, second = leaks, wave
    if second.size > 0:
        row = out[len(out) - WIDTH :]
        describe_wave(state, rules, stage.groups, leader.group, leader.size, 0, out[FORECAST:], row)
        add_prospects(rules, row, compared(state, before, best, best), spent + price(state, rules, second))
        row[MIXED] = 1
        row[SECOND_MOVE] = wave_move(rules, second.group, second.size)


@kernel
def on_best_road(state: State, rules: Rules, stage: Stage, wave: Wave, before: float) -> tuple[Wave, Prospects]:
    """`wave` is on the first road. Where the prospects are equal, the road under less fire is better."""
    best, chosen = -np.inf, (wave, Prospects(0.0, 0.0, 0.0, 0.0))
    for index in range(wave.group, wave_count(state, rules), len(rules.enemies)):
        moved, group = Wave(index, wave.size, wave.delay), state.groups[index]
        found = prospects(state, rules, stage, moved, before)
        worth = found.leaks + found.escorted_leaks - squashed(group.aimed / max(wave.size, 1) + group.splashed) / 20
        if worth > best:
            best, chosen = worth, (moved, found)
    return chosen


@kernel
def prospects(state: State, rules: Rules, stage: Stage, wave: Wave, before: float) -> Prospects:
    """An escort is a faster type on the same road, bought with the income, and sent so late that it stays behind."""
    first, steps = wave.group - wave.group % len(rules.enemies), journey(state, rules, state.groups[wave.group])
    alone = escorted = rehearse(state, rules, stage, (wave, NOBODY))
    for group in range(first, first + len(rules.enemies)):
        lead = steps - journey(state, rules, state.groups[group])
        if lead > PAUSE:
            money = purse(state, rules, wave.delay) - price(state, rules, wave) + attacker_income(state, rules) * lead
            escort = Wave(group, size_for(state, rules, group, money), wave.delay + lead + LAG)
            escorted = max(escorted, rehearse(state, rules, stage, (wave, escort)))
    return compared(state, before, alone, escorted)


@kernel
def saved_for(state: State, rules: Rules, stage: Stage, each: int) -> Wave:
    """What waiting would buy of a type: at the next decision if it could escort anyone, or else with a full purse."""
    money, level = state.game.attacker_money, enemy_level(state, rules)
    delay = max((rules.params.max_cost - money) / (attacker_income(state, rules) + TINY), PAUSE)
    for other in state.groups[wave_count(state, rules) : stage.groups]:
        if rules.enemies[other.type, level].speed < rules.enemies[each, level].speed:
            delay = PAUSE
    return Wave(each, size_for(state, rules, each, purse(state, rules, delay + 0.01)), delay)


@inline
def compared(state: State, before: float, alone: float, escorted: float) -> Prospects:
    """From the leaks of three rehearsals."""
    return Prospects(
        useful(state, alone) - useful(state, before),
        useful(state, escorted) - useful(state, before),
        falls(state, alone) - falls(state, before),
        falls(state, escorted) - falls(state, before),
    )


@inline
def useful(state: State, leaks: float) -> float:
    """Leaks on the features' scale. Beyond a reserve of two, those after the fall of the base are of no use."""
    return min(leaks, state.game.base_life + 2 if state.game.base_life else leaks) / 4


@inline
def falls(state: State, leaks: float) -> float:
    """It rises from 0, with two leaks too few to take the base, to 1."""
    return min(max((leaks - state.game.base_life) / 2 + 1, 0.0), 1.0) if state.game.base_life else 0.0


@inline
def add_prospects(rules: Rules, row: Array, found: Prospects, spent: float) -> None:
    put(row[NOW:], found)
    row[YIELD] = 2 * squashed(found.leaks * rules.params.max_cost / (spent + TINY) / 2)


@inline
def keep_best(out: Array, found: Prospects) -> None:
    for figure in range(len(found)):
        out[figure] = max(out[figure], found[figure])


@inline
def price(state: State, rules: Rules, wave: Wave) -> float:
    return wave.size * rules.enemies[wave.group % len(rules.enemies), enemy_level(state, rules)].cost


@inline
def size_for(state: State, rules: Rules, group: int, money: float) -> float:
    return affordable(money, price(state, rules, Wave(group, 1.0, 0.0)), rules.params.max_cluster_length)


@inline
def purse(state: State, rules: Rules, delay: float) -> float:
    """The attacker's money after it has saved for these steps."""
    return min(state.game.attacker_money + attacker_income(state, rules) * delay, rules.params.max_cost)
