"""Each side's candidate moves, described for a network. Like the forecast, this reads only what the observation shows.

No feature names a type, so a network plays with any tables and on any map. A row holds the figures of the whole
board, and then for each candidate: whether it is legal, its move, and its features. The first candidate is to wait.
"""

from gym_td.config import MAX_ROADS
from gym_td.forecast import TINY, affordable, answer, cover, forecast, funds, journey, leaks, wave_count
from gym_td.observe import base_life
from gym_td.options import MARGIN, Aim, can_act, list_options
from gym_td.rules import enemy_level, no_move, progress
from gym_td.state import AIMS, Rules, State
from playfield.kernels import Array, fill, inline, kernel

OVERALL, FEATURES = 16, 22
LEGAL, MOVE, HEAD = 0, 1, 2  # a candidate's columns before its features
WIDTH = HEAD + FEATURES
SIZES = 2  # of a wave: as many as the money buys, or one
ESCORT_STEPS = 60  # enemies that reach the base closer together than this draw each other's fire


@inline
def squashed(amount: float) -> float:
    """Any number, brought between -1 and 1."""
    return amount / (1 + abs(amount))


@inline
def put(out: Array, values: tuple[float, ...]) -> None:
    for i in range(len(values)):
        out[i] = values[i]


@kernel
def describe_board(state: State, rules: Rules, out: Array) -> int:
    """Begin the row, and return the number of groups in the forecast."""
    game, count, waves = state.game, forecast(state, rules), wave_count(state, rules)
    level, life, now = enemy_level(state, rules), max(game.base_life, 1), progress(state, rules)
    weakest, mean, enemies, leaking, doubtful, nearest = 1.0, 0.0, 0.0, 0.0, 0.0, 1.0
    for group in state.groups[:waves]:
        weakest, mean = min(weakest, squashed(cover(group))), mean + squashed(cover(group)) / waves
    for group in state.groups[waves:count]:
        enemies, nearest = enemies + group.count, min(nearest, squashed(journey(state, rules, group) / 100))
        leaking += leaks(group.count, cover(group))
        doubtful += leaks(group.count, cover(group) / (MARGIN * MARGIN))
    fill(out, 0)
    money = min(game.defender_money / rules.params.max_cost, 1.0), min(game.attacker_money / rules.params.max_cost, 1.0)
    next_level = min(5 * (rules.upgrades[level] - now), 1.0) if level < len(rules.upgrades) else 1.0
    put(out, (now, max(5 * now - 4, 0.0), next_level, money[0], money[1], base_life(state, rules), 1 / life))
    put(out[7:], (2 * weakest, 2 * mean, game.road_count / MAX_ROADS, squashed(game.tower_count / 10), nearest))
    put(out[12:], (squashed(enemies / 8), squashed(leaking / 4), squashed(doubtful / 4), squashed(leaking / life)))
    out[OVERALL + LEGAL] = out[OVERALL + HEAD] = 1
    return count


@kernel
def describe_defense(state: State, rules: Rules, out: Array) -> None:
    """The candidates are `state.options`. A move is an index of the `Discrete` action."""
    count, money, most = describe_board(state, rules, out), state.game.defender_money, rules.params.max_cost
    waiting = out[OVERALL:]
    waiting[MOVE] = no_move(rules)
    if not can_act(state, rules):
        return
    list_options(state, rules, state.groups[:count])
    saves = relieves = hardens = adds = 1e-30  # the most that any option gains for its price
    for option in state.options:
        if option.move >= 0:
            price = option.cost + TINY
            saves, relieves = max(saves, option.saves / price), max(relieves, option.relieves / price)
            hardens, adds = max(hardens, option.hardens / price), max(adds, option.adds / price)
    for index, option in enumerate(state.options):
        if option.move < 0:
            continue
        row, price, alike = out[OVERALL + (1 + index) * WIDTH :], option.cost + TINY, 0
        ranks = (
            max(option.saves / price / saves, -1.0),
            max(option.relieves / price / relieves, -1.0),
            max(option.hardens / price / hardens, -1.0),
            max(option.adds / price / adds, -1.0),
        )
        if option.cost > money:  # Waiting is described by the best that more money would buy.
            for i in range(len(ranks)):
                waiting[HEAD + 1 + i] = max(waiting[HEAD + 1 + i], ranks[i])
            continue
        for t in range(state.game.tower_count):
            alike += state.towers[t].type == option.type
        row[LEGAL], row[MOVE], row = 1, option.move, row[HEAD:]
        put(row[1:], ranks)
        put(row[5:], (squashed(option.saves), squashed(option.relieves), squashed(option.hardens / 2)))
        put(row[8:], (squashed(5 * option.adds), squashed(option.cells / 8), squashed(alike / 3)))
        put(row[11:], (squashed(4 * option.cost / most), squashed(4 * (money - option.cost) / most)))
        row[13 + index % AIMS] = row[14 + Aim.UPGRADE.value + rules.towers[option.type, 0].kind] = 1


@kernel
def describe_attack(state: State, rules: Rules, out: Array) -> None:
    """The candidates go by road, type and size."""
    count, level = describe_board(state, rules, out), enemy_level(state, rules)
    for index in range(wave_count(state, rules) if state.clock.steps >= state.game.attacker_ready_at else 0):
        cost = rules.enemies[state.groups[index].type, level].cost
        most = affordable(state.game.attacker_money, cost, rules.params.max_cluster_length)
        for single in range(int(min(most, SIZES))):
            row = out[OVERALL + (1 + index * SIZES + single) * WIDTH :]
            describe_wave(state, rules, count, index, 1.0 if single else most, single, out, row)


@kernel
def describe_wave(
    state: State, rules: Rules, count: int, index: int, size: float, single: int, board: Array, row: Array
) -> None:
    """Fill the row of `size` enemies of the group `index`. `count` and `board` come from `describe_board`."""
    group, level, params = state.groups[index], enemy_level(state, rules), rules.params
    enemy, steps, escort = rules.enemies[group.type, level], journey(state, rules, group), 0.0
    for other in state.groups[wave_count(state, rules) : count]:
        closeness = max(1 - abs(journey(state, rules, other) - steps) / ESCORT_STEPS, 0.0)
        if state.track[other.spot].roads & state.track[group.spot].roads:
            escort += closeness * other.count * other.life * rules.enemies[other.type, level].life / enemy.life
    money, weakest, spare_time = state.game.attacker_money, board[7] / 2, params.max_steps - state.clock.steps
    row[LEGAL], row[MOVE], row = 1, wave_move(rules, index, size), row[HEAD:]
    covered, price = group.aimed / size + group.splashed, size * enemy.cost / params.max_cost
    answered = covered + answer(rules, enemy, size, funds(state, rules, steps))
    life, escorted = max(state.game.base_life, 1), group.aimed / (size + escort) + group.splashed
    put(row[1:], (float(single), size / params.max_cluster_length, size / max(group.count, size)))
    put(row[4:], (min(price, 1.0), min(money / params.max_cost - price, 1.0), 2 * squashed(covered) - 1))
    put(row[7:], (2 * squashed(answered) - 1, 2 * squashed(escorted) - 1, squashed(escort / size)))
    put(row[10:], (leaks(size, covered) / 4, leaks(size, answered) / 4, min(leaks(size, covered) / life, 1.0)))
    put(row[13:], (4 * (weakest - squashed(cover(group))), squashed(group.splashed), squashed(group.chilled / 8)))
    put(row[16:], (squashed(8 * enemy.speed), squashed(enemy.defense / 400), squashed(steps / 150)))
    put(row[19:], (1.0 * (steps > spare_time), squashed((spare_time - steps) / 100), squashed(enemy.cost / 20)))


@inline
def wave_move(rules: Rules, index: int, size: float) -> float:
    """A wave as one number. `index` is road * types + type."""
    return index * (rules.params.max_cluster_length + 1) + size
