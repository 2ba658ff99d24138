import csv
import json
import shutil

import gymnasium
import numpy as np
import pytest
from learning import EVERY_ID, command, needs, report, settings, trained
from PIL import Image
from support import assert_same

import pyboyenv
from playfield.learn import checkpoints
from playfield.learn.runs import seeds
from playfield.players.settings import training_for

pytestmark = needs("torch")
DISK = "DiskRaising-v0"
VARIANTS = [
    ("DistributionLearning-v0", {"discrete": True}),
    ("TD-def-small-v0", {"allow_multiple_actions": True}),
    ("Pyboy-v0", {"observation": "ram"}),
    ("Pyboy-v0", {"observation": "rgb"}),
]


def weights(folder):
    return checkpoints.load(folder).arrays


def record(folder):
    return json.loads((folder / "run.json").read_text("utf-8"))


@pytest.mark.slow
@pytest.mark.parametrize(("env_id", "params"), [*EVERY_ID, *VARIANTS], ids=str)
def test_every_id_trains_and_its_checkpoint_plays(tmp_path, env_id, params, monkeypatch):
    params = params | {"max_steps": 12}
    folder = trained(tmp_path, env_id, **params)
    score = report("eval", env_id, folder, episodes=1, **params)["agents"][0]
    assert score["trained_on"]["steps_done"] == 32
    assert 1 <= score["length"]["value"] <= 12


@pytest.mark.slow
def test_disk_raising_is_solved_with_its_own_settings(tmp_path):
    command("train", DISK, "--out", tmp_path)
    assert report("eval", DISK, tmp_path, episodes=100)["agents"][0]["return"]["value"] > 0.8


def test_a_run_records_its_parameters_seeds_versions_and_curve(tmp_path, monkeypatch):
    import torch

    monkeypatch.undo()  # so that the curve is drawn
    trained(tmp_path, "diskraising-V0", "--seed", 3, "--learner=gamma=0.5", steps=64, max_steps=4)
    found = record(tmp_path / "seed3")
    assert (found["env_id"], found["seed"], found["steps_done"]) == (DISK, 3, 64)
    assert (found["all_params"]["max_steps"], found["settings"]["gamma"]) == (4, 0.5)
    assert found["versions"]["torch"] == torch.__version__
    rows = list(csv.DictReader((tmp_path / "seed3/curve.csv").open()))
    assert [int(row["steps"]) for row in rows] == [16, 32, 48, 64]
    assert all(float(row[name]) > 0 for row in rows for name in ("cpu_seconds", "steps_per_second", "entropy"))
    assert [float(row["mean_return"]) for row in rows] == pytest.approx([-0.004] * 4)
    assert (np.array(Image.open(tmp_path / "seed3/curve.png").convert("RGB")) == (0, 0x72, 0xB2)).all(2).any()
    assert all(name.startswith("body.") for name in weights(tmp_path / "seed3"))
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    logged = EventAccumulator(str(tmp_path / "seed3")).Reload().Scalars("entropy")
    assert [(event.step, event.value) for event in logged] == [
        (int(row["steps"]), pytest.approx(float(row["entropy"]))) for row in rows
    ]


def test_a_seed_fixes_the_weights(tmp_path):
    together = trained(tmp_path / "a", "TD-def-small-v0", "--seed", 1, 0)
    assert_same(weights(together), weights(trained(tmp_path / "b", "TD-def-small-v0")))
    assert not np.array_equal(*(weights(tmp_path / f"a/seed{seed}")["body.embed.weight"] for seed in (0, 1)))


def test_training_never_draws_an_evaluation_seed(tmp_path, monkeypatch):
    from playfield._engine import batch

    drawn, seeded = [], batch.seeded
    monkeypatch.setattr(batch, "seeded", lambda seed: drawn.append(seed) or seeded(seed))
    trained(tmp_path, DISK, "--seed", 0, 1)
    trained(tmp_path, DISK, "--resume", "--seed", 0, "--learner=n_envs=3", steps=64)  # This needs new games.
    assert len(set(drawn)) == len(drawn) == 7
    assert min(drawn) == seeds.first_training_seed(0, 0) > seeds.EVALUATION[-1]
    assert record(tmp_path / "seed0")["first_game_seeds"] == [drawn[0], drawn[4]]


@pytest.mark.parametrize("env_id", [DISK, "DistributionLearning-v0"])
def test_resuming_keeps_the_weights_the_optimizer_and_the_curve(tmp_path, env_id):
    folder = trained(tmp_path, env_id, max_steps=4)
    before = weights(folder / "resume.npz")
    assert "done already" in command("train", env_id, "--out", tmp_path, "--resume")
    command("train", env_id, "--out", tmp_path, "--resume", "--steps", 64, "--learner=learning_rate=0")
    after = weights(folder / "resume.npz")
    assert_same(weights(folder), {name: before[name] for name in weights(folder)})
    assert (before["adam.0.step"], after["adam.0.step"]) == (2, 4)
    assert after["curve"][:, 0].tolist() == [16, 32, 48, 64]
    assert after["reward_scale"][2] == pytest.approx(64, abs=0.01)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "holds a run already"),
        (["--seed", 5, 0], "holds a run already"),
        (["--resume", "--set=max_steps=9"], "another game"),
        (["--resume", "--steps", 99, "--learner=width=8"], "another width"),
        (["--seed", 5, "--set=num_envs=4"], "--learner n_envs"),
        (["--seed", 5, "--learner=memory=4", "--learner=n_steps=9"], "multiple of chunk"),
        (["--seed", 5, "--learner=model=sparse"], "unknown model"),
        (["--seed", 5, "--self-play"], "no seat for an opponent"),
        (["--seed", 5, "--init", "absent.npz"], "no checkpoint at"),
        (["--seed", 5, "--network", "json:loads"], "not a subclass of torch.nn.Module"),
        (["--seed", 5, "--cpu-seconds", "nan"], "cpu_seconds must be"),
        (["--resume", "--init", "nothing.npz"], "another --init"),
        (["--resume", "--clone", "nothing"], "another --clone"),
        (["--seed", 5, "--team"], "several seats"),
        (["--resume", "--out", "mistyped"], "no seed's folder"),
        (["--seed", 5, "--learner=gama=0.9"], "did you mean 'gamma'"),
        (["--seed", 5, "--learner=gamma=2"], "gamma must be"),
        (["--seed", 5, "--learner=shaping=1"], "no measure of progress"),
        (["--seed", 5, "--learner=n_envs=65536", "--learner=n_steps=65536"], "GiB"),
        (["--seed", 5, "--set=max_step=9"], "did you mean 'max_steps'"),
        (["--seed", 5, "--set=flat=False"], "flat cannot"),
    ],
)
def test_a_refused_run_changes_nothing(tmp_path, arguments, message):
    trained(tmp_path, DISK)
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
    assert message in command("train", DISK, "--out", tmp_path, *arguments, status=2)
    assert {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")} == before


def test_resuming_trains_a_late_seed_like_the_first_and_records_what_changed(tmp_path):
    trained(tmp_path, DISK, "--learner=gamma=0.5", max_steps=50)
    command("train", DISK, "--out", tmp_path, "--resume", "--seed", 0, 1, "--set=max_steps=50")
    first, late = record(tmp_path / "seed0"), record(tmp_path / "seed1")
    assert all(first[key] == late[key] for key in ("settings", "all_params", "steps_done"))
    assert report("eval", DISK, tmp_path, max_steps=50)["notes"] == []
    command("train", DISK, "--out", tmp_path, "--resume", "--seed", 0, "--steps", 48, "--learner=gamma=0.1")
    assert record(tmp_path / "seed0")["earlier_settings"] == [{"until_step": 32, "steps": 32, "gamma": 0.5}]
    (note,) = report("eval", DISK, tmp_path, max_steps=50)["notes"]
    assert "differ in steps, gamma" in note


@pytest.mark.slow
def test_a_game_boy_run_needs_a_reward_and_keeps_to_its_rule_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(pyboyenv.STAR_CATCH, "my.gb")
    assert "no reward rule" in command("train", "Pyboy-v0", "--set=game=my.gb", status=2)
    rule = "[[reward]]\naddress = 0xC000\ntype = 'increase'\nvalue = 1"
    (tmp_path / "my.toml").write_text(rule)
    folder = trained(tmp_path, "Pyboy-v0", game="my.gb", rules="my.toml", max_steps=5)
    assert report("eval", "Pyboy-v0", folder, game="./my.gb", rules="my.toml", max_steps=5)["notes"] == []
    (tmp_path / "my.toml").write_text(rule + "00")
    assert "differs in rules" in command("train", "Pyboy-v0", "--out", tmp_path, "--resume", status=2)
    assert "rules=" in report("eval", "Pyboy-v0", folder, game="my.gb", rules="my.toml", max_steps=5)["notes"][0]


@pytest.mark.parametrize("env_id", ["TD-def-small-v0", "TD-2p-small-v0", "gym-generals-v0"])
def test_a_boards_cells_are_where_the_game_has_them(env_id):
    """Every move that the mask allows starts on a cell that the planes show as free, or as the player's own."""
    env = gymnasium.make(env_id, flat=True)
    observation, _ = env.reset(seed=0)
    for _ in range(4):
        observation, *_ = env.step(env.empty_action())
    board = training_for(env_id, "dense").board(env.game)
    planes = np.reshape(observation[board.key] if board.key else observation, board.shape)
    moves = env.action_masks()[board.first_move : -1]
    cells = moves.reshape(-1, board.moves).any(1) if board.by_cell else moves.reshape(board.moves, -1).any(0)
    assert cells.any() and np.array_equal(cells, planes[3 if board.by_cell else 10].ravel() > 0)


def test_the_demo_plays_a_checkpoint_with_its_parameters(tmp_path):
    folder = trained(tmp_path, "TD-def-small-v0", max_steps=17)
    assert " 17  win" in command("demo", "TD-def-small-v0", "--agent", folder, "--render", "none")
    larger = ["TD-def-middle-v0", "--agent", folder / "checkpoint.npz", *settings({"max_steps": 11})]
    assert " 11  win" in command("demo", *larger, "--render", "none")
