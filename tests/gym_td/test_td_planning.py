"""Fair forks, `search`, and the attacker's rehearsals."""

import numpy as np
import pytest

import gym_td
import playfield
from gym_td.encoder import RehearsalEncoder
from gym_td.features import FEATURES
from gym_td.rules import move_index

RUNNER, SOLDIER, ARMORED, NOBODY = 0, 1, 2, 4
ARROW, FROST = 0, 3
RICH = {"map_size": 10, "flat": True, "attacker_init_cost": 100, "defender_init_cost": 100}
ROAD = [[4, col] for col in range(10)]


def battle(towers, waves=(), roads=(ROAD,), **params):
    """A two-seat game in which these towers are built, and then each wave of road 0 is sent on a step of its own."""
    env = gym_td.parallel_env(**RICH | params)
    env.reset(seed=0, options={"roads": list(roads)})
    for tower in towers:
        env.step(env.empty_action() | {"Defender": move_index(env.game.rules, *tower)})
    for wave in waves:
        env.step(env.empty_action() | {"Attacker": np.array([*wave, *[NOBODY] * 24][:24])})
    return env


def under_fire():
    return battle([(FROST, 3, 2), (ARROW, 5, 4)], [[ARMORED, 3], [RUNNER], *[[]] * 14, [SOLDIER]])


def hide_otherwise(state):
    """Change all that the observation leaves out."""
    count = state.game.enemy_count
    state.enemies[:count] = state.enemies[:count][::-1].copy()
    state.enemies["offset"], state.enemies["slowed"], state.towers["cooldown"] = 0.75, 1, 1.5
    state.enemies["life"][count:] = 7
    state.rng[:] += 1


@pytest.mark.parametrize("agent", ["Attacker", "Defender"])
def test_a_fork_of_either_seat_does_not_depend_on_what_is_hidden(agent):
    env, other = under_fire(), under_fire()
    assert env.batch.state().game.enemy_count >= 3
    hide_otherwise(other.batch.state())
    assert all((env.observe()[agent][key] == part).all() for key, part in other.observe()[agent].items())
    assert env.fork(4, seed=0, agent=agent).get_state() == other.fork(4, seed=0, agent=agent).get_state()
    revealed = [each.fork(1, seed=0, agent=agent, reveal=True).get_state() for each in (env, other)]
    assert revealed[0] != revealed[1]


def test_the_timers_of_the_true_game_are_among_those_that_forks_draw():
    env = under_fire()
    true, worlds = env.batch.state(), env.fork(256, seed=0, agent="Defender").batch.states
    for enemy in true.enemies[: true.game.enemy_count]:
        drawn = worlds.enemies[(worlds.enemies["spot"] == enemy.spot) & (worlds.enemies["type"] == enemy.type)]
        assert len(drawn) == 256 and (drawn["life"] == enemy.life).all()
        assert ((abs(drawn["offset"] - enemy.offset) < 0.05) & (drawn["slowed"] == enemy.slowed)).any()
    cooldowns = worlds.towers["cooldown"][:, :2]
    assert (abs(cooldowns - true.towers["cooldown"][:2]) < 0.2).any(0).all() and (cooldowns < [4.75, 2]).all()


def candidates(env):
    """For each legal wave, as lists of types by road: the leaks that it should add, alone and with an escort."""
    encoder, found = RehearsalEncoder(env.game, 0), {}
    encoded = encoder.encode(env.batch, None)
    for choice in np.flatnonzero(encoded["mask"][0])[1:]:
        roads = encoder.decode(encoded, np.array([choice])).reshape(3, 8).tolist()
        wave = tuple(tuple(each for each in road if each != NOBODY) for road in roads)
        found[wave] = 4 * encoded["candidates"][0, choice, FEATURES : FEATURES + 2]
    return found


def leaks_after(env, wave):
    env.step(env.empty_action() | {"Attacker": np.array([[*road, *[NOBODY] * 8][:8] for road in wave]).ravel()})
    while env.batch.state().game.enemy_count:
        env.step(env.empty_action())
    return 50 - env.batch.state().game.base_life


@pytest.mark.slow
@pytest.mark.parametrize(("lead", "leaks"), [(0, 1), (55, 9)])
def test_a_rehearsal_knows_that_runners_get_through_only_behind_a_shield(lead, leaks):
    params = {"base_LP": 50, "attacker_init_cost": 200, "max_cost": 200, "defender_cost_rate": 0}
    env = battle([(ARROW, 3, 7), (ARROW, 5, 9)], [[ARMORED], *[[]] * lead], defender_init_cost=20, **params)
    runners = (RUNNER,) * 8, (), ()
    assert candidates(env)[runners][0] == pytest.approx(leaks - 1, abs=1)
    assert leaks_after(env, runners) == leaks


@pytest.mark.slow
def test_a_wave_takes_the_open_road_and_the_change_buys_a_second_one():
    other = [[9, col] for col in range(3, 10)] + [[row, 9] for row in range(8, 3, -1)]
    env = battle([(FROST, 3, 3)], roads=[ROAD, other], base_LP=50, defender_init_cost=12)
    found = candidates(env)
    assert found[(), (RUNNER,) * 8, ()][0] == 8 and ((RUNNER,) * 8, (), ()) not in found
    (mixed,) = (wave for wave in found if len({(road, each) for road in range(3) for each in wave[road]}) > 1)
    assert mixed[1] == (RUNNER,) * 8 and leaks_after(env, mixed) > 8


@pytest.mark.slow
@pytest.mark.parametrize("short", ["def", "atk"])
def test_search_earns_more_than_its_guide(short):
    def total(player, seed):
        env = playfield.make(f"TD-{short}-hard-v0", flat=True, max_steps=300)
        (observation, info), agent, earned = env.reset(seed=seed), playfield.agent_for(env, player, seed), 0
        while not env.unwrapped.outcome():
            observation, reward, *_, info = env.step(agent(observation, info))
            earned += reward
        return earned

    assert sum(total("search", seed) - total("level4", seed) for seed in range(3)) > 10  # a leak
