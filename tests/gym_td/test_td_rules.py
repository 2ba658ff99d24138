"""Most games here are on one straight road along row 5, from the start at column 0 to the base at column 9."""

import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

ROAD = [[5, col] for col in range(10)]
ARROW, MAGIC, BOMB, FROST, UPGRADE, DESTRUCT = range(6)
NOTHING = 600
STILL = [[0, 0]] * 4


class Table:
    """A two-player game in which nobody earns anything unless a test says so."""

    def __init__(self, roads=(ROAD,), **params):
        rich = {"attacker_init_cost": 100, "defender_init_cost": 100}
        idle = {"attacker_cost_init_rate": 0, "attacker_cost_final_rate": 0, "defender_cost_rate": 0}
        self.env = gymnasium.make("TD-2p-small-v0", **rich | idle | params)
        self.observation, _ = self.env.reset(seed=0, options={"roads": roads})
        self.state = self.env.batch.state()
        self.game = self.state.game

    def step(self, wave=(), move=None, road=0):
        action = self.env.empty_action()
        action["Attacker"][road, : len(wave)] = wave
        if move is not None:
            action["Defender"] = np.ravel_multi_index(move, (6, 10, 10)) if isinstance(move, tuple) else move
        self.observation, self.reward, self.terminated, self.truncated, self.info = self.env.step(action)
        return self

    def wait(self, steps):
        for _ in range(steps):
            self.step()
        return self

    def enemies(self, field):
        return self.state.enemies[field][: self.game.enemy_count].tolist()

    @property
    def fail(self):
        return self.info["FailCode"]["Defender"]


def test_an_unaffordable_slot_is_skipped_and_later_slots_are_still_tried():
    table = Table(attacker_init_cost=50).step([2, 2, 0])
    assert table.info["RealAction"]["Attacker"][0, :3].tolist() == [2, 4, 0]
    assert table.info["FailCode"]["Attacker"].tolist() == [1, 0, 0]
    assert table.game.attacker_money == 2


def test_rows_for_roads_that_the_map_lacks_are_ignored_and_reported():
    table = Table().step([0], road=2)
    assert (table.game.enemy_count, table.game.attacker_money) == (0, 100)
    assert table.info["FailCode"]["Attacker"].tolist() == [0, 0, 2]


def test_enemies_are_level_1_once_progress_reaches_the_threshold():
    table = Table(max_steps=8, enemy_speed=STILL).wait(5).step([0]).step([0])
    assert table.enemies("life") == [820, 1700]


def test_a_list_of_thresholds_brings_added_enemy_levels():
    tables = {"enemy_LP": [[1, 2, 3]], "enemy_speed": [[0] * 3], "enemy_defense": [[0] * 3], "enemy_cost": [[1] * 3]}
    table = Table(max_steps=10, enemy_upgrade_at=[0.1, 0.2], **tables).step([0]).step([0]).step([0])
    assert table.enemies("life") == [1, 2, 3]


@pytest.mark.parametrize(
    ("move", "fail"),
    [((ARROW, 5, 3), 2), ((ARROW, 2, 2), 2), ((ARROW, 3, 3), 2), ((ARROW, 3, 4), 0), ((BOMB, 8, 8), 1)],
    ids=["road", "tower", "two away", "three away", "money"],
)
def test_building_needs_money_and_a_cell_clear_of_roads_and_towers(move, fail):
    table = Table(defender_init_cost=30).step(move=(ARROW, 2, 2)).step(move=move)
    assert (table.fail, table.game.tower_count) == (fail, 1 if fail else 2)
    assert (table.info["RealAction"]["Defender"] == NOTHING) == bool(fail)


def test_upgrading_costs_the_next_levels_price_keeps_the_cooldown_and_stops_at_the_top():
    table = Table(tower_cost=[[10, 11], [17, 18], [23, 31], [12, 13]]).step([3], (BOMB, 4, 0))
    table.step(move=(UPGRADE, 4, 0))
    assert (table.game.defender_money, table.state.towers[0].cooldown) == (46, 5)
    assert table.step(move=(UPGRADE, 4, 0)).fail == 3
    assert table.step(move=(UPGRADE, 0, 0)).fail == table.step(move=(DESTRUCT, 0, 0)).fail == 4


def test_destructing_refunds_half_of_all_spent_and_frees_only_its_own_cells():
    table = Table().step(move=(MAGIC, 1, 1)).step(move=(UPGRADE, 1, 1)).step(move=(ARROW, 1, 4))
    table.step(move=(DESTRUCT, 1, 1))
    assert table.game.defender_money == 100 - 34 - 10 + 17
    assert table.observation[14, 1].tolist() == [1, 1, 0, 0, 0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize(
    ("tower", "enemy", "dealt"),
    [(ARROW, 1, 254), (ARROW, 2, 454 * 0.05), (BOMB, 3, 486), (MAGIC, 2, 651), (FROST, 2, 358)],
)
def test_defense_stops_all_but_a_twentieth_of_arrows_and_bombs_and_no_magic_or_frost(tower, enemy, dealt):
    table = Table().step([enemy], (tower, 4, 0))
    assert table.enemies("life") == [pytest.approx([820, 2050, 6000, 8000][enemy] - dealt)]


def test_range_is_chebyshev_distance():
    assert Table().step([3], (ARROW, 2, 3)).enemies("life") == [8000 - 374]
    assert Table().step([3], (ARROW, 1, 0)).enemies("life") == [8000]


def test_a_tower_takes_the_enemy_nearest_the_base_and_the_older_on_a_tie():
    table = Table().step([3, 0]).step(move=(ARROW, 4, 0))
    assert (table.enemies("type"), table.enemies("life")) == ([0, 3], [820 - 454, 8000])
    assert Table().step([3, 3], (ARROW, 4, 0)).enemies("life") == [8000 - 374, 8000]


def test_a_bomb_hits_all_within_its_splash():
    table = Table(enemy_speed=[[1, 1]] * 4).step([3]).step([3]).step([3], (BOMB, 4, 2))
    assert table.enemies("life") == [8000 - 486, 8000 - 486, 8000]


def test_a_fractional_interval_carries_over_between_shots():
    table = Table(enemy_speed=STILL).step([3], (FROST, 4, 0)).wait(2 * 19 - 1)
    assert table.enemies("life") == [8000 - 358 * 9]  # at steps 0, 4, 9, 14, 18, 23, 28, 33 and 37


def test_frost_slows_for_frozen_time_steps():
    assert Table().step([3], (FROST, 4, 0)).wait(2).enemies("offset") == [pytest.approx(0.02 + 0.02 + 0.1)]


def test_a_dead_enemy_soaks_up_the_other_shots_and_pays_once():
    table = Table(enemy_LP=[[1, 1]] * 4).step(move=(ARROW, 4, 0)).step(move=(ARROW, 7, 0)).step([0, 0])
    assert (table.enemies("life"), table.reward) == ([1], pytest.approx(0.101))


def test_leaks_are_penalised_only_while_the_base_has_life_and_end_the_game():
    table = Table(enemy_speed=[[9, 9]] * 4).step([0] * 8)
    assert (table.reward, table.terminated, table.truncated) == (pytest.approx(-49.999), True, False)
    assert table.info["Win"] == {"Attacker": True, "Defender": False}


def test_without_base_lp_every_leak_is_penalised_and_the_game_goes_on():
    table = Table(enemy_speed=[[9, 9]] * 4, base_LP=None).step([0] * 8)
    assert (table.reward, table.terminated, table.observation[5].min()) == (pytest.approx(-79.999), False, 1)


def test_the_defender_wins_at_max_steps_unless_the_base_falls_on_that_step():
    table = Table(max_steps=1).step()
    assert table.truncated and table.info["Win"] == {"Attacker": False, "Defender": True}
    table = Table(max_steps=1, enemy_speed=[[9, 9]] * 4).step([0] * 8)
    assert not table.truncated and table.info["Win"] == {"Attacker": True, "Defender": False}


def test_income_rises_until_half_time_and_stops_at_max_cost():
    rates = {"attacker_cost_init_rate": 1, "attacker_cost_final_rate": 5, "defender_cost_rate": 2}
    table = Table(max_steps=4, attacker_init_cost=0, defender_init_cost=97, **rates).wait(2)
    assert (table.game.attacker_money, table.game.defender_money) == (2 + 5, 100)


def test_after_a_success_a_side_is_ignored_until_its_interval_has_passed():
    table = Table(attacker_action_interval=2, defender_action_interval=3).step([0, 0], (ARROW, 0, 0))
    assert table.game.enemy_count == 2 and table.info["AllowNextMove"] == {"Attacker": False, "Defender": False}
    table.step([0], (ARROW, 9, 9))
    assert (table.info["FailCode"]["Attacker"][0], table.fail, table.game.enemy_count) == (6, 6, 2)
    assert table.info["AllowNextMove"] == {"Attacker": True, "Defender": False}
    assert table.step().step(move=(ARROW, 9, 9)).fail == 0


def test_multiple_actions_go_cell_by_cell_building_then_upgrading_then_destructing():
    moves = np.zeros((6, 10, 10), int)
    moves[[ARROW, UPGRADE, DESTRUCT], 0, 0] = moves[BOMB, 0, 1] = moves[ARROW, 0, 2] = 1
    table = Table(allow_multiple_actions=True).step(move=moves)
    assert np.argwhere(moves - table.info["RealAction"]["Defender"]).tolist() == [[ARROW, 0, 2]]
    assert (table.game.defender_money, table.fail) == (100 - 20 + 10 - 23, 2)


def test_the_attackers_reward_is_the_defenders_negated():
    env = gymnasium.make("TD-atk-small-v0")
    env.reset(seed=0)
    assert env.step(env.empty_action())[1] == -0.001


def test_a_step_after_the_end_reports_that_nothing_took_effect():
    table = Table(max_steps=1).step([0], (ARROW, 0, 0)).step([0], (ARROW, 9, 9))
    assert table.info["RealAction"]["Defender"] == NOTHING and (table.info["RealAction"]["Attacker"] == 4).all()


def test_free_standing_enemies_are_never_dropped():
    table = Table(enemy_cost=STILL, enemy_speed=STILL, max_steps=50)
    for _ in range(50):
        table.step([1] * 8)
    assert table.game.enemy_count == 400


def test_enemy_planes_hold_lowest_highest_mean_and_number():
    table = Table().step([3, 3], (MAGIC, 4, 0))
    hurt = 1 - 651 / 8000
    assert table.observation[[28, 32, 36, 40], 5, 0] == pytest.approx([hurt, 1, (hurt + 1) / 2, 2 / 8])


def random_position(seed, **params):
    env = gymnasium.make("TD-2p-v0", map_size=6, defender_cost_rate=6, attacker_cost_init_rate=9, **params)
    env.reset(seed=seed)
    rng = np.random.default_rng(seed)
    for _ in range(seed % 25):
        env.step(env.game.random_action(env.action_masks(), rng))
    return env


@given(st.integers(0, 10**6), st.integers(1, 2))
def test_the_masks_allow_exactly_what_takes_effect(seed, interval):
    env = random_position(seed, attacker_action_interval=interval, defender_action_interval=interval)
    masks, snapshot = env.action_masks(), env.get_state()
    for move, allowed in enumerate(masks["Defender"]):
        env.set_state(snapshot)
        assert (env.step(env.empty_action() | {"Defender": move})[4]["RealAction"]["Defender"] == move) == allowed
    for (road, slot, enemy), allowed in np.ndenumerate(masks["Attacker"]):
        env.set_state(snapshot)
        action = env.empty_action()
        action["Attacker"][road, slot] = enemy
        assert (env.step(action)[4]["RealAction"]["Attacker"][road, slot] == enemy) == allowed


@given(st.integers(0, 10**6))
def test_the_flat_and_multiple_forms_hold_the_same_facts_and_masks(seed):
    env = random_position(seed)
    flat = gymnasium.make("TD-2p-v0", **env.game.params() | {"flat": True, "allow_multiple_actions": True})
    flat.set_state(env.get_state())
    full, small, whole_board = env.observe(), flat.observe(), [5, 11, 12, 13, *range(21, 25), *range(41, 45)]
    assert small["facts"].tolist() == full[whole_board, 0, 0].tolist()
    assert np.abs(small["planes"] - np.delete(full, whole_board, 0).ravel()).max() <= 0.501 / 255
    compact = gymnasium.make("TD-2p-v0", **env.game.params() | {"flat": "bytes"})
    compact.set_state(env.get_state())
    planes = compact.observe()["planes"]
    assert planes.dtype == np.uint8 and np.array_equal(planes / np.float32(255), small["planes"])
    masks, joined = env.action_masks(), flat.action_masks()
    assert joined[:120].tolist() == masks["Attacker"].ravel().tolist()
    assert joined[120::2].all() and joined[121::2].tolist() == masks["Defender"][:-1].tolist()
