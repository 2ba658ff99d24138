"""MAPPO: its arithmetic, that it learns, and its command."""

import csv
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from support import ROOT, environment, run_python

torch = pytest.importorskip("torch")

from eco_civ.mappo import evaluate, ppo, runs  # noqa: E402
from eco_civ.mappo.cli import main  # noqa: E402
from eco_civ.mappo.networks import SIGHT, Features  # noqa: E402
from eco_civ.mappo.trainer import ACTION_COLUMNS, Trainer  # noqa: E402

# Episodes do not end with the rollouts, so a checkpoint has to hold games in progress.
TINY = {"num_envs": 4, "rollout": 6, "chunk": 3, "minibatches": 2, "hidden": 8, "max_steps": 10}
FLAGS = [word for name, value in TINY.items() for word in (f"--{name}", str(value))] + ["--episodes", "3"]


@pytest.fixture(autouse=True)
def one_thread():
    torch.set_num_threads(1)


def rows_of(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_advantages_are_not_carried_over_an_episodes_end():
    rewards, values, ended = (
        torch.tensor([1.0, 2, 3]),
        torch.tensor([4.0, 8, 16, 32]),
        torch.tensor([False, True, False]),
    )
    assert ppo.advantages_of(rewards, values, ended, 0.5, 0.5).tolist() == [1 + 0.25 * -6, -6, 3]


def test_the_losses_take_the_worse_of_the_clipped_and_the_unclipped():
    ratios, advantages = torch.tensor([2, 2, 0.5, 0.5]), torch.tensor([1.0, -1, 1, -1])
    assert ppo.policy_loss(ratios.log(), torch.zeros(4), advantages, 0.2).tolist() == pytest.approx(
        [-1.2, 2, -0.5, 0.8]
    )
    losses = ppo.value_loss(torch.tensor([1.0, -1]), torch.zeros(2), torch.ones(2), 0.2)
    assert losses.tolist() == pytest.approx([0.32, 2])


def test_an_actor_gives_all_its_probability_to_legal_actions_and_sees_around_each_unit():
    trainer = Trainer(TINY | {"map_size": (7, 12), "max_steps": 50})
    for _ in range(4):
        trainer.advance()
    actor, mask = trainer.actors[1], trainer.env.action_masks()["player_1"]
    seen = actor.features(trainer.observations["player_1"], mask)
    log_probs, _ = actor(Features(*(part[None] for part in seen)), trainer.memory[:, 1], torch.zeros(1, 4).bool())
    assert np.array_equal(log_probs[0].exp() > 0, mask) and torch.allclose(log_probs.exp().sum(-1), torch.ones(1))
    centres = seen.units[..., 13:].unflatten(-1, (2 * SIGHT + 1, 2 * SIGHT + 1, -1))[:, :, SIGHT, SIGHT]
    living = seen.units[..., 2] > 0
    assert living.any() and torch.equal(centres[living][:, 7], seen.units[living][:, 3])  # the channel of its settlers


def test_chunks_carry_the_memories_with_which_they_were_played(monkeypatch):
    trainer, gaps, loss = Trainer(TINY | {"learning_rate": 1e-9}), [], ppo.policy_loss
    for actor in trainer.actors:
        actor.type_head.weight.data *= 300  # so that the memory matters

    def noted(new, old, *more):
        gaps.append((new - old).abs().max().item())
        return loss(new, old, *more)

    monkeypatch.setattr(ppo, "policy_loss", noted)
    for _ in range(3):
        trainer.advance()
    assert max(gaps) < 1e-4


def test_an_eliminated_player_is_left_out_until_its_next_episode():
    trainer = Trainer(TINY | {"map_size": (6, 11), "num_agents": 3, "num_envs": 1, "max_steps": 100})
    env, warlord = trainer.env, trainer.env.game.bot("warlord", 0)
    while not env.batch.state().players["eliminated"].any():
        actions = warlord(None, env.batch.state()) | {"player_0": env.game.empty_action()["player_0"]}
        trainer.observations = env.step({agent: [action] for agent, action in actions.items()})[0]
    trainer.advance(), trainer.advance()
    assert [round(sum(row[column] for column in ACTION_COLUMNS)) for row in trainer.log[3:]] == [0, 1, 1]
    assert trainer.log[3]["policy_entropy"] == trainer.log[3]["value_loss"] == 0


def test_it_learns_to_beat_the_random_player_on_unseen_seeds():
    trainer = Trainer({"max_steps": 20, "rollout": 20, "num_envs": 32, "hidden": 32})

    def least_and_most(player):
        mean, margin = evaluate.interval(evaluate.against_random(trainer, player, 60)[:, 0])
        return mean - margin, mean + margin

    untrained = least_and_most("mappo")
    for _ in range(15):
        trainer.advance()
    assert least_and_most("mappo")[0] > max(untrained[1], least_and_most("random")[1])


def test_the_command_writes_a_log_and_plots_and_compares(tmp_path, capsys):
    assert main(["--out", str(tmp_path), "--steps", "1e2", "--k3", "0", *FLAGS]) == 0
    printed = capsys.readouterr()
    assert "100%" in printed.err and all(f"\n{player} " in printed.out for player in evaluate.PLAYERS)
    names = {"checkpoint.pt", "log.csv", "return.png", "reward_terms.png", "action_mix.png"}
    assert {path.name for path in tmp_path.iterdir()} == names
    rows = rows_of(tmp_path / "log.csv")
    assert [row["episodes"] for row in rows[::2]] == list("04044") and rows[0]["return"] == ""
    terms = [float(value) for name, value in rows[-1].items() if name.startswith("term_")]
    assert float(rows[-1]["return"]) == pytest.approx(sum(terms), 1e-4) and rows[-1]["term_tiles_revealed"] == "0"
    assert main(["evaluate", str(tmp_path), "--episodes", "3"]) == 0
    assert capsys.readouterr().out in printed.out


def test_a_killed_run_goes_on_as_if_it_had_never_stopped(tmp_path):
    killed, whole = tmp_path / "killed", tmp_path / "whole"
    command = [sys.executable, "-m", "eco_civ.mappo", "--out", killed, "--checkpoint-every", "1", *FLAGS]
    with subprocess.Popen(command, cwd=ROOT, env=environment(), stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not (killed / "checkpoint.pt").exists():
            time.sleep(0.02)
        process.send_signal(signal.SIGKILL)
    steps = runs.load(killed / "checkpoint.pt", {})[0].steps + 72
    resumed, straight = runs.train(killed, {"steps": steps})[0], runs.train(whole, TINY | {"steps": steps})[0]
    assert rows_of(killed / "log.csv") == rows_of(whole / "log.csv")
    assert all(map(torch.equal, resumed.networks.parameters(), straight.networks.parameters()))


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        (["--gamma", "1"], "holds a run with gamma=1e-05, not 1.0"),
        (["--num-agents", "7"], "from 2 to 6"),
        (["--chunk", "4"], "multiple of chunk"),
        (["--steps", "0.5"], "steps must be an integer"),
        (["--device", "abacus"], "cannot use the device 'abacus'"),
    ],
)
def test_bad_flags_are_refused_and_the_run_is_kept(tmp_path, capsys, flags, reason):
    runs.train(tmp_path, TINY | {"steps": 1}, progress=False)
    before = (tmp_path / "checkpoint.pt").read_bytes()
    assert main(["--out", str(tmp_path), *flags]) == 2 and reason in capsys.readouterr().err
    assert (tmp_path / "checkpoint.pt").read_bytes() == before


def test_a_rollout_too_large_for_memory_is_refused():
    with pytest.raises(ValueError, match="GiB"):
        Trainer({"map_size": (256, 256), "rollout": 10_000})


def test_a_damaged_foreign_or_newer_checkpoint_is_refused_and_runs_no_code(tmp_path):
    runs.train(tmp_path, TINY | {"steps": 1}, progress=False)
    path = tmp_path / "checkpoint.pt"
    good, saved = path.read_bytes(), torch.load(path, weights_only=True)
    middle = good.index(saved["networks"]["1.map_in.weight"].numpy().tobytes())

    class Code:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    for bad in (
        b"",
        b"text",
        good[:-100],
        good[:middle] + b"????" + good[middle + 4 :],
        [],
        Code(),
        saved | {"games": 1},
    ):
        path.write_bytes(bad) if isinstance(bad, bytes) else torch.save(bad, path)
        with pytest.raises(ValueError, match="damaged"):
            runs.load(path, {})
    assert not (tmp_path / "ran").exists()
    torch.save(saved | {"version": 2}, path)
    with pytest.raises(ValueError, match="version 2"):
        runs.load(path, {})


def test_the_study_trains_each_gamma_and_seed(tmp_path, capsys):
    sweep = ["--gammas", "10", "0", "--seeds", "2", "--jobs", "1", "--steps", "48"]
    assert main(["study", "--out", str(tmp_path), *sweep, *FLAGS]) == 0
    rows = rows_of(tmp_path / "study.csv")
    assert [(row["gamma"], row["seed"]) for row in rows] == [("0", "0"), ("0", "1"), ("10", "0"), ("10", "1")]
    trainer, _ = runs.load(tmp_path / "gamma-10.0-seed-1" / "checkpoint.pt", {})
    assert (trainer.config.gamma, trainer.settings.seed) == (10, 1)
    assert float(rows[3]["gdp"]) == pytest.approx(evaluate.play(trainer, ["mappo"] * 2, 3)[..., 1].mean(), 1e-4)
    assert (tmp_path / "study.png").exists() and "Resources destroyed" in capsys.readouterr().out
    for flags, reason in ((FLAGS[2:], "num_envs=4, not 64"), ([*FLAGS, "--steps", "24"], "a run of 48 rounds")):
        assert main(["study", "--out", str(tmp_path), *sweep, *flags]) == 2 and reason in capsys.readouterr().err
    assert rows_of(tmp_path / "study.csv") == rows


@pytest.mark.parametrize(("victim", "status", "reason"), [("worker", 2, "was killed"), ("study", 130, "Stopped")])
def test_a_study_ends_when_it_is_interrupted_or_a_worker_dies(tmp_path, capsys, victim, status, reason):
    def strike():
        while not (tmp_path / "gamma-1.0-seed-0" / "checkpoint.pt").exists():
            time.sleep(0.02)
        multiprocessing.active_children()[0].kill() if victim == "worker" else os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=strike, daemon=True).start()
    assert main(["study", "--out", str(tmp_path), "--gammas", "1", "--jobs", "1", "--steps", "1e9", *FLAGS]) == status
    assert reason in capsys.readouterr().err and not multiprocessing.active_children()


def test_without_pytorch_one_line_says_what_to_install():
    result = run_python(
        "-c", "import sys, runpy; sys.modules['torch'] = None; runpy.run_module('eco_civ.mappo', run_name='__main__')"
    )
    assert result.returncode == 1 and result.stderr.count("\n") == 1 and "eco_civ[train]" in result.stderr
