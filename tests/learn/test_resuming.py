"""A run that is stopped goes on as if it never had, and keeps to its own files."""

import contextlib
import itertools
import json
import shutil
import sys

import numpy as np
import pytest
from learning import TINY, command, needs, report, settings, trained
from support import assert_same

from playfield.learn import checkpoints
from playfield.learn.seats import SeatedBatch

pytestmark = needs("torch")
GENERALS, DISK, LINK = "gym-generals-v0", "DiskRaising-v0", "LinkToThePastEnv-v0"
SMALL = {"grid_factory": {"grid_dims": (5, 5)}, "max_steps": 12}
ECO, SMALL_ECO = "EcoCiv-v0", {"map_size": (6, 6), "num_agents": 2, "max_steps": 11}
POOL = ["--self-play", "--learner=n_envs=8", "--learner=pool_share=0.5", "--learner=pool_every=1"]
GRU = ["--learner=model=dense", "--learner=memory=4", "--learner=chunk=4"]
SCORED = ["--eval-every", 16, "--learner=eval_episodes=2"]


@contextlib.contextmanager
def interrupted_at(call):
    """Ctrl-C comes in place of this step of any batch."""
    calls, step = itertools.count(), SeatedBatch.step

    def stepped(self):
        if next(calls) == call:
            raise KeyboardInterrupt
        return step(self)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(SeatedBatch, "step", stepped)
        yield


def record(folder):
    return json.loads((folder / "run.json").read_bytes())


def stems(folder):
    return {path.stem for path in folder.glob("*.npz")} - {"checkpoint", "resume"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        (DISK, settings({"max_steps": 7})),
        (LINK, [*GRU, *settings({"max_steps": 11})]),
        ("TD-def-small-v0", settings({"max_steps": 150})),
        ("Pyboy-v0", settings({"max_steps": 11})),
        (GENERALS, [*POOL, *GRU, *settings(SMALL)]),
        (GENERALS, [*POOL, "--opponent=expander", "--opponent=hunter", "--opponent=champion", *settings(SMALL)]),
        (ECO, [*POOL, "--team", "--opponent=random", "--opponent=warlord", *settings(SMALL_ECO)]),
    ],
    ids=["solo", "recurrent", "built-in opponent", "emulator", "recurrent pool", "pool and opponents", "team"],
)
def test_a_stopped_run_ends_with_the_weights_of_one_that_never_stopped(tmp_path, env_id, options):
    steps = 5 * (64 if "--self-play" in options else 16)
    train = "train", env_id, "--steps", steps, *TINY, *options, "--out"
    command(*train, tmp_path / "whole")
    interval = record(tmp_path / "whole/seed0")["settings"]["interval"]
    with interrupted_at(20 * interval):
        command(*train, tmp_path / "stopped", status=130)
    assert record(tmp_path / "stopped/seed0")["steps_done"] == steps * 2 // 5
    command("train", env_id, "--out", tmp_path / "stopped", "--resume")
    whole, resumed = (checkpoints.load(tmp_path / name / "seed0/resume.npz") for name in ("whole", "stopped"))
    clocks = [whole.record["curve_columns"].index(name) for name in ("cpu_seconds", "steps_per_second")]
    for run in (whole, resumed):
        run.arrays["curve"] = np.nan_to_num(np.delete(run.arrays["curve"], clocks, 1))
    assert_same(resumed.arrays, whole.arrays)


def test_a_bare_resume_goes_on_with_every_seed_of_the_command(tmp_path):
    with interrupted_at(28):
        command("train", DISK, "--out", tmp_path, "--seed", 1, 2, 7, "--steps", 32, *TINY, status=130)
    assert "stopped at 16 of 32 steps" in report("eval", DISK, tmp_path / "seed2", episodes=1)["notes"][0]
    command("train", DISK, "--out", tmp_path, "--resume")
    assert {run.name: record(run)["steps_done"] for run in tmp_path.iterdir()} == {f"seed{n}": 32 for n in (1, 2, 7)}


def test_a_signal_during_the_last_scoring_leaves_the_score_to_the_resumption(tmp_path):
    options = *TINY, *SCORED, "--keep", 1, "--set=max_steps=5"
    with interrupted_at(10):
        command("train", DISK, "--out", tmp_path, "--steps", 16, *options, status=130)
    run = tmp_path / "seed0"
    assert record(run)["steps_done"] == 16 and "scores" not in record(run)
    assert "return: -0.005" in command("train", DISK, "--out", tmp_path, "--resume")
    assert stems(run) == {"best", "step16"} and (run / "curve.csv").read_text().count("\n") == 2
    assert "done already" in command("train", DISK, "--out", tmp_path, "--resume")


def test_a_new_opponent_scores_the_best_again(tmp_path, monkeypatch):
    def scores_of(checkpoint):
        (name,) = checkpoint.settings.eval_opponents
        is_first = np.array_equal(checkpoint.arrays["body.embed.weight"], weights[0]) if weights else True
        return {f"score: wins against {name}": 1.0 if name == "random" else 0.2 if is_first else next(later)}

    weights, later = [], iter([0.1, 0.3])
    monkeypatch.setattr("playfield.learn.runs.validation.scores_of", scores_of)
    run = trained(tmp_path, GENERALS, *SCORED, "--keep", 1, "--eval-opponent=random", steps=16, **SMALL)
    weights.append(checkpoints.load(run / "best.npz").arrays["body.embed.weight"])
    for steps, best in (32, {"steps": 16, "score": 0.2}), (48, {"steps": 48, "score": 0.3}):
        command("train", GENERALS, "--out", tmp_path, "--resume", "--steps", steps, "--eval-opponent=hunter")
        assert record(run)["best"] == best and checkpoints.load(run / "best.npz").record["steps_done"] == best["steps"]


@pytest.mark.slow
@pytest.mark.parametrize(("env_id", "params"), [(GENERALS, {"npc": "expander"}), (ECO, {"opponents": "green"})])
def test_a_score_names_the_games_own_opponent(tmp_path, env_id, params):
    options = settings((SMALL_ECO if env_id == ECO else SMALL) | params)
    printed = command("train", env_id, "--out", tmp_path, "--steps", 16, *TINY, *SCORED, *options)
    assert f"return against {next(iter(params.values()))}: " in printed


@pytest.mark.slow
def test_an_earlier_run_goes_on_against_its_own_opponent_alone(tmp_path):
    path = trained(tmp_path, GENERALS, npc="expander", **SMALL) / "resume.npz"
    saved = checkpoints.load(path)
    saved.record["all_params"]["opponents"] = "expander"  # One name was no list then.
    saved.save(path)
    resume = "train", GENERALS, "--out", tmp_path, "--resume", "--steps", 48
    assert "npc; see its run.json" in command(*resume, "--set=npc=hunter", status=2)
    command(*resume)
    (note,) = report("eval", GENERALS, tmp_path, episodes=1, **SMALL)["notes"]
    assert "trained with npc='expander'" in note


def test_keep_deletes_only_the_checkpoints_that_it_wrote(tmp_path):
    run = trained(tmp_path, DISK, "--keep", 1)
    for name in ("step32-good", "step8", ".draft-notes"):
        shutil.copy(run / "step32.npz", run / f"{name}.npz")
    command("train", DISK, "--out", tmp_path, "--resume", "--steps", 112)
    assert stems(run) == {"step32-good", "step8", ".draft-notes", "step112"}


@pytest.mark.parametrize("name", ["curve.csv", "run.json", "best.npz", "step32.npz"])
def test_a_file_of_the_users_is_not_replaced(tmp_path, name):
    (tmp_path / "seed0").mkdir()
    (tmp_path / "seed0" / name).write_text("mine")
    assert "would replace" in command("train", DISK, "--out", tmp_path, "--keep", 1, status=2)
    assert [path.read_text() for path in (tmp_path / "seed0").iterdir()] == ["mine"]


@pytest.mark.parametrize("part", ["params", "settings"])
@pytest.mark.parametrize("name", ["mine:bot", ["hunter", "exec:touch started"]])
def test_a_name_in_a_run_starts_nothing(tmp_path, own_module, part, name):
    own_module("def bot(observation): ...")
    path = trained(tmp_path, GENERALS, **SMALL) / "resume.npz"
    saved = checkpoints.load(path)
    saved.record[part]["opponents"] = name
    saved.save(path)
    for seed in (0, 1):
        assert "name it again" in command("train", GENERALS, "--out", ".", "--resume", "--seed", seed, status=2)
    assert "mine" not in sys.modules and not (tmp_path / "started").exists()
