import csv
import json
import shutil

import gymnasium
import numpy as np
import pytest
from learning import EVERY_ID, TINY, command, needs, report, settings, trained
from PIL import Image
from support import assert_same

import pyboyenv
from playfield.learn import checkpoints, seeds
from playfield.learn.settings import Settings, training_for

pytestmark = needs("sb3_contrib")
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


@pytest.mark.parametrize(("env_id", "params"), [*EVERY_ID, *VARIANTS], ids=str)
def test_every_id_trains_and_its_checkpoint_plays(tmp_path, env_id, params, monkeypatch):
    monkeypatch.setattr("playfield.learn.curves.draw", lambda *_: None)  # It takes longer than the run.
    params = params | {"max_steps": 12}
    folder = trained(tmp_path, env_id, **params)
    (score,) = report("eval", env_id, folder, episodes=1, **params)["agents"]
    assert score["trained_on"]["steps_done"] == 32
    assert 1 <= score["length"]["value"] <= 12


def test_disk_raising_is_solved_with_its_own_settings(tmp_path):
    command("train", DISK, "--out", tmp_path)
    assert report("eval", DISK, tmp_path, episodes=100)["agents"][0]["return"]["value"] > 0.8


def test_a_run_records_its_parameters_seeds_versions_and_curve(tmp_path):
    import torch

    trained(tmp_path, "diskraising-V0", "--seed", 3, "--learner=gamma=0.5", steps=64, max_steps=4)
    found = record(tmp_path / "seed3")
    assert (found["env_id"], found["seed"], found["steps_done"]) == (DISK, 3, 64)
    assert (found["all_params"]["max_steps"], found["settings"]["gamma"]) == (4, 0.5)
    assert found["versions"]["torch"] == torch.__version__
    rows = list(csv.DictReader((tmp_path / "seed3/curve.csv").open()))
    assert [int(row["steps"]) for row in rows] == [16, 32, 48, 64]
    assert [float(row["mean_return"]) for row in rows] == pytest.approx([-0.004] * 4)
    assert (np.array(Image.open(tmp_path / "seed3/curve.png").convert("RGB")) == (0, 0x72, 0xB2)).all(2).any()
    assert all(name.startswith("body.") for name in weights(tmp_path / "seed3"))


def test_a_seed_fixes_the_weights(tmp_path):
    together = trained(tmp_path / "a", "TD-def-small-v0", "--seed", 1, 0)
    assert_same(weights(together), weights(trained(tmp_path / "b", "TD-def-small-v0")))
    assert not np.array_equal(*(weights(tmp_path / f"a/seed{seed}")["body.embed.weight"] for seed in (0, 1)))


def test_training_never_draws_an_evaluation_seed(tmp_path, monkeypatch):
    from playfield import batch

    drawn, seeded = [], batch.seeded
    monkeypatch.setattr(batch, "seeded", lambda seed: drawn.append(seed) or seeded(seed))
    trained(tmp_path, DISK, "--seed", 0, 1)
    trained(tmp_path, DISK, "--resume", steps=64)
    assert len(set(drawn)) == len(drawn) == 6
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


def test_an_interrupted_run_is_saved_and_resumed(tmp_path, monkeypatch):
    from playfield.learn.training_env import TrainingEnv

    calls, step = iter(range(20)), TrainingEnv.step

    def interrupted(self, actions):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return step(self, actions)

    with monkeypatch.context() as patch:
        patch.setattr(TrainingEnv, "step", interrupted)
        command("train", DISK, "--out", tmp_path, "--steps", 80, *TINY, status=130)
    assert record(tmp_path / "seed0")["steps_done"] == 32
    assert "stopped at 32 of 80 steps" in report("eval", DISK, tmp_path, episodes=1)["notes"][0]
    command("train", DISK, "--out", tmp_path, "--resume")
    assert record(tmp_path / "seed0")["steps_done"] == 80


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "holds a run already"),
        (["--seed", 5, 0], "holds a run already"),
        (["--resume", "--set=max_steps=9"], "another game"),
        (["--resume", "--steps", 99, "--learner=width=8"], "another width"),
        (["--seed", 5, "--set=num_envs=4"], "--learner n_envs"),
        (["--seed", 5, "--learner=n_envs=9", "--learner=n_steps=57"], "minibatch of one"),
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
    command("train", DISK, "--out", tmp_path, "--resume", "--steps", 48, "--learner=gamma=0.1")
    assert record(tmp_path / "seed0")["earlier_settings"] == [{"until_step": 32, "steps": 32, "gamma": 0.5}]
    (note,) = report("eval", DISK, tmp_path, max_steps=50)["notes"]
    assert "differ in steps, gamma" in note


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


def lessons(env_id, count, params, **chosen):
    from playfield.learn.training_env import TrainingEnv
    from playfield.learn.vec_env import native_batch

    envs = TrainingEnv(native_batch(env_id, count, params), training_for(env_id), Settings(**chosen))
    envs.reset(seed=0)
    return envs


def test_an_interval_is_one_action_and_then_empty_ones():
    envs, plain = lessons("TD-def-small-v0", 1, {"max_steps": 25}, interval=10), gymnasium.make("TD-def-small-v0")
    plain.reset(seed=0)
    build = np.flatnonzero(plain.action_masks())[:1]
    rewards = [plain.step(build[0] if step % 10 == 0 else plain.empty_action())[1] for step in range(25)]
    assert [envs.step(build)[1][0] for _ in range(3)] == pytest.approx([sum(rewards[i : i + 10]) for i in (0, 10, 20)])
    assert envs.finished == [(pytest.approx(sum(rewards)), "win")]


def test_shaping_reaches_the_learner_and_not_the_curve():
    envs = lessons("gym-generals-v0", 1, {"max_steps": 30}, shaping=50)
    batch, progress = envs.unwrapped.batch, training_for("gym-generals-v0").progress
    before = progress(batch.game, batch.states)
    paid = sum(envs.step(np.array([800]))[1][0] for _ in range(30))
    assert paid == pytest.approx(50 * (progress(batch.game, batch.states) - before)[0]) != 0
    assert envs.finished == [(0, "draw")]


def test_first_episodes_are_staggered_and_not_counted():
    from playfield.learn.vec_env import NativeVecEnv

    envs = NativeVecEnv(lessons("LinkToThePastEnv-v0", 4, {"max_steps": 8}))
    over = np.array([envs.step(np.zeros(4, int))[2] for _ in range(16)])
    assert [(np.flatnonzero(game) + 1).tolist() for game in over.T] == [[2, 10], [4, 12], [6, 14], [8, 16]]
    assert len(envs.envs.finished) == 5


@pytest.mark.parametrize("counts", [[7], [3, 3], [2, 5, 3]])
def test_choices_agree_with_sb3_contribs_distribution(counts):
    import torch
    from sb3_contrib.common.maskable.distributions import MaskableMultiCategoricalDistribution

    from playfield.learn.policies import Choices

    torch.manual_seed(0)
    logits = torch.randn(1, sum(counts)).expand(20_000, -1).contiguous()
    masks = np.tile(np.arange(sum(counts)) % 3 != 0, (20_000, 1))
    ours, theirs = Choices(counts), MaskableMultiCategoricalDistribution(counts)
    for each in ours, theirs:
        each.proba_distribution(logits).apply_masking(masks)
    drawn = ours.get_actions()
    assert torch.allclose(ours.log_prob(drawn), theirs.log_prob(drawn), atol=1e-5)
    assert torch.allclose(ours.entropy(), theirs.entropy(), atol=1e-5)
    assert torch.equal(ours.get_actions(deterministic=True), theirs.mode())
    for column, part, count in zip(drawn.T, theirs.distributions, counts, strict=True):
        shares = column.bincount(minlength=count) / len(column)
        assert torch.allclose(shares, part.probs[0], atol=0.015) and not shares[part.probs[0] == 0].any()


@pytest.mark.parametrize("env_id", ["TD-def-small-v0", "TD-2p-small-v0", "gym-generals-v0"])
def test_a_boards_cells_are_where_the_game_has_them(env_id):
    """Every move that the mask allows starts on a cell that the planes show as free, or as the player's own."""
    env = gymnasium.make(env_id, flat=True)
    observation, _ = env.reset(seed=0)
    for _ in range(4):
        observation, *_ = env.step(env.empty_action())
    board = training_for(env_id).board(env.game)
    planes = np.reshape(observation[board.key] if board.key else observation, board.shape)
    moves = env.action_masks()[board.first_move : -1]
    cells = moves.reshape(-1, board.moves).any(1) if board.by_cell else moves.reshape(board.moves, -1).any(0)
    assert cells.any() and np.array_equal(cells, planes[3 if board.by_cell else 10].ravel() > 0)


def test_the_demo_plays_a_checkpoint_with_its_parameters(tmp_path):
    folder = trained(tmp_path, "TD-def-small-v0", max_steps=17)
    assert " 17  win" in command("demo", "TD-def-small-v0", "--agent", folder, "--render", "none")
    larger = ["TD-def-middle-v0", "--agent", folder / "checkpoint.npz", *settings({"max_steps": 11})]
    assert " 11  win" in command("demo", *larger, "--render", "none")
