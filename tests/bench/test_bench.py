import itertools
import json
from functools import partial

import numpy as np
import pytest
from learning import needs

import playfield
from gym_generals import parallel_env
from playfield._engine.offers import Benchmark
from playfield.bench import throughput
from playfield.bench.real_play import replayed
from playfield.bench.throughput import _training, workload
from playfield.cli import main

_DUEL = "gym-generals-v0"


def test_each_row_is_a_multiple_of_the_yardstick_from_the_same_run(capsys):
    assert main(["bench", "td-ATK-middle-v0, bytes", "--rounds", "1", "--seconds", "0.01", "--json"]) == 0
    yardstick, *rows = json.loads(capsys.readouterr().out)
    assert [row["target"] for row in rows] == [1.1, 14]
    assert all(row["floor"] > 0 for row in rows)
    assert yardstick["multiple"] == 1 and {row["of"] for row in rows} == {yardstick["name"]}


def test_a_row_is_compared_with_the_yardstick_just_before_and_after_it(monkeypatch):
    speeds = iter([100, 50, 100, 100, 300, 900, 300])  # the yardstick's and the row's, by turns
    monkeypatch.setattr(throughput, "_sampler", lambda timer, seconds: speeds.__next__)
    found = throughput.measure([Benchmark("row", "CartPole-v1")], 3, 1)
    assert found == {throughput.YARDSTICK.name: (200, 1), "row": (100, 0.5)}


def test_a_workload_resets_finished_games_and_counts_every_game_of_a_batch(monkeypatch):
    from gym_td.envs import TowerDefenseEnv

    resets, reset = [], TowerDefenseEnv.reset
    monkeypatch.setattr(TowerDefenseEnv, "reset", lambda env, **given: resets.append(reset(env, **given)))
    with workload(Benchmark("", "TD-def-small-v0", params={"max_steps": 10})) as run:
        assert (run(30), len(resets)) == (30, 4)
    with workload(Benchmark("", "TD-def-small-v0", num_envs=4)) as run:
        assert run(3) == 12


@pytest.mark.slow
@needs("torch")
def test_a_training_row_counts_the_choices_of_the_learners_own_seats():
    settings = {"self_play": True, "n_envs": 4, "n_steps": 2, "pool_share": 0.25}
    with _training(Benchmark("", "gym-generals-v0", learner=settings)) as timers:
        assert [timer(2)[0] for timer in timers] == [2 * 2 * 7] * 2


def test_an_unknown_row_gets_the_nearest(capsys):
    assert main(["bench", "gym_tb"]) == 2
    assert "did you mean 'gym_td'" in capsys.readouterr().err


@pytest.mark.parametrize("make", [partial(playfield.make, _DUEL), partial(playfield.make_vec, _DUEL, 3), parallel_env])
def test_real_play_times_the_scripts_own_games_and_resets_between_them(make, monkeypatch):
    env = make(max_steps=60)
    batch, lands = env.unwrapped.batch, []
    with replayed(env, Benchmark("", _DUEL, player="hunter", steps=100)) as (timer,):
        step = batch.step
        monkeypatch.setattr(batch, "step", lambda: (lands.append(batch.state().players[0].land), step())[1])
        assert timer(2)[0] == 200 * batch.size
    assert lands[:100] == lands[100:] and lands[59] > 10 and lands[62] == 1


def test_a_recording_that_plays_another_game_is_refused():
    numbers = itertools.count()
    env = playfield.make("EcoCiv-v0", opponents=lambda seen, mask: np.flatnonzero(mask)[next(numbers) % 2], flat=True)
    with pytest.raises(ValueError, match="did not play the same game"):
        replayed(env, Benchmark("", "EcoCiv-v0", player="green", steps=3)).__enter__()


def test_the_loop_alone_plays_the_recorded_games():
    env = playfield.make_vec(_DUEL, 3, max_steps=60)
    with replayed(env, Benchmark("", _DUEL, player="hunter", steps=50, target=1)) as (_, timer):
        assert timer(1)[0] == 150 and (env.batch.states.players["land"][:, 0] > 10).all()
