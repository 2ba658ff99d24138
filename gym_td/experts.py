"""Level 4 of each side. They act on every tenth step, on what the observation shows, and draw no random numbers.

They are called as the lower levels are, with the one type that they may use, or ANY_TYPE, in the difficulty's place.
"""

import numpy as np

from gym_td.forecast import TINY, answer, cover, forecast, funds, journey, wave_count, wave_size
from gym_td.options import can_act, list_options
from gym_td.rules import enemy_level, no_move
from gym_td.state import Rules, State
from playfield.kernels import Array, fill, kernel

INTERVAL = 10
ANY_TYPE = -1
RELIEF, HARDENING = 0.2, 0.1  # what a fall in risk is worth, on the board and in later waves, beside an enemy stopped


@kernel
def attack(state: State, rules: Rules, rng: Array, only: int, wave: Array) -> None:
    """Save for the full wave that should leak most for its price, even if the defender spends all it has on it."""
    game, types, slots = state.game, len(rules.enemies), rules.params.max_cluster_length
    fill(wave, types)
    if state.clock.steps % INTERVAL or state.clock.steps < game.attacker_ready_at:
        return
    cheapest = np.inf
    for each in range(types):
        enemy = rules.enemies[each, enemy_level(state, rules)]
        cheapest = min(cheapest, wave_size(rules, enemy) * enemy.cost)
    if game.attacker_money < cheapest:  # Most forecasts can be saved.
        return
    forecast(state, rules)
    best, chosen, price = -np.inf, -1, np.inf
    for index in range(wave_count(state, rules)):
        group = state.groups[index]
        enemy, steps = rules.enemies[group.type, enemy_level(state, rules)], journey(state, rules, group)
        if group.count > 0 and only in (ANY_TYPE, group.type) and state.clock.steps + steps <= rules.params.max_steps:
            gap = 1 - cover(group) - answer(rules, enemy, group.count, funds(state, rules, steps))
            # Against a defense that holds everywhere, send what comes nearest to getting through.
            score = gap / (enemy.cost + TINY) if gap > 0 else gap
            if score > best:
                best, chosen, price = score, index, group.count * enemy.cost
    if game.attacker_money >= price:
        fill(wave[chosen // types * slots : (chosen // types + 1) * slots], chosen % types)


@kernel
def defense(state: State, rules: Rules, rng: Array, only: int, move: Array) -> None:
    """Save for the option that gains most for its price: first against the enemies on the board, then the next."""
    move[0] = no_move(rules)
    if state.clock.steps % INTERVAL or not can_act(state, rules):
        return
    list_options(state, rules, state.groups[: forecast(state, rules)])
    best = 0.0
    for option in state.options:
        if option.move >= 0 and only in (ANY_TYPE, option.type) and option.cost <= rules.params.max_cost:
            worth = (option.saves + RELIEF * option.relieves + HARDENING * option.hardens) / (option.cost + TINY)
            if worth > best:
                best, move[0] = worth, option.move if option.cost <= state.game.defender_money else no_move(rules)
