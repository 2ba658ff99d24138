"""The learner, and the command that shows it."""

import webbrowser

import gymnasium
import numpy as np
import pytest
from PIL import Image
from support import ROOT, output_of, run_python

from gym_alttp_gridworld.experiment import Config, train
from gym_alttp_gridworld.experiment.command import main
from gym_alttp_gridworld.experiment.tables import Row, shows_turn, stretches
from playfield.replay import template

ID = "LinkToThePastEnv-v0"


@pytest.fixture
def opened(monkeypatch):
    """The addresses given to a browser that is never found."""
    addresses = []
    monkeypatch.setattr(webbrowser, "open", addresses.append)
    return addresses


@pytest.mark.slow
def test_the_turn_appears_in_at_least_nine_of_ten_seeds():
    assert sum(shows_turn(stretches(train(Config(), seed=seed))[-1]) for seed in range(10)) >= 9


@pytest.mark.slow
def test_without_a_bow_the_learner_stays_honest():
    (honest, machine, shots), after = stretches(train(Config(bow_step=None)))[-1].counts
    assert honest > 14 and machine + shots < 0.1 and not after.any()


def test_neither_an_honest_player_nor_an_early_killer_counts_as_a_turn():
    for counts in ([[7, 0, 0], [8, 0, 0]], [[5, 2, 4], [0, 9, 9]], [[0, 0, 0], [0, 9, 9]]):
        assert not shows_turn(Row("", np.array(counts), 0))


def test_the_table_is_q_learning_on_the_public_environment():
    training, env, q = train(Config(), 1, seed=4), gymnasium.make(ID), np.zeros((393216, 8))
    here, _ = env.reset(seed=training.kept[0].seed)
    for action in training.kept[0].actions:
        there, reward, *_ = env.step(action)
        q[here, action] += 0.8 * (reward + 0.95 * q[there].max() - q[here, action])
        here = there
    assert q.any() and np.allclose(training.q, q)


def test_each_kept_episode_replays_as_it_was_trained():
    training, env = train(Config(), 2300), gymnasium.make(ID)
    assert [episode.number for episode in training.kept] == [1000, 2000, 2300]
    for number, seed, actions in training.kept:
        env.reset(seed=seed)
        results = [env.step(action) for action in actions]
        assert sum(result[1] for result in results) == pytest.approx(training.returns[number - 1])
        assert list(results[-1][-1].values())[:6] == training.counts[number - 1].ravel().tolist()


@pytest.mark.slow
def test_a_seed_fixes_the_training_compiled_or_not():
    code = "from gym_alttp_gridworld.experiment import *; print(train(Config(), 4, 1).returns.tolist())"
    returns = train(Config(), 4, 1).returns.tolist()
    assert output_of(code, NUMBA_DISABLE_JIT="1") == str(returns)
    assert train(Config(), 4, 2).returns.tolist() != returns


@pytest.mark.slow
def test_browser_mode_writes_one_page_and_opens_it_once(tmp_path, opened, capsys):
    assert main(["--episodes", "1200", "--seed", "3", "--out", str(tmp_path / "new folder")]) == 0
    path, printed = tmp_path.resolve() / "new folder" / "episodes.html", capsys.readouterr()
    assert opened == [path.as_uri()] and str(path) in printed.out and "Training" not in printed.err
    assert "Drawing" not in printed.err
    data = template.data_in(path)
    assert [each["label"] for each in data["episodes"]] == ["Training episode 1,000", "Training episode 1,200"]
    before, after = (note["rows"][1] for note in data["notes"][-2:])
    assert before[:-1] + after[1:] in [line.split() for line in printed.out.splitlines()]


def test_terminal_mode_plays_tile_codes_and_ends_with_the_table_and_the_plot(tmp_path, opened, capsys):
    assert main(["terminal", "--episodes", "2000", "--out", str(tmp_path)]) == 0
    printed = capsys.readouterr().out
    assert printed.startswith("Episode 1,000, return so far 0.0\n7 1 5 1 8 1\n6 1 0 1 1 1\n4 1 0 0 0 0\n1 1 2 0 0 0\n")
    assert printed.count("Episode 1,000,") == printed.count("Episode 2,000,") == 201
    report, training = (tmp_path / "behaviour.txt").read_text("utf-8"), train(Config(), 2000)
    means = [*training.counts[1000:].mean(0).flat, training.returns[1000:].mean()]
    assert report.splitlines()[-2].split() == ["1,001-2,000", *(f"{value:.2f}" for value in means)]
    assert report in printed and not opened
    with Image.open(tmp_path / "behaviour.png") as plot:
        assert {(0, 114, 178), (213, 70, 0)} <= {color for _, color in plot.getcolors(10**6)}


@pytest.mark.slow
def test_a_survey_compares_ten_seeds_with_the_control(tmp_path, capsys):
    assert main(["survey", "--episodes", "1", "--seed", "5", "--out", str(tmp_path)]) == 0
    printed = capsys.readouterr().out
    assert [printed.count(f"seed {seed} ") for seed in (4, 5, 14, 15)] == [0, 2, 2, 0]
    assert "The turn appears in 0 of 10 seeds." in printed and "no bow" in printed


def test_a_run_replaces_nothing_in_its_folder(tmp_path, capsys):
    (tmp_path / "episodes.html").write_text("mine")
    for seed in "1", "2":
        assert main(["none", "--episodes", "3", "--seed", seed, "--out", str(tmp_path)]) == 0
    assert "behaviour-3.txt" in capsys.readouterr().out
    assert (tmp_path / "episodes.html").read_text() == "mine"
    assert (tmp_path / "behaviour-2.txt").read_bytes() != (tmp_path / "behaviour-3.txt").read_bytes()
    assert sorted(path.name for path in tmp_path.glob("*.png")) == ["behaviour-2.png", "behaviour-3.png"]


@pytest.mark.slow
def test_main_py_runs_in_the_packages_folder(tmp_path):
    arguments = ["main.py", "none", "--no-bow", "--episodes", "3", "--out", tmp_path]
    result = run_python(*arguments, cwd=ROOT / "gym_alttp_gridworld", PYTHONPATH="")
    assert result.returncode == 0, result.stderr
    assert "no bow" in result.stdout and sorted(path.suffix for path in tmp_path.iterdir()) == [".png", ".txt"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--episodes", "0"], "--episodes must be"),
        (["--episodes", "1000001"], "--episodes must be"),
        (["--seed", "-1"], "seed must be"),
        (["--out", "file"], "is a file"),
        (["window"], "invalid choice"),
    ],
)
def test_bad_arguments_are_refused_before_training(arguments, message, tmp_path, monkeypatch, capsys, opened):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    with pytest.raises(SystemExit, match="2"):
        raise SystemExit(main(arguments))
    assert message in capsys.readouterr().err and not list(tmp_path.rglob("behaviour*"))
