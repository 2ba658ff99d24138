"""A fair fork: the timers, which the observation does not show, are drawn anew.

Both sides see the same board, with both purses. No script remembers anything, and no enemy waits to be summoned. The
rest of the state is on the board or was seen to happen: when a side last acted, which tower is older, the level at
which an enemy came, and the hits that it took.
"""

from gym_td.config import MAX_SIZE, MAX_TYPES
from gym_td.rules import sort_enemies, within
from gym_td.state import Kind, Rules, State
from playfield.kernels import Record, below, inline, kernel, uniform, wide

STRAGGLING = 0.125  # the chance that an enemy is out of step with the last one of its type in its cell


@kernel
def imagine(state: State, rules: Rules, seat: int) -> None:
    enemies, rng = state.enemies[: state.game.enemy_count], state.rng
    for enemy in enemies:  # The list's order follows from the true offsets, so it is put in order of cell and type.
        enemy.offset = (wide(enemy.spot) * MAX_TYPES + wide(enemy.type)) / (MAX_SIZE**2 * MAX_TYPES)
    sort_enemies(state)
    crowd, offset, slowed = -1.0, 0.0, 0
    for enemy in enemies:
        if enemy.offset != crowd or uniform(rng) < STRAGGLING:
            crowd, offset = enemy.offset, uniform(rng)
            slowed = below(rng, rules.params.frozen_time) if near_frost(state, rules, enemy) else 0
        enemy.offset = offset
        enemy.slowed = slowed
    for tower in state.towers[: state.game.tower_count]:
        tower.cooldown = uniform(rng) * rules.towers[tower.type, tower.level].interval
    for gone in state.enemies[len(enemies) :]:  # What the dead have left in the lists would get into a snapshot.
        gone.life = gone.offset = gone.slowed = gone.spot = gone.type = gone.level = 0
    for sold in state.towers[state.game.tower_count :]:
        sold.cooldown = 0


@inline
def near_frost(state: State, rules: Rules, enemy: Record) -> bool:
    """Whether a frost tower reaches the enemy, or did a cell ago."""
    for tower in state.towers[: state.game.tower_count]:
        stats = rules.towers[tower.type, tower.level]
        if stats.kind == Kind.FROST and within(stats.range + 1, tower, state.track[enemy.spot]):
            return True
    return False
