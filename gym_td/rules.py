"""The rules of tower defense, in the order of one step: summon, defend, fire, move, earn."""

from gym_td.state import BASE, Fail, Kind, Rules, State
from playfield.kernels import Array, Record, fill, inline, kernel, wide

LEAST_DAMAGE = 0.05  # the share of an attack that gets through any defense


@inline
def progress(state: State, rules: Rules) -> float:
    return state.clock.steps / rules.params.max_steps


@inline
def enemy_level(state: State, rules: Rules) -> int:
    """The level of an enemy that is summoned now."""
    level = 0
    while level < len(rules.upgrades) and progress(state, rules) >= rules.upgrades[level]:
        level += 1
    return level


@inline
def gap(a: int, b: int) -> int:
    """The distance between two rows or columns, which are stored unsigned."""
    return abs(wide(a) - wide(b))


@inline
def within(reach: float, one: Record, other: Record) -> bool:
    """Whether two things on the board are at most `reach` apart, in Chebyshev distance."""
    return max(gap(one.row, other.row), gap(one.col, other.col)) <= reach


# The attacker


@inline
def summon(state: State, rules: Rules, wave: Array) -> None:
    """`wave` lists an enemy type for each slot of each road; one past the last type means none."""
    game, nobody, slots = state.game, len(rules.enemies), rules.params.max_cluster_length
    level, too_soon = enemy_level(state, rules), state.clock.steps < game.attacker_ready_at
    for road in range(rules.params.max_num_of_roads):
        for slot in range(slots):
            wanted = wave[road * slots + slot]
            if wanted == nobody:
                continue
            if too_soon:
                state.send_fails[road] = Fail.TOO_SOON.value
            elif road >= game.road_count:
                state.send_fails[road] = Fail.POSITION.value
            elif game.attacker_money < rules.enemies[wanted, level].cost:
                state.send_fails[road] = Fail.MONEY.value
            else:
                if game.enemy_count == len(state.enemies):
                    raise OverflowError("more enemies than the parameters can pay for")
                enemy, stats = state.enemies[game.enemy_count], rules.enemies[wanted, level]
                enemy.type, enemy.level, enemy.life = wanted, level, stats.life
                enemy.spot, enemy.offset, enemy.slowed = state.starts[road], 0.0, 0
                game.enemy_count += 1
                game.attacker_money -= stats.cost
                game.attacker_ready_at = state.clock.steps + rules.params.attacker_action_interval
                state.sent[road, slot] = wanted


# The defender. Operations 0 to T - 1 build a type, T upgrades and T + 1 destructs.


@inline
def move_index(rules: Rules, operation: int, row: int, col: int) -> int:
    return (operation * rules.params.map_size + wide(row)) * rules.params.map_size + wide(col)


@inline
def no_move(rules: Rules) -> int:
    return (len(rules.towers) + 2) * rules.params.map_size * rules.params.map_size


@inline
def defend(state: State, rules: Rules, move: int) -> None:
    if move != no_move(rules):
        size = rules.params.map_size
        too_soon = state.clock.steps < state.game.defender_ready_at
        if operate(state, rules, move // (size * size), move // size % size, move % size, too_soon):
            state.report.defender_move = move


@kernel
def defend_everywhere(state: State, rules: Rules, moves: Array) -> None:
    """With `allow_multiple_actions`: cell by cell, and in each cell build, upgrade, destruct."""
    too_soon = state.clock.steps < state.game.defender_ready_at
    for row in range(rules.params.map_size):
        for col in range(rules.params.map_size):
            for operation in range(len(rules.towers) + 2):
                if moves[move_index(rules, operation, row, col)]:
                    state.done[operation, row, col] = operate(state, rules, operation, row, col, too_soon)


@kernel
def operate(state: State, rules: Rules, operation: int, row: int, col: int, too_soon: bool) -> bool:
    """Try one operation. The report keeps the first failure of the step."""
    if too_soon:
        fail = Fail.TOO_SOON
    elif operation < len(rules.towers):
        fail = build(state, rules, operation, row, col)
    else:
        index = tower_at(state, row, col)
        if index < 0:
            fail = Fail.NO_TOWER
        elif operation == len(rules.towers):
            fail = upgrade(state.game, rules, state.towers[index])
        else:
            fail = destruct(state, rules, index)
    if fail == Fail.NONE:
        state.game.defender_ready_at = state.clock.steps + rules.params.defender_action_interval
    elif state.report.defender_fail == Fail.NONE:
        state.report.defender_fail = fail.value
    return fail == Fail.NONE


@kernel
def tower_at(state: State, row: int, col: int) -> int:
    for i in range(state.game.tower_count):
        if state.towers[i].row == row and state.towers[i].col == col:
            return i
    return -1


@kernel
def build(state: State, rules: Rules, wanted: int, row: int, col: int) -> Fail:
    game, cost = state.game, rules.towers[wanted, 0].cost
    if game.defender_money < cost:
        return Fail.MONEY
    if not state.free[row, col]:
        return Fail.POSITION
    if game.tower_count == len(state.towers):
        raise OverflowError("more towers than the board has room for")
    tower = state.towers[game.tower_count]
    tower.row, tower.col, tower.type, tower.level, tower.cooldown = row, col, wanted, 0, 0.0
    game.tower_count += 1
    game.defender_money -= cost
    keep_clear(state.free, row, col, rules.params.tower_distance)
    return Fail.NONE


@inline
def upgrade_fail(game: Record, rules: Rules, tower: Record) -> Fail:
    if tower.level + 1 == rules.towers.shape[1]:
        return Fail.TOP_LEVEL
    return Fail.MONEY if game.defender_money < rules.towers[tower.type, tower.level + 1].cost else Fail.NONE


@kernel
def upgrade(game: Record, rules: Rules, tower: Record) -> Fail:
    fail = upgrade_fail(game, rules, tower)
    if fail == Fail.NONE:
        tower.level += 1
        game.defender_money -= rules.towers[tower.type, tower.level].cost
    return fail


@kernel
def destruct(state: State, rules: Rules, index: int) -> Fail:
    game, tower, spent = state.game, state.towers[index], 0.0
    for level in range(tower.level + 1):
        spent += rules.towers[tower.type, level].cost
    game.defender_money = min(game.defender_money + spent * rules.params.tower_destruct_return, rules.params.max_cost)
    game.tower_count -= 1
    for i in range(index, game.tower_count):
        state.towers[i] = state.towers[i + 1]
    survey(state, rules)
    return Fail.NONE


@kernel
def survey(state: State, rules: Rules) -> None:
    """Work out where a tower may stand."""
    fill(state.free, 1)
    for i in range(state.game.track_count):
        state.free[state.track[i].row, state.track[i].col] = 0
    for i in range(state.game.tower_count):
        keep_clear(state.free, wide(state.towers[i].row), wide(state.towers[i].col), rules.params.tower_distance)


@kernel
def keep_clear(free: Array, row: int, col: int, distance: int) -> None:
    for near_row in range(max(row - distance, 0), min(row + distance + 1, len(free))):
        width = distance - abs(near_row - row)
        for near_col in range(max(col - width, 0), min(col + width + 1, len(free))):
            free[near_row, near_col] = 0


# The battle


@inline
def way_left(state: State, enemy: Record) -> float:
    return state.track[enemy.spot].left - enemy.offset


@inline
def sort_enemies(state: State) -> None:
    """Nearest the base first. An insertion sort is stable, and quick on a list that was sorted a step ago."""
    enemies = state.enemies
    for i in range(1, state.game.enemy_count):
        while i > 0 and way_left(state, enemies[i]) < way_left(state, enemies[i - 1]):
            a, b = enemies[i], enemies[i - 1]
            a.life, b.life = b.life, a.life
            a.offset, b.offset = b.offset, a.offset
            a.slowed, b.slowed = b.slowed, a.slowed
            a.spot, b.spot = b.spot, a.spot
            a.type, b.type = b.type, a.type
            a.level, b.level = b.level, a.level
            i -= 1


@inline
def damage(tower_stats: Record, enemy_stats: Record) -> float:
    if tower_stats.kind == Kind.MAGIC or tower_stats.kind == Kind.FROST:
        return tower_stats.attack
    return max(tower_stats.attack - enemy_stats.defense, tower_stats.attack * LEAST_DAMAGE)


@inline
def fire(state: State, rules: Rules) -> None:
    """An enemy at 0 life stays a target until all towers have fired, so shots can be wasted."""
    for t in range(state.game.tower_count):
        tower = state.towers[t]
        stats = rules.towers[tower.type, tower.level]
        tower.cooldown -= 1
        if tower.cooldown > 0:
            continue
        for e in range(state.game.enemy_count):
            if within(stats.range, tower, state.track[state.enemies[e].spot]):
                tower.cooldown += stats.interval
                strike(state, rules, stats, state.enemies[e])
                break
        tower.cooldown = max(tower.cooldown, 0.0)


@inline
def strike(state: State, rules: Rules, stats: Record, target: Record) -> None:
    if stats.kind == Kind.BOMB:
        for e in range(state.game.enemy_count):
            enemy = state.enemies[e]
            if within(stats.splash, state.track[target.spot], state.track[enemy.spot]):
                enemy.life -= damage(stats, rules.enemies[enemy.type, enemy.level])
    else:
        target.life -= damage(stats, rules.enemies[target.type, target.level])
        if stats.kind == Kind.FROST:
            target.slowed = rules.params.frozen_time


@inline
def advance(state: State, rules: Rules) -> float:
    """The dead leave and the others move. Returns the defender's reward for kills and leaks."""
    game, params, reward, kept = state.game, rules.params, 0.0, 0
    for e in range(game.enemy_count):
        enemy = state.enemies[e]
        if enemy.life <= 0:
            reward += params.reward_kill
            continue
        speed = rules.enemies[enemy.type, enemy.level].speed
        if enemy.slowed > 0:
            enemy.slowed -= 1
            speed *= params.frozen_ratio
        enemy.offset += speed
        while enemy.offset >= 1 and enemy.spot != BASE:
            enemy.offset -= 1
            enemy.spot = state.track[enemy.spot].next
        if enemy.spot != BASE:
            state.enemies[kept] = enemy
            kept += 1
            continue
        state.leaked[enemy.type] += 1
        if params.base_LP == 0:
            reward -= params.penalty_leak
        elif game.base_life > 0:
            game.base_life -= 1
            reward -= params.penalty_leak
    game.enemy_count = kept
    return reward


@inline
def attacker_income(state: State, rules: Rules) -> float:
    params, done = rules.params, progress(state, rules)
    if done >= 0.5:
        return params.attacker_cost_final_rate
    return params.attacker_cost_init_rate * (1 - done) + params.attacker_cost_final_rate * done


@inline
def earn(state: State, rules: Rules) -> None:
    game, params = state.game, rules.params
    game.attacker_money = min(game.attacker_money + attacker_income(state, rules), params.max_cost)
    game.defender_money = min(game.defender_money + params.defender_cost_rate, params.max_cost)
