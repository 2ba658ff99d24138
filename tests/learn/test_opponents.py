"""Self-play, opponents, warm starts, the user's own network, and imitation."""

import json
import shutil
import sys

import gymnasium
import numpy as np
import pytest
from learning import TINY, command, needs, report, settings, trained
from support import assert_same

from playfield.learn import checkpoints

pytestmark = needs("torch")
GENERALS, DISK = "gym-generals-v0", "DiskRaising-v0"
SMALL = {"grid_factory": {"grid_dims": (5, 5)}, "max_steps": 12}
FREE_OPENING = "--learner=model=candidates"  # The default model leaves no choice in so short a game.
MINE = """
import torch
from gym_generals import Agent

asked = []

class Counter(Agent):
    def act(self, observation):
        asked.append(int(observation["observation"]["timestep"]))
        return {"pass": 1, "cell": (0, 0), "direction": 0, "split": 0}

class Linear(torch.nn.Module):
    def __init__(self, encoder, settings):
        super().__init__()
        self.layer = torch.nn.Linear(encoder.shapes["observation"][0], encoder.outputs + 1)

    def forward(self, inputs):
        outputs = self.layer(inputs["observation"])
        return outputs[:, 1:], outputs[:, 0]
"""


def arrays(path):
    return checkpoints.load(path).arrays


def test_self_play_resumes_with_its_pool_and_keeps_the_best_and_the_last(tmp_path):
    more = "--self-play", "--learner=pool_share=0.5", "--learner=pool_every=1", "--learner=eval_episodes=2"
    run = trained(tmp_path, GENERALS, *more, FREE_OPENING, "--eval-every", 16, "--keep", 2, steps=48, **SMALL)
    before = arrays(run / "resume.npz")
    assert before["pool/scores"].shape == (4, 1)
    assert np.array_equal(before["pool/3/player/body.embed.weight"], before["body.embed.weight"])
    assert not np.array_equal(before["pool/2/player/body.embed.weight"], before["body.embed.weight"])
    command("train", GENERALS, "--out", tmp_path, "--resume", "--steps", 64)
    after = arrays(run / "resume.npz")
    members = [name for name in before if name.startswith("pool/") and name != "pool/scores"]
    assert len(after["pool/scores"]) == 5 and all(np.array_equal(after[name], before[name]) for name in members)
    assert {path.stem for path in run.glob("*.npz")} == {"best", "checkpoint", "resume", "step48", "step64"}
    assert "score: wins against hunter" in (run / "curve.csv").read_text()


def test_two_unlike_sides_train_against_each_other_and_share_a_checkpoint(tmp_path):
    run = trained(tmp_path, "TD-2p-small-v0", "--self-play", "--learner=n_envs=8", max_steps=30)
    assert checkpoints.load(run).sides == ["Attacker", "Defender"]
    assert len(report("tournament", "TD-2p-small-v0", run, "level0", episodes=1, max_steps=11)["matches"]) == 2


def test_each_episode_draws_one_of_the_opponents(tmp_path, own_module):
    own_module(MINE)
    first = trained(tmp_path / "first", GENERALS)
    opponents = [f"--opponent={name}" for name in ("mine:Counter", " Hunter", first)]
    trained(tmp_path / "mixed", GENERALS, *opponents, steps=240, **SMALL | {"max_steps": 4})
    asked = sys.modules["mine"].asked
    assert 40 < len(asked) < 140 and abs(asked.count(0) - asked.count(3)) <= 3
    resume = "train", GENERALS, "--out", tmp_path / "mixed", "--resume", "--steps", 256
    assert "only if you name it again" in command(*resume, status=2)
    command(*resume, *opponents)
    assert "did you mean 'hunter'" in command("train", GENERALS, "--opponent=huntr", status=2)
    assert "did you mean" in command("train", GENERALS, "--eval-every=999999", "--eval-opponent=huntr", status=2)
    assert "takes no exec: agents" in command("train", GENERALS, "--opponent=exec:true", status=2)
    assert not (tmp_path / "runs").exists()


def test_a_run_begins_from_the_weights_and_the_shape_of_another(tmp_path):
    first = trained(tmp_path / "first", DISK)
    command("train", DISK, "--init", first, "--steps", 0, "--out", tmp_path / "second")
    assert_same(arrays(tmp_path / "second"), arrays(first))
    assert "another width" in command("train", DISK, "--init", first, "--learner=width=9", status=2)
    assert "does not fit" in command("train", "CartPole-v1", "--init", first, "--out", tmp_path / "third", status=2)


def test_the_users_network_is_imported_only_where_it_is_named(tmp_path, own_module):
    own_module(MINE)
    run = trained(tmp_path, DISK, "--network", "mine:Linear")
    assert set(arrays(run)) == {"body.layer.weight", "body.layer.bias"}
    del sys.modules["mine"]
    for refused in (
        ("eval", DISK, "--agent", run),
        ("train", DISK, "--init", run),
        ("train", DISK, "--resume", "--out", "."),
    ):
        assert "imported only if you name it" in command(*refused, status=2)
    assert "mine" not in sys.modules
    assert report("eval", DISK, f"{run}@mine:Linear", episodes=1, max_steps=5)["agents"][0]["length"]["value"] == 5


@pytest.mark.parametrize(
    ("env_id", "name"), [("TD-def-small-v0", "level3"), (DISK, " Reference"), (GENERALS, "hunter")]
)
def test_expert_actions_win_and_leave_the_games_as_they_are(env_id, name):
    params = {GENERALS: SMALL | {"max_steps": 300}, DISK: {}}.get(env_id, {"max_steps": 300})
    envs = gymnasium.make_vec(env_id, 3, autoreset_mode="Disabled", **params)
    envs.reset(seed=0)
    while None in envs.call("outcome"):
        before, actions = envs.get_state(), envs.expert_actions(name)
        assert envs.get_state() == before and actions in envs.action_space
        envs.step(actions)
    assert [outcome.result for outcome in envs.call("outcome")] == ["win"] * 3


@needs("minari")
def test_a_dataset_holds_the_episodes_and_a_clone_learns_from_it(tmp_path, monkeypatch):
    import minari

    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "sets"))
    collect = "collect", DISK, "--agent", "reference", "--episodes", 4, "--dataset", "disk/reference-v0"
    assert "4 episodes" in command(*collect)
    assert "exists already" in command(*collect, status=2)
    assert list(minari.list_local_datasets()) == ["disk/reference-v0"]
    dataset = minari.load_dataset("disk/reference-v0")
    env, episode = dataset.recover_environment(), dataset[3]
    assert np.array_equal(env.reset(seed=3)[0], episode.observations[0])
    for step, action in enumerate(episode.actions):
        expected = episode.observations[step + 1], episode.rewards[step], episode.terminations[step]
        assert all(map(np.array_equal, env.step(action)[:3], expected))
    clone = "train", DISK, "--clone", "disk/reference-v0", "--steps", 0, "--learner=batch_size=64", "--out"
    command(*clone, tmp_path / "a")
    shutil.rmtree(tmp_path / "sets/disk/reference-v0/replays")  # as if it were made elsewhere
    command(*clone, tmp_path / "b")
    assert_same(arrays(tmp_path / "a"), arrays(tmp_path / "b"))
    assert checkpoints.load(tmp_path / "a").record["imitation"]["sides"]["player"]["loss"] < 0.7


@needs("minari")
def test_replays_of_two_seats_become_a_dataset_and_are_imitated(tmp_path, monkeypatch):
    import minari

    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "sets"))
    folder = tmp_path / "replays"
    report("tournament", GENERALS, "expander", "random", episodes=1, more=["--replays", folder], **SMALL)
    (folder / "cut.replay").write_bytes(b"\x1f\x8b")
    assert "4 episodes, 48 steps; 1 replays left out" in command(
        "collect", GENERALS, "--replays", folder, "--dataset=two-v0"
    )
    for episode in minari.load_dataset("two-v0"):
        assert episode.infos["action_mask"][np.arange(12), episode.actions].all() and (episode.actions < 200).any()
    command(
        "train", GENERALS, "--clone", folder, "--steps", 0, "--out", tmp_path, FREE_OPENING, *TINY, *settings(SMALL)
    )
    found = json.loads((tmp_path / "seed0/run.json").read_bytes())["imitation"]["sides"]["player"]
    assert found["steps"] == 48 and found["possible"] > 0.8
