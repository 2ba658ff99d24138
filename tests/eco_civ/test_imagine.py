"""The worlds that a fork draws under the fog."""

import numpy as np
import pytest
from eco_scenes import RIGHT, Scene
from support import assert_same

import eco_civ
import playfield
from eco_civ.moves import Act
from eco_civ.state import Resource

CROWDED = {"map_size": (6, 11), "max_cities": 3, "max_units_per_agent": 6, "num_agents": 6}


def worlds(scene, count=20):
    return scene.env.fork(count, seed=0, agent="player_0")


def test_what_lies_under_the_fog_changes_no_fork_and_what_is_in_sight_does():
    def scene(resources=None):
        return Scene(resources=resources).city(0, 2, 2).warrior(0, 5, 2)

    near = scene().warrior(1, 6, 2).city(1, 8, 2)  # Its land is in sight, and it is not.
    far = scene({(10, 10): Resource.WATER}).settler(1, 0, 11).warrior(1, 6, 2).city(1, 8, 3)
    far.player(1).impact = 5
    assert_same(near.sees(0), far.sees(0))
    assert worlds(near).get_state() == worlds(far).get_state()
    assert worlds(near).get_state() != worlds(scene().settler(1, 6, 2).city(1, 8, 2)).get_state()
    cities = worlds(near, 200).batch.states.cities[:, 1, 0]
    sites = set(zip(cities["x"].tolist(), cities["y"].tolist(), strict=True))
    assert {(8, 1), (8, 2), (8, 3)} <= sites and all(abs(x - 6) <= 2 for x, _ in sites)


def test_a_piece_keeps_the_wounds_that_the_seat_has_dealt_it():
    scene = Scene().warrior(0, 5, 2).settler(1, 0, 11).warrior(1, 6, 2)
    scene.turn(0, Act.ATTACK_UNIT, 0, RIGHT)
    assert set(worlds(scene).batch.states.units["health"][:, 1, 0]) == {65}


@pytest.mark.parametrize(
    ("make", "params"),
    [(eco_civ.parallel_env, {}), (eco_civ.parallel_env, CROWDED), (eco_civ.commons_parallel_env, {})],
)
def test_every_world_of_a_long_game_is_sound_and_looks_as_the_true_one_does(make, params):
    env, other = make(max_steps=300, **params), make(max_steps=300, **params)
    env.reset(seed=1)
    scripts = ["warlord", "green", "polluter", "warlord", "random", "green"]
    players = {agent: playfield.agent_for(env, scripts[seat], 0, seat) for seat, agent in enumerate(env.agents)}
    for step in range(250):
        for agent in env.agents if step % 25 == 0 else ():
            futures = env.fork(3, seed=step, agent=agent)
            for world in futures.get_state():
                other.set_state(world)
                assert_same(other.observe()[agent], env.observe()[agent])
                assert_same(other.action_masks()[agent], env.action_masks()[agent])
            assert other.fork(3, seed=step, agent=agent).get_state() == futures.get_state()
        env.step({agent: players[agent](None, {}) for agent in env.agents})
    assert np.count_nonzero(env.batch.state().players["city_count"]) > 1


def test_the_forks_of_a_game_of_turns_finish_the_round():
    env = eco_civ.Civilization(first_seat=0)
    env.reset(seed=0)
    env.step(env.empty_action())
    futures = env.fork(2, agent="player_1", opponents="green")
    futures.step({key: np.full(2, value) for key, value in env.empty_action().items()})
    players = futures.batch.states.players
    assert players["turns"].tolist() == [[1, 1, 1, 1]] * 2 and not players["city_count"][:, 1].any()
