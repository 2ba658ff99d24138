"""The arrays of one game, and the parameters in the form that the kernels read."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from gym_td.config import MAX_ROADS, TOWER_KINDS, Config
from playfield.kernels import Array, Field, Layout, Record, filled, kernel, record

BASE = 0  # the base's place in `track`
CALLER = -1  # in place of a difficulty: the caller plays this side
EXPERT = 4  # the difficulty whose player is in `experts`


class Kind(IntEnum):
    ARROW = 0
    MAGIC = 1
    BOMB = 2
    FROST = 3


class Fail(IntEnum):
    NONE = 0
    MONEY = 1
    POSITION = 2
    TOP_LEVEL = 3
    NO_TOWER = 4
    TOO_SOON = 6


f8, i8, i4, i2, u1 = np.float64, np.int64, np.int32, np.int16, np.uint8

GAME = record(
    attacker_money=f8,
    defender_money=f8,
    base_life=i8,
    attacker_ready_at=i8,  # the first step at which the side may act again
    defender_ready_at=i8,
    enemy_count=i8,
    tower_count=i8,
    road_count=i8,
    track_count=i8,
)
# A road cell. `next` is the place in `track` of the cell one nearer to the base, `left` counts the cells up to the
# base, and bit r of `roads` says that road r runs here.
SPOT = record(row=u1, col=u1, roads=i2, next=i2, left=i2)
ENEMY = record(life=f8, offset=f8, slowed=i4, spot=i2, type=u1, level=u1)
TOWER = record(cooldown=f8, row=u1, col=u1, type=u1, level=u1)
CROWD = record(count=np.float32, lowest=np.float32, highest=np.float32, total=np.float32)
# Enemies of one type that walk together. `life` is their mean life ratio. The towers' fire is shared by `company`
# enemies, of which a bomb hits `pack`. The last three are what the towers should do to them; see `forecast`.
GROUP = record(spot=i8, type=i8, count=f8, life=f8, company=f8, pack=f8, aimed=f8, splashed=f8, chilled=f8)
# A move that the defender considers, the tower that it would leave, and what that should gain; see `options`.
OPTION = record(
    move=i8,
    row=i8,
    col=i8,
    type=i8,
    level=i8,
    cost=f8,
    saves=f8,  # enemies on the board that would no longer leak
    relieves=f8,  # the fall in their risk
    hardens=f8,  # the fall in the risk of the waves that could come
    adds=f8,  # the mean rise in those waves' cover
    cells=f8,  # the mean number of their cells in its reach
)
AIMS = 4  # the options for each tower type
# A group in a rehearsal. `way` counts the cells to the base, and `lives` its members' life ratios, of which the first
# has `front`. Bit t of `towers` says that tower t fires at it.
MARCH = record(spot=i8, type=i8, speed=f8, way=f8, count=f8, lives=f8, front=f8, towers=i8)
# What a tower does in a step: the lives that it takes from its target or from each of a group, and the steps of frost.
BITE = record(aimed=f8, splashed=f8, chilled=f8)
REHEARSED_TOWERS = 63
REPORT = record(
    defender_move=i8,
    defender_fail=i8,
    attacker_won=np.bool_,
    defender_won=np.bool_,
    attacker_ready=np.bool_,
    defender_ready=np.bool_,
)


class State(NamedTuple):
    """With n cells a side, E enemy types, T tower types, R roads at most and clusters of L."""

    rng: Array
    clock: Record
    game: Record
    track: Array  # (n·n,) SPOT: the first `track_count` are the road cells
    starts: Array  # (3,): each road's first cell, as its place in `track`
    free: Array  # (n, n): 1 where a tower may stand
    enemies: Array  # ENEMY: the first `enemy_count` are on the board
    towers: Array  # TOWER: the first `tower_count`, oldest first
    # What the last step did, for `info`:
    report: Record
    sent: Array  # (R, L): the enemies that were summoned
    send_fails: Array  # (R,) Fail
    leaked: Array  # (E,): how many enemies of each type reached the base
    done: Array  # (T + 2, n, n): the defender's operations that took effect; empty with one action a step
    # Working space:
    reply: Array  # (R·L,): the built-in opponent's action; of a defender's, the first number counts
    spot_at: Array  # (n, n): the place in `track` of each cell, or -1, while a map is made
    crowds: Array  # (n·n, E) CROWD: the life ratios on each road cell, while an observation is made
    threat: Array  # (3, E): what the built-in players expect the towers to do to a type on a road
    groups: Array  # GROUP: a full wave of each type on each road, and then the enemies on the board
    options: Array  # (T·AIMS + 1,) OPTION; the last is spare
    along: Array  # (n·n,): a number for each road cell
    sums: Array  # (n + 1, n + 1): a summed-area table of `along`
    marches: Array  # MARCH: the groups of a rehearsal
    bites: Array  # (REHEARSED_TOWERS, E) BITE
    reached: Array  # (n·n,): for each road cell, bit t says that tower t reaches it


def layout(config: Config) -> Layout:
    n, roads, cluster = config.map_size, config.max_num_of_roads, config.max_cluster_length
    return Layout(
        State,
        game=Field(GAME),
        track=Field(SPOT, (n * n,)),
        starts=Field(i2, (MAX_ROADS,)),
        free=Field(u1, (n, n)),
        enemies=Field(ENEMY, (config.enemy_capacity,), capacity=True),
        towers=Field(TOWER, (config.tower_capacity,), capacity=True),
        report=Field(REPORT, scratch=True),
        sent=Field(i8, (roads, cluster), scratch=True),
        send_fails=Field(i8, (roads,), scratch=True),
        leaked=Field(i8, (config.enemy_types,), scratch=True),
        done=Field(i8, ((config.tower_types + 2) * config.allow_multiple_actions, n, n), scratch=True),
        reply=Field(i8, (roads * cluster,), scratch=True),
        spot_at=Field(i2, (n, n), scratch=True),
        crowds=Field(CROWD, (n * n, config.enemy_types), scratch=True),
        threat=Field(f8, (MAX_ROADS, config.enemy_types), scratch=True),
        groups=Field(GROUP, (MAX_ROADS * config.enemy_types + config.enemy_capacity,), scratch=True, capacity=True),
        options=Field(OPTION, (config.tower_types * AIMS + 1,), scratch=True),
        along=Field(f8, (n * n,), scratch=True),
        sums=Field(f8, (n + 1, n + 1), scratch=True),
        marches=Field(MARCH, (config.enemy_capacity + 2,), scratch=True, capacity=True),
        bites=Field(BITE, (REHEARSED_TOWERS, config.enemy_types), scratch=True),
        reached=Field(i8, (n * n,), scratch=True),
    )


PARAMS = record(
    map_size=i8,
    attacker=i8,  # a difficulty, or CALLER
    defender=i8,
    base_LP=i8,  # 0: the base cannot fall
    tower_destruct_return=f8,
    tower_distance=i8,
    frozen_time=i8,
    frozen_ratio=f8,
    attacker_init_cost=f8,
    defender_init_cost=f8,
    max_cost=f8,
    attacker_cost_init_rate=f8,
    attacker_cost_final_rate=f8,
    defender_cost_rate=f8,
    reward_kill=f8,
    penalty_leak=f8,
    reward_time=f8,
    attacker_action_interval=i8,
    defender_action_interval=i8,
    allow_multiple_actions=np.bool_,
    max_steps=i8,
    max_cluster_length=i8,
    max_num_of_roads=i8,
)
ENEMY_STATS = record(life=f8, speed=f8, defense=f8, cost=f8)
TOWER_STATS = record(attack=f8, range=f8, splash=f8, cost=f8, interval=f8, kind=i8)


class Rules(NamedTuple):
    params: Record
    enemies: Array  # (E, levels) ENEMY_STATS
    towers: Array  # (T, levels) TOWER_STATS
    upgrades: Array  # the progress at which each enemy level above 0 begins


def rules(config: Config) -> Rules:
    special = {
        "attacker": config.difficulty if config.side == "defender" else CALLER,
        "defender": config.difficulty if config.side == "attacker" else CALLER,
        "base_LP": config.base_LP or 0,
    }
    kinds = [[TOWER_KINDS.index(kind)] * (config.max_tower_lv + 1) for kind in config.tower_kind]
    enemy = [config.enemy_LP, config.enemy_speed, config.enemy_defense, config.enemy_cost]
    tower = [config.tower_attack, config.tower_range, config.tower_splash_range, config.tower_cost]
    return Rules(
        params=filled(PARAMS, **vars(config) | special),
        enemies=np.asarray(np.rec.fromarrays(enemy, ENEMY_STATS)),
        towers=np.asarray(np.rec.fromarrays([*tower, config.tower_attack_interval, kinds], TOWER_STATS)),
        upgrades=np.append(config.enemy_upgrade_at, [np.inf] * config.max_enemy_lv)[: config.max_enemy_lv],
    )


@kernel
def is_sound(state: State, rules: Rules) -> bool:
    game, size = state.game, rules.params.map_size
    sound = (
        0 <= game.attacker_money <= max(rules.params.max_cost, rules.params.attacker_init_cost)
        and 0 <= game.defender_money <= max(rules.params.max_cost, rules.params.defender_init_cost)
        and 0 <= game.base_life <= rules.params.base_LP
        and 0 <= game.enemy_count <= len(state.enemies)
        and 0 <= game.tower_count <= len(state.towers)
        and 1 <= game.road_count <= rules.params.max_num_of_roads
        and 2 <= game.track_count <= len(state.track)
    )
    if not sound or state.track[BASE].left != 0:
        return False
    for i in range(game.track_count):
        spot = state.track[i]
        sound &= spot.row < size and spot.col < size
        sound &= i == BASE or (0 <= spot.next < i and spot.left - 1 == state.track[spot.next].left)
    for road in range(game.road_count):
        sound &= BASE < state.starts[road] < game.track_count
    for i in range(game.enemy_count):
        enemy = state.enemies[i]
        sound &= BASE < enemy.spot < game.track_count and 0 <= enemy.offset < 1
        known = enemy.type < rules.enemies.shape[0] and enemy.level < rules.enemies.shape[1]
        sound &= known and 0 < enemy.life <= rules.enemies[enemy.type, enemy.level].life
    for i in range(game.tower_count):
        tower = state.towers[i]
        sound &= tower.row < size and tower.col < size and 0 <= tower.cooldown < np.inf
        sound &= tower.type < rules.towers.shape[0] and tower.level < rules.towers.shape[1]
    for row in range(size):
        for col in range(size):
            sound &= state.free[row, col] <= 1
    return sound
