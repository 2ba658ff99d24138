"""The player `search`. Its strength in a game is tested with that game."""

import inspect
import pickle

import numpy as np
import pytest
from learning import report
from support import ROOT

import playfield
from playfield.players import Search, halving, player_for
from playfield.players.names import is_code
from playfield.replay import Replay

DISK = "DiskRaising-v0"


def episode(env, player, seed=0):
    observation, info = env.reset(seed=0)
    agent, actions = playfield.agent_for(env, player, seed), []
    while not env.outcome():
        actions.append(agent(observation, info))
        observation, *_, info = env.step(actions[-1])
    return actions


def idler(observation):
    return 0


def test_it_leaves_a_guide_that_would_lose_and_only_then(tmp_path):
    env = playfield.make(DISK, max_steps=25)
    assert len(episode(env, idler)) < 13 and env.outcome().result == "loss"
    with playfield.record(env, tmp_path / "game") as recorded:
        actions = episode(recorded, Search(guide=idler, playouts=16, depth=2))
    assert env.outcome().result == "draw" and actions[0] == 0 and any(actions)
    for step, _, value, options, _ in Replay.load(tmp_path / "game").notes:
        assert value > -0.004 and options[0] == [[actions[step]], 1]


def test_a_seed_fixes_its_play_and_it_searches_only_at_its_interval():
    env, name = playfield.make("DistributionLearning-v0", max_steps=6), "search?guide=blind&depth=1&interval=3&margin=0"
    first, again, other = (np.array(episode(env, name, seed)) for seed in (0, 0, 1))
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    searched = ~np.isin(first, (0, -30)).all(1)  # The guide stakes everything on one class.
    assert searched.any() and not searched[[1, 2, 4, 5]].any()


def test_moves_are_compared_in_the_same_worlds_and_the_worse_half_is_dropped():
    env = playfield.make("DistributionLearning-v0")
    env.reset(seed=0)
    moves = np.where(np.eye(8), 0, -30).astype(np.float32)[[0, 0, *range(1, 8)]]
    rarest = 1 + env.observe()[1:].argmin()

    def luck(futures):
        return 100.0 * (futures.batch.states.rng[:, 0] % 7)

    left, returns = halving.weigh(env, env.fork(18), moves, luck, seed=0)
    assert left.tolist() == [0, 1 + rarest] and returns.shape == (2, 2 + 3 + 6 + 9)
    assert returns[0].std() > 50 and np.ptp(returns[1] - returns[0]) < 1e-9


def test_a_gain_must_be_clear():
    returns = np.array([[0.0, 0, 0, 0], [3, -1, -1, 0], [0, 0, 0, 0]])
    assert [halving.clearly_best(returns, margin) for margin in (0, 1)] == [1, 0]


def test_its_name_holds_its_options():
    player = player_for(" Search?Depth=3 & guide=reference&playouts=1e3")
    assert (
        player.name == pickle.loads(pickle.dumps(player.to_pickle())) == "search?playouts=1000&depth=3&guide=reference"
    )
    assert not is_code(player.name) and is_code("search?guide=mine:policy")
    for options, message in {
        "playout=9": "did you mean 'playouts'",
        "depth=deep": "depth must",
        "playouts=7": "from 8",
    }.items():
        with pytest.raises(ValueError, match=message):
            player_for(f"search?{options}")
    with pytest.raises(ValueError, match="did you mean 'reference'"):
        episode(playfield.make(DISK), "search?guide=refrence")


def test_eval_takes_it():
    found = report("eval", DISK, "search?playouts=8&depth=2&guide=impatient", episodes=1, max_steps=5)
    assert found["agents"][0]["return"]["value"] == pytest.approx(-0.005)


@pytest.mark.slow
def test_as_an_opponent_it_plays_alike_in_a_batch_and_alone():
    params = {"opponents": "search?playouts=16&depth=3&guide=green", "num_agents": 2, "flat": True}
    envs, env = playfield.make_vec("EcoCiv-v0", 2, **params), playfield.make("EcoCiv-v0", **params)
    envs.reset(seed=0)
    env.reset(seed=1)
    for _ in range(6):
        envs.step([env.empty_action()] * 2)
        env.step(env.empty_action())
    assert envs.get_state()[1] == env.get_state() and env.batch.state().players[1].city_count


def test_the_manual_shows_its_real_source():
    page = (ROOT / "docs/planning.md").read_text("utf-8")
    assert inspect.getsource(halving.weigh) in page and inspect.getsource(halving.clearly_best) in page
    assert f"ROUNDS = {halving.ROUNDS}\n" in page
