import json

from learning import needs

from playfield._engine.offers import Benchmark
from playfield.bench.throughput import workload
from playfield.cli import main


def test_each_row_is_a_multiple_of_the_yardstick_from_the_same_run(capsys):
    assert main(["bench", "td-ATK-middle-v0, flat", "--rounds", "1", "--seconds", "0.01", "--json"]) == 0
    yardstick, *rows = json.loads(capsys.readouterr().out)
    assert [row["target"] for row in rows] == [0.8, 6]
    assert all(row["multiple"] == row["steps_per_second"] / yardstick["steps_per_second"] for row in rows)


def test_a_workload_resets_finished_games_and_counts_every_game_of_a_batch(monkeypatch):
    from gym_td.envs import TowerDefenseEnv

    resets, reset = [], TowerDefenseEnv.reset
    monkeypatch.setattr(TowerDefenseEnv, "reset", lambda env, **given: resets.append(reset(env, **given)))
    with workload(Benchmark("", "TD-def-small-v0", params={"max_steps": 10})) as run:
        assert (run(30), len(resets)) == (30, 4)
    with workload(Benchmark("", "TD-def-small-v0", num_envs=4)) as run:
        assert run(3) == 12


@needs("torch")
def test_a_training_row_counts_the_choices_of_the_learners_own_seats():
    settings = {"self_play": True, "n_envs": 4, "n_steps": 2, "pool_share": 0.25}
    with workload(Benchmark("", "gym-generals-v0", learner=settings)) as run:
        assert run(2) == 2 * 2 * 7


def test_an_unknown_row_gets_the_nearest(capsys):
    assert main(["bench", "gym_tb"]) == 2
    assert "did you mean 'gym_td'" in capsys.readouterr().err
