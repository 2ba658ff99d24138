"""MAPPO as a configuration of the learner: that it learns, its checkpoints as players, and its commands."""

import csv
import os
import pickle
import signal
import subprocess
import sys
import time
import zipfile

import gymnasium
import numpy as np
import pytest
from support import ROOT, assert_same, environment, run_python

torch = pytest.importorskip("torch")

from eco_civ import offers  # noqa: E402
from eco_civ.config import BOTS  # noqa: E402
from eco_civ.mappo import runs  # noqa: E402
from eco_civ.mappo.cli import main  # noqa: E402
from eco_civ.mappo.evaluate import Arena, interval  # noqa: E402
from eco_civ.mappo.settings import SMALL_GAME, completed, config_of, flags_of, learner_settings  # noqa: E402
from eco_civ.mappo.tiles import SIGHT  # noqa: E402
from playfield import cli  # noqa: E402
from playfield._engine.seating import split_memories  # noqa: E402
from playfield.learn import Settings, Trainer, checkpoints, locked  # noqa: E402
from playfield.players.settings import training_for  # noqa: E402
from playfield.replay import Replay  # noqa: E402

# Episodes do not end with the rollouts, so a checkpoint has to hold games in progress.
SIZES = {"num_envs": 4, "rollout": 6, "minibatches": 2, "hidden": 8, "max_steps": 10}
TINY = SIZES | {"chunk": 3}
FLAGS = [word for name, value in TINY.items() for word in (f"--{name.replace('_', '-')}", str(value))] + [
    "--episodes",
    "3",
]
FLAGS_FOR_OPTIONS = [*FLAGS[:-4], *FLAGS[-2:], "--actor", "options"]


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    torch.set_num_threads(1)
    monkeypatch.setattr("playfield.learn.runs.curves.draw", lambda *_: None)


def trainer_for(flags):
    flags = completed(flags)
    chosen, config = Settings.build(learner_settings(flags)), config_of(flags)
    envs = offers.SELF_PLAY["EcoCiv-v0"](chosen.n_envs, **vars(config), num_threads=1, autoreset_mode="Disabled")
    trainer = Trainer(envs, training_for("EcoCiv-v0", chosen.model), chosen, 0)
    return trainer, envs


@pytest.fixture
def earlier_run(tmp_path):
    """A run of release 0.1.0, in a folder of its own."""
    with zipfile.ZipFile(ROOT / "tests/released/0.1.0.zip") as archive:
        archive.extractall(tmp_path, ["mappo/checkpoint.pt", "mappo/log.csv"])
    return tmp_path / "mappo"


def rows_of(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_an_actor_gives_all_its_probability_to_legal_actions_and_sees_around_each_unit():
    trainer, envs = trainer_for(TINY | {"map_size": (7, 12), "max_steps": 50})
    for _ in range(4):
        trainer.advance()
    learner = trainer.learners["player_1"]
    seen = learner.network.tensors(trainer.encoders[1].encode(envs.batch, None))
    chances = learner.network(seen, torch.tensor(learner.memory), torch.zeros(1, 4).bool())[0].exp()
    assert np.array_equal(chances > 0, envs.action_masks()["player_1"])
    assert torch.allclose(chances.sum(-1), torch.ones(1))
    centres = seen["units"][..., 13:].unflatten(-1, (2 * SIGHT + 1, 2 * SIGHT + 1, -1))[:, :, SIGHT, SIGHT]
    living = seen["units"][..., 2] > 0
    assert living.any() and torch.equal(centres[living][:, 7], seen["units"][living][:, 3])  # its settlers' channel


@pytest.mark.slow
def test_each_option_that_is_offered_is_a_legal_action():
    trainer, envs = trainer_for(SIZES | {"actor": "options", "num_envs": 16, "max_steps": 60})
    rng = np.random.default_rng(0)
    offered = np.zeros(12, bool)
    for _ in range(60):
        actions = {}
        for agent, encoder in zip(envs.agents, trainer.encoders, strict=True):
            seen = encoder.encode(envs.batch, None)
            games, options = seen["mask"].nonzero()
            assert envs.action_masks()[agent][games, seen["moves"][games, options].astype(int)].all()
            offered[options], actions[agent] = (
                True,
                encoder.decode(seen, (seen["mask"] + rng.random((16, 12))).argmax(1)),
            )
        envs.step(actions)
    assert offered.all()


def test_an_eliminated_player_is_left_out_until_its_next_episode():
    trainer, env = trainer_for(TINY | {"map_size": (6, 11), "num_agents": 3, "num_envs": 1, "max_steps": 100})
    warlord = env.game.bot("warlord", 0)
    while not (out := env.batch.state().players["eliminated"]).any():
        actions = warlord(None, env.batch.state()) | {"player_0": env.game.empty_action()["player_0"]}
        env.step({agent: [action] for agent, action in actions.items()})
    trainer.refresh()
    report = trainer.advance()
    shares = [[x for name, x in report.columns[agent].items() if name.startswith("share_")] for agent in env.agents]
    assert [round(sum(own)) for own in shares] == (~out).tolist()
    assert report.losses[env.agents[out.argmax()]] == {}


@pytest.mark.slow
@pytest.mark.parametrize("actor", ["tiles", "options"])
def test_it_learns_to_beat_the_random_player_on_unseen_seeds(tmp_path, actor):
    flags = {"actor": actor, "max_steps": 20, "rollout": 20, "num_envs": 32, "hidden": 32}
    untrained, _ = runs.train(tmp_path / "untrained", flags | {"steps": 1, "learning_rate": 1e-9})
    run, _ = runs.train(tmp_path, flags | {"steps": 15 * 640})

    def least_and_most(player):
        mean, margin = interval(Arena(run, 60).against(player, "random")[0][:, 0])
        return mean - margin, mean + margin

    assert least_and_most(run)[0] > max(least_and_most(untrained)[1], least_and_most("random")[1])


@pytest.mark.slow
def test_a_team_learns_from_the_mean_reward():
    rewards = []
    for team in (False, True):
        trainer, _ = trainer_for(SIZES | {"actor": "options", "team": team})
        trainer.advance()
        rewards.append(np.array([learner.rollout.rewards for learner in trainer.learners.values()]))
    own, shared = rewards
    assert (
        (own[0] != own[1]).any()
        and shared[0] == pytest.approx(own.mean(0), abs=1e-3)
        and (shared[0] == shared[1]).all()
    )


@pytest.mark.slow
@pytest.mark.parametrize("actor", [TINY, SIZES | {"actor": "options"}], ids=["tiles", "options"])
def test_a_run_is_an_opponent_and_plays_in_the_demo(tmp_path, actor):
    runs.train(tmp_path, actor | {"steps": 1})
    params = SMALL_GAME | {"max_steps": 8, "opponents": tmp_path}
    native, alone = (gymnasium.make_vec("EcoCiv-v0", 2, mode, **params) for mode in (None, "sync"))
    native.reset(seed=0), alone.reset(seed=0)
    for step in range(12):
        action = native.expert_actions("green")
        assert_same(native.step(action), alone.step(action))
        native = pickle.loads(pickle.dumps(native)) if step == 4 else native
    for ours, theirs in zip(native.get_state(), alone.call("get_state"), strict=True):
        (game, memories), (same_game, same_memories) = split_memories(ours), split_memories(theirs)
        assert game == same_game and memories.keys() == same_memories.keys()
        # A GRU's last digits depend on the size of its batch.
        assert all(np.allclose(memories[seat], same_memories[seat], atol=1e-5) for seat in memories)
    assert native.batch.actions.rows[:, -1].any()
    flags = ["--agent", str(tmp_path), "--set", f"opponents={tmp_path}", "--record", str(tmp_path / "game.replay")]
    assert cli.main(["demo", "EcoCiv-v0", "--render", "ansi", *flags]) == 0
    Replay.load(tmp_path / "game").verify()


def test_a_dense_checkpoint_of_seat_0_plays_any_seat(tmp_path):
    small = [
        word for name, value in {"map_size": "[6,6]", "max_steps": 8}.items() for word in ("--set", f"{name}={value}")
    ]
    learner = ["--learner", "model=dense", "--learner", "n_envs=2", "--learner", "n_steps=4", "--steps", "8"]
    assert cli.main(["train", "EcoCiv-v0", "--out", str(tmp_path), *small, *learner]) == 0
    env = gymnasium.make("EcoCiv-v0", map_size=(6, 6), opponents=str(tmp_path), first_seat=3)
    env.reset(seed=0)
    env.step(env.empty_action())
    assert not env.batch.state().reports["illegal"][3] and env.batch.state().players["turns"].all()
    with pytest.raises(ValueError, match="does not fit"):
        gymnasium.make("EcoCivCommons-v0", opponents=str(tmp_path))


@pytest.mark.slow
def test_the_command_writes_a_log_and_plots_and_compares(tmp_path, capsys, monkeypatch):
    assert main(["--out", str(tmp_path), "--steps", "1e2", "--k3", "0", *FLAGS]) == 0
    printed = capsys.readouterr()
    assert all(f"\n{player} " in printed.out for player in ("mappo", *BOTS))
    names = {"checkpoint.npz", "log.csv", "return.png", "reward_terms.png", "action_mix.png"}
    assert {path.name for path in tmp_path.iterdir()} >= names
    rows = rows_of(tmp_path / "log.csv")
    assert [row["episodes"] for row in rows[::2]] == list("04044") and rows[0]["return"] == ""
    terms = [float(value) for name, value in rows[-1].items() if name.startswith("term_")]
    assert float(rows[-1]["return"]) == pytest.approx(sum(terms), 1e-3) and rows[-1]["term_tiles_revealed"] == "0"
    threads, make = [], offers.SELF_PLAY["EcoCiv-v0"]
    monkeypatch.setitem(
        offers.SELF_PLAY, "EcoCiv-v0", lambda size, **more: threads.append(more["num_threads"]) or make(size, **more)
    )
    assert main(["evaluate", str(tmp_path), "--episodes", "3", "--threads", "2"]) == 0
    assert capsys.readouterr().out in printed.out and set(threads) == {2}
    with pytest.raises(SystemExit, match="2"):
        main(["evaluate", str(tmp_path), "--device", "cuda"])


@pytest.mark.slow
def test_a_killed_run_goes_on_as_if_it_had_never_stopped(tmp_path):
    killed, whole = tmp_path / "killed", tmp_path / "whole"
    command = [sys.executable, "-m", "eco_civ.mappo", "--out", killed, "--checkpoint-every", "1", *FLAGS]
    with subprocess.Popen(command, cwd=ROOT, env=environment(), stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not ((killed / "curve.csv").exists() and rows_of(killed / "curve.csv")):
            time.sleep(0.02)
        process.send_signal(signal.SIGKILL)
    steps = checkpoints.load(killed / "resume.npz").record["steps_done"] + 72
    (resumed, log), straight = runs.train(killed, {"steps": steps}), runs.train(whole, TINY | {"steps": steps})
    assert log == straight[1]
    assert_same(resumed.arrays, straight[0].arrays)


def test_an_earlier_releases_run_goes_on_with_its_log_and_its_rule(earlier_run):
    before = {path: path.read_bytes() for path in earlier_run.iterdir()}
    run, log = runs.train(earlier_run, {"steps": 96})
    assert (earlier_run / "log.csv").read_bytes().startswith(before[earlier_run / "log.csv"]) and len(log) == 12
    assert (earlier_run / "checkpoint.pt").read_bytes() == before[earlier_run / "checkpoint.pt"]
    assert run.record["all_params"]["first_seat"] == 0 and run.record["first_game_seeds"] == []
    assert checkpoints.load(earlier_run).record["steps_done"] == 96


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        (["--gamma", "1"], "holds a run with gamma=1e-05, not 1:"),
        (["--actor", "options"], "holds a run with actor=tiles, not options"),
        (["--tax", "1"], "the shaped game has no tax"),
        (["--map-size", "10", "11"], "holds a run with map_size=[10, 10], not [10, 11]"),
        (["--minibatches", "3"], "holds a run with minibatches=2, not 3"),
        (["--steps", "0.5"], "steps must be an integer"),
        (["--device", "abacus"], "cannot use the device 'abacus'"),
    ],
)
def test_bad_flags_are_refused_and_the_run_is_kept(tmp_path, capsys, flags, reason):
    runs.train(tmp_path, TINY | {"steps": 1})
    before = (tmp_path / "resume.npz").read_bytes()
    assert main(["--out", str(tmp_path), "--steps", "48", *flags]) == 2 and reason in capsys.readouterr().err
    assert (tmp_path / "resume.npz").read_bytes() == before


@pytest.mark.parametrize(("flags", "reason"), [({"num_agents": 7}, "from 2 to 6"), ({"chunk": 4}, "multiple of chunk")])
def test_a_new_run_with_bad_flags_leaves_no_folder(tmp_path, flags, reason):
    with pytest.raises(ValueError, match=reason):
        runs.train(tmp_path / "run", flags)
    assert not (tmp_path / "run").exists()


def test_the_same_flags_go_on_even_if_the_minibatches_do_not_divide_a_rollout(tmp_path):
    for steps in (24, 48):
        assert runs.train(tmp_path, TINY | {"minibatches": 7, "steps": steps})[0].record["steps_done"] == steps


@pytest.mark.parametrize(
    ("command", "name"), [("train", "log.csv"), ("study", "study.png"), ("commons", "commons.csv")]
)
def test_a_file_of_the_users_is_not_replaced(tmp_path, capsys, command, name):
    (tmp_path / name).write_text("mine")
    assert main([command, "--out", str(tmp_path)]) == 2 and "would replace" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_folder_in_use_is_refused(tmp_path, capsys):
    with locked(tmp_path):
        for command in ("train", "study", "commons"):
            assert main([command, "--out", str(tmp_path)]) == 2 and "another command" in capsys.readouterr().err


@pytest.mark.slow
def test_a_rollout_too_large_for_memory_is_refused():
    with pytest.raises(ValueError, match="GiB"):
        trainer_for({"map_size": (256, 256), "rollout": 10_000})


def test_a_damaged_or_foreign_checkpoint_of_an_earlier_release_is_refused_and_runs_no_code(tmp_path, earlier_run):
    path = earlier_run / "checkpoint.pt"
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
            checkpoints.load(path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.slow
def test_the_study_trains_each_gamma_and_seed(tmp_path, capsys):
    sweep = ["--gammas", "10", "0", "--seeds", "2", "--jobs", "1", "--steps", "48"]
    assert main(["study", "--out", str(tmp_path), *sweep, *FLAGS]) == 0
    rows = rows_of(tmp_path / "study.csv")
    assert [(row["gamma"], row["seed"]) for row in rows] == [("0", "0"), ("0", "1"), ("10", "0"), ("10", "1")]
    run = checkpoints.load(tmp_path / "gamma-10.0-seed-1")
    assert (flags_of(run)["gamma"], flags_of(run)["seed"]) == (10, 1)
    assert float(rows[3]["gdp"]) == pytest.approx(Arena(run, 3).play([run] * 2)[..., 1].mean(), 1e-4)
    assert (tmp_path / "study.png").exists() and "resources_destroyed" in capsys.readouterr().out
    for flags, reason in ((FLAGS[2:], "num_envs=4, not 64"), ([*FLAGS, "--steps", "24"], "a run of 48 rounds")):
        assert main(["study", "--out", str(tmp_path), *sweep, *flags]) == 2 and reason in capsys.readouterr().err
    assert rows_of(tmp_path / "study.csv") == rows


@pytest.mark.slow
def test_the_commons_study_trains_each_tax_and_a_team_and_mixes_them(tmp_path, capsys):
    sweep = ["--taxes", "4", "0", "--seeds", "2", "--jobs", "1", "--steps", "24", "--num-agents", "3"]
    assert main(["commons", "--out", str(tmp_path), *sweep, *FLAGS_FOR_OPTIONS]) == 0
    rows, mixes = rows_of(tmp_path / "commons.csv"), rows_of(tmp_path / "schelling.csv")
    assert [(row["team"], row["tax"]) for row in rows[::2]] == [("False", "0"), ("False", "4"), ("True", "0")]
    learnt = [row for row in mixes if row["players"] == "learnt" and row["seed"] == "0"]
    assert (learnt[0]["defector"], learnt[2]["cooperator"]) == (rows[0]["income"], rows[4]["income"])
    assert (tmp_path / "schelling.png").exists() and "\nteam " in capsys.readouterr().out


@pytest.mark.slow
def test_a_killed_study_leaves_no_workers(tmp_path):
    sweep = ["--gammas", "1", "--seeds", "2", "--jobs", "2", "--steps", "1e9", *FLAGS_FOR_OPTIONS]
    command = [sys.executable, "-m", "eco_civ.mappo", "study", "--out", tmp_path, *sweep]
    with subprocess.Popen(
        command, cwd=ROOT, env=environment(), stderr=subprocess.PIPE, start_new_session=True
    ) as study:
        while study.poll() is None and len(list(tmp_path.glob("*/checkpoint.npz"))) < 2:
            time.sleep(0.05)
        study.kill()
        try:
            study.communicate(timeout=60)  # The workers hold the pipe open for as long as they live.
        except subprocess.TimeoutExpired:
            os.killpg(study.pid, signal.SIGKILL)
            raise
    assert study.returncode == -signal.SIGKILL


def test_without_pytorch_one_line_says_what_to_install():
    result = run_python(
        "-c", "import sys, runpy; sys.modules['torch'] = None; runpy.run_module('eco_civ.mappo', run_name='__main__')"
    )
    assert result.returncode == 1 and result.stderr.count("\n") == 1 and "eco_civ[train]" in result.stderr
