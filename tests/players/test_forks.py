"""`fork`, `playout` and `copy_games`. The contract suite has what holds for every game."""

import pickle
import tracemalloc

import gymnasium
import numpy as np
import pytest
from learning import needs, trained
from support import Case, assert_same, play

import eco_civ
import playfield
from playfield.testing.suite import CHECKS

DISK, ECO = "DiskRaising-v0", "EcoCiv-v0"
SCRIPTS = {"player_0": "green", "player_1": "polluter", "player_2": "warlord", "player_3": "pragmatist"}


def under_way(env_id, steps=3, **params):
    env = playfield.make(env_id, **params)
    play(env, steps)
    return env


class Counter:
    """An opponent who passes, and counts its moves."""

    def __init__(self):
        self.moves = 0

    reset = __init__

    def act(self, observation, mask):
        self.moves += 1
        return len(mask) - 1


def test_copies_are_read_before_any_is_written():
    futures = under_way(DISK).fork(5, seed=0)
    for source, target in (([0, 1, 2, 3], [1, 2, 3, 4]), ([4, 3, 0], [0, 3, 4]), (2, [0, 1, 2]), ([], [])):
        expected = before = under_way(DISK).fork(out=futures, seed=1).get_state()
        for origin, place in zip(np.broadcast_to(source, len(target)), target, strict=True):
            expected = [*expected[:place], before[origin], *expected[place + 1 :]]
        futures.copy_games(source, target)
        assert futures.get_state() == expected


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        ([3], [0], "source"),
        ([0], [-1], "target"),
        ([0.0], [1], "source"),
        ([True], [1], "source"),
        ([0, 1], [2], "as long"),
        ([0, 1], [2, 2], "differ"),
        ([[0]], [[1]], "source"),
        ("0", 1, "source"),
    ],
)
def test_bad_indices_are_refused_and_change_nothing(source, target, message):
    futures = under_way(DISK).fork(3, seed=0)
    before = futures.get_state()
    with pytest.raises(ValueError, match=message):
        futures.copy_games(source, target)
    assert futures.get_state() == before


def test_bad_calls_say_what_is_wrong():
    env, table = under_way(DISK), eco_civ.parallel_env()
    table.reset(seed=0)
    futures, elsewhere = env.fork(2), playfield.make_vec(DISK, 2)
    elsewhere.reset(seed=0)
    for message, call in {
        "num_envs must be": env.fork,
        "seed must be": lambda: env.fork(2, seed=-1),
        "has none here": lambda: env.fork(2, opponents="random"),
        "agent must be None": lambda: env.fork(2, agent="player_0"),
        "agent must be one of": lambda: table.fork(2),
        "a list of 3": lambda: table.fork(2, agent="player_0", opponents=["green"]),
        "has 2 games, not 3": lambda: env.fork(3, out=futures),
        "an earlier fork": lambda: env.fork(out=elsewhere),
        "unlike": lambda: under_way(DISK, max_steps=9).fork(out=futures),
        "index must be": lambda: elsewhere.fork(2),
        "autoreset disabled": lambda: elsewhere.playout("reference"),
        "did you mean 'reference'": lambda: futures.playout("refrence"),
        "a dict with the keys": lambda: table.fork(2, reveal=True).playout({"player_0": "green"}),
    }.items():
        with pytest.raises(ValueError, match=message):
            call()
    with pytest.raises(gymnasium.error.ResetNeeded):
        playfield.make(DISK).fork(2)


def test_a_copy_follows_from_the_seed_and_its_number_and_out_takes_no_memory():
    env = under_way(ECO)
    futures = env.fork(200, seed=0)
    futures.step(futures.random_action())
    tracemalloc.start()
    assert env.fork(out=futures, seed=5) is futures
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200 * len(env.get_state()) / 20
    assert futures.get_state()[:3] == env.fork(3, seed=5).get_state() != env.fork(3).get_state()
    assert type(futures) is eco_civ.envs.EcoCivVectorEnv
    assert pickle.loads(pickle.dumps(futures)).get_state() == futures.get_state()


def test_reveal_keeps_the_world_and_a_seed_redraws_its_future():
    env = under_way(ECO)
    assert env.fork(2, reveal=True).get_state() == [env.get_state()] * 2
    futures = env.fork(2, reveal=True, seed=0)
    assert_same(futures.state(), np.stack([env.state()] * 2))
    assert len({env.get_state(), *futures.get_state()}) == 3
    assert not np.array_equal(env.fork(1, seed=0).state()[0], env.state())


def test_the_maps_to_come_do_not_get_through():
    env = under_way(ECO, num_maps=1000)
    futures = env.fork(8, seed=0)
    assert futures.step(futures.random_action())[-1]["map"].tolist() == [env.step(env.empty_action())[-1]["map"]] * 8
    assert len({env.reset()[1]["map"], *futures.reset()[1]["map"].tolist()}) == 9


def test_planning_leaves_a_recording_and_the_games_own_draws_alone(tmp_path):
    def episode(name, plan):
        with playfield.record(playfield.make(DISK), tmp_path / name) as env:
            env.reset(seed=0)
            env.action_space.seed(0)
            while not env.outcome():
                if plan:
                    futures = env.fork(2)
                    futures.step([futures.single_action_space.sample()] * 2)
                    futures.playout("reference", 3)
                env.step(env.action_space.sample())
        replay = playfield.Replay.load(tmp_path / name)
        return replay.actions, replay.checksums

    assert episode("planned", plan=True) == episode("plain", plan=False)


def test_an_opponents_memory_is_wiped_unless_it_is_revealed_and_goes_with_a_copy():
    def counts(futures):
        return [each.moves for each in futures.batch.seating.kept()[1]]

    own = Counter()
    env = under_way(ECO, flat=True, num_agents=2, opponents=own)
    for size, reveal, expected in ((1, False, 1), (2, False, 1), (2, True, 4)):
        futures = env.fork(size, reveal=reveal)
        futures.step(futures.random_action())
        assert counts(futures) == [expected] * size and own.moves == 3
    futures.batch.seating.kept()[1][0].moves = 10
    futures.copy_games(0, 1)
    futures.playout("green", 2)
    assert counts(futures) == [12, 12]


@needs("torch")
def test_a_recurrent_opponent_starts_afresh_in_a_fair_fork(tmp_path):
    run = trained(tmp_path, ECO, "--learner=memory=4", "--learner=model=dense", num_agents=2)
    env = under_way(ECO, flat=True, num_agents=2, opponents=run)
    memory, futures = env.batch.seating.memories(0)[1], env.fork(2, reveal=True)
    assert memory.any() and np.array_equal(futures.batch.seating.memories(1)[1], memory)
    assert not env.fork(out=futures).batch.seating.memories(1)[1].any()


def test_a_language_model_must_be_replaced(monkeypatch):
    pytest.importorskip("openai")
    monkeypatch.setenv("OPENAI_API_KEY", "unused")  # It is never asked.
    env = playfield.make(ECO, opponents="chat:model")
    env.reset(seed=0)
    with pytest.raises(ValueError, match="'chat:model' cannot be copied: give fork\\(\\) other opponents="):
        env.fork(2)
    futures = env.fork(2, opponents="random")
    assert env.fork(out=futures).game.opponent_names() == ("random",) * 3


@pytest.mark.slow
def test_a_compiled_playout_pays_what_its_scripts_earn_step_by_step():
    env = eco_civ.parallel_env(max_steps=40)
    env.reset(seed=0)
    futures, stepped, totals = env.fork(3, seed=0, reveal=True), env.fork(3, seed=0, reveal=True), np.zeros((4, 3))
    for _ in range(25):
        actions = {agent: stepped.expert_actions(name)[agent] for agent, name in SCRIPTS.items()}
        totals += list(stepped.step(actions)[1].values())
    assert np.array(list(futures.playout(SCRIPTS, 25).values())) == pytest.approx(totals)
    assert futures.get_state() == stepped.get_state() and len(set(totals[:, 0])) == 4
    others = [name for agent, name in SCRIPTS.items() if agent != "player_2"]
    seat = env.fork(3, seed=0, reveal=True, agent="player_2", opponents=others)
    first = seat.step(seat.envs.expert_actions("warlord")["player_2"])[1]
    assert first + seat.playout("warlord", 24) == pytest.approx(totals[2])


def test_a_playout_takes_any_player_and_pays_by_the_users_reward_fn():
    futures = under_way(DISK, 0).fork(2, seed=0)
    height = round(100 * futures.observe()[0, 0])
    assert futures.playout(lambda observation: 0) == pytest.approx([-1 - 0.001 * (height - 1)] * 2)
    futures = under_way(ECO, reward_fn=lambda *_: 2).fork(2, seed=0)
    assert futures.playout("green", 5).tolist() == [10, 10]


def test_check_game_finds_a_world_that_depends_on_what_is_hidden(monkeypatch):
    redraw = playfield.envs.Batch._redraw

    def peeking(batch, seed, seat):
        redraw(batch, seed + int(batch.states.units["x"][0, 1, 0]), seat)

    monkeypatch.setattr(playfield.envs.Batch, "_redraw", peeking)
    with pytest.raises(AssertionError):
        CHECKS["games_that_look_the_same_have_the_same_forks"](Case(ECO, {}))
