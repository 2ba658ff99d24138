"""Weights that change, prices by player, the clock, maps, `reward_fn`, and opponents in Python."""

import pickle
from functools import partial

import gymnasium
import numpy as np
import pytest
from eco_scenes import ECO, LEFT, RIGHT, Scene
from support import assert_same

import eco_civ
from eco_civ.moves import Act
from playfield.replay import Replay, record

SMALL = {"map_size": (6, 11), "num_agents": 3, "max_steps": 12, "flat": True}
FACES = {
    "aec": eco_civ.env,
    "parallel": eco_civ.parallel_env,
    "self-play": partial(eco_civ.self_play_env, 2),
    "single": partial(gymnasium.make, "EcoCiv-v0"),
    "vector": partial(gymnasium.make_vec, "EcoCiv-v0", 2),
}
MAP = "0....w\n......\n......\n......\n.e....\n.....1"


def first_return(env):
    """Of seat 0 in the first game, where every seat of the caller's explores and waits by turns."""
    env.reset(seed=0)
    total, bot = 0.0, env.game.bot("green", 0)
    if hasattr(env, "agent_iter"):
        for agent in env.agent_iter():
            _, reward, terminated, truncated, _ = env.last()
            total += reward * (agent == "player_0")
            action = env.empty_action() if env.batch.state().clock.steps % 2 else bot(None, env.batch.state())
            env.step(None if terminated or truncated else action)
        return total
    for step in range(env.max_steps):
        action = env.game.empty_action() if step % 2 else bot(None, env.batch.state())
        if hasattr(env, "num_envs"):
            action = {agent: [each] * 2 for agent, each in action.items()} if env.agents else [action] * 2
        reward = env.step(action)[1]
        total += np.ravel(reward["player_0"] if isinstance(reward, dict) else reward)[0]
    return total


@pytest.mark.parametrize("face", FACES)
@pytest.mark.parametrize("weight", ["k3", "beta"])
def test_an_assigned_weight_holds_from_the_next_reset(face, weight):
    env = FACES[face](**SMALL)
    before = first_return(env)
    setattr(env, weight, 0)
    assert first_return(env) == first_return(FACES[face](**SMALL, **{weight: 0})) != before
    with pytest.raises(ValueError, match="shapes the spaces"):
        env.clock = True


@pytest.mark.parametrize("face", FACES)
def test_reward_fn_gets_each_action_once_with_what_followed(face):
    calls = []

    def own_terms_and_a_bonus(observation, action, done, info):
        calls.append(action)
        assert observation["impact"] == pytest.approx(info["impact"] / (info["impact"] + 50))
        return sum(value for key, value in info.items() if key.startswith("reward_")) + 1 + 1000 * done

    expected = first_return(FACES[face](**SMALL)) + 12 + 1000
    env = FACES[face](**SMALL, reward_fn=own_terms_and_a_bonus)
    assert first_return(env) == pytest.approx(expected)
    assert calls[0] == 400 and calls[-1] == 500  # found a city; wait
    with pytest.raises(ValueError, match="cannot be changed"):
        env.reward_fn = None
    with pytest.raises(ValueError, match="the result of reward_fn"):
        first_return(FACES[face](**SMALL, reward_fn=lambda *given: None))


def test_gamma_may_differ_by_player():
    scene = Scene(gamma=[1, 10]).city(0, 1, 1).city(1, 9, 9)
    scene.player(0).impact = scene.player(1).impact = 3
    scene.turn(1)
    assert [info["reward_terms"]["impact"] for info in scene.env.infos.values()] == [-3, -30]
    with pytest.raises(ValueError, match="one number, or a list of 4"):
        eco_civ.env(gamma=[1, 2])


@pytest.mark.slow
def test_the_clock_is_the_share_of_the_rounds_played():
    env = eco_civ.parallel_env(**SMALL, clock=True)
    assert env.reset(seed=0)[0]["player_2"]["clock"] == 0
    seen = [env.step(env.empty_action())[0] for _ in range(3)][-1]["player_2"]
    assert seen["clock"] == 0.25 and seen in env.observation_space("player_2")


def test_razing_and_rebuilding_pays_the_reward_for_a_finished_project_again():
    scene = Scene(max_cities=1, k3=0, beta=0).city(0, 1, 1).city(1, 8, 8).warrior(0, 7, 8).warrior(1, 2, 1)
    scene.settler(1, 11, 0)
    built = [scene.turn(1, Act.ASSIGN_PROJECT, 0, ECO), scene.turns(5, 1)]
    taken = scene.turns(3, 0, Act.ATTACK_UNIT, 0, RIGHT)
    lost, rebuilt = scene.terms(1), scene.turn(1, Act.FOUND_CITY, 1, LEFT)
    assert sum(sum(terms.values()) for terms in (*built, taken, lost, rebuilt)) == scene.env.k2


def test_a_pool_repeats_the_maps_of_its_seeds_and_names_them():
    plain, pooled, numbers = eco_civ.env(**SMALL), eco_civ.env(**SMALL, num_maps=2, first_map=7), set()
    for seed in range(8):
        pooled.reset(seed=seed)
        numbers.add(number := pooled.last()[4]["map"])
        plain.reset(seed=number)
        assert_same(pooled.state(), plain.state())
    assert numbers == {7, 8}


def test_a_map_of_ones_own_sets_the_size_the_resources_and_the_starts(tmp_path):
    (tmp_path / "corner.txt").write_bytes(b"\xef\xbb\xbf\r\n" + " ".join(MAP.upper()).replace("\n", "\r\n").encode())
    env = eco_civ.parallel_env(num_agents=2, maps=tmp_path, visibility_range=6, flat=True)
    seen, infos = env.reset(seed=0)
    tiles = seen["player_0"]["map"].reshape(6, 6, 11)
    assert [np.argwhere(tiles[..., channel]).tolist() for channel in (4, 7, 8, 9, 10)] == [
        [[0, 0]],
        [[5, 5]],
        [[4, 1]],
        [],
        [[0, 5]],
    ]
    assert list(env.maps)[infos["player_1"]["map"]] == "corner.txt"


@pytest.mark.parametrize(
    ("maps", "reason"),
    [
        ([MAP.replace("w", "x")], "the map 0: row 1 has 'x'"),
        ([MAP + "."], "row 6 has 7 tiles"),
        ([MAP.replace("1", ".")], "0 to 1, each once"),
        ([MAP.replace("1", ".").replace("e", "1")], "at least 5 tiles apart"),
        ([MAP, MAP + "\n......"], r"the map 1: it has the size \(7, 6\)"),
        (["0....1"], "from 6 to 256"),
        ([""], "each once"),
    ],
)
def test_a_bad_map_is_refused_with_the_reason(maps, reason):
    with pytest.raises(ValueError, match=reason):
        eco_civ.env(num_agents=2, maps=maps)


def wanderer(observation, info, mask, rng):
    """It checks that it is shown the game as seat 0 is."""
    own_units = observation["map"].reshape(-1, 15)[:, 4:6].sum()
    assert own_units == np.count_nonzero(observation["units"].reshape(-1, 4)[:, 2])
    assert np.array_equal(info["action_mask"], mask)
    return rng.choice(np.flatnonzero(mask))


def founder(observation):
    return (
        {"action_type": 3, "city_id": 0, "project_id": 3} if observation["money"] else {"action_type": 2, "unit_id": 0}
    )


@pytest.mark.slow
def test_a_function_plays_its_seat_beside_scripts_and_is_replayed_without_itself(tmp_path):
    params = SMALL | {"flat": False, "first_seat": 2, "opponents": ["green", founder]}
    with record(gymnasium.make("EcoCivCommons-v0", **params), tmp_path / "game") as env:
        env.reset(seed=0)
        env.tax = 1
        impacts = [env.step(env.empty_action())[0]["impacts"] for _ in range(12)][-1]
    assert impacts[0] == 0 and impacts[1] >= 1 and impacts[2] == 5
    Replay.load(tmp_path / "game").verify()


def test_a_function_plays_alike_in_a_batch_alone_and_after_a_pickle():
    params = SMALL | {"opponents": wanderer}
    native, alone = (gymnasium.make_vec("EcoCiv-v0", 2, mode, **params) for mode in (None, "sync"))
    native.reset(seed=0), alone.reset(seed=0)
    for step in range(15):
        assert_same(native.step([500, 500]), alone.step([500, 500]))
        native = pickle.loads(pickle.dumps(native)) if step == 5 else native
    assert native.get_state() == list(alone.call("get_state"))


def test_a_bad_opponent_is_named_and_changes_nothing():
    with pytest.raises(ValueError, match="must take an observation"):
        gymnasium.make("EcoCiv-v0", opponents=lambda: 0)
    env = gymnasium.make("EcoCiv-v0", **SMALL, opponents=lambda observation: -1)
    env.reset(seed=0)
    before = env.get_state()
    with pytest.raises(ValueError, match="seat 1 returned a malformed action"):
        env.step(env.empty_action())
    assert env.get_state() == before
