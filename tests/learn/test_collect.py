"""`playfield collect`: what it stores, and what it leaves behind when it fails."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from learning import command, needs

from playfield._engine.game import Game
from playfield.learn.runs import seeds

pytestmark = needs("minari")
DISK = "collect", "DiskRaising-v0", "--dataset=disk-v0"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Minari's folder, by a relative path."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", "sets")
    return tmp_path / "sets"


def loaded(folder, name="disk-v0"):
    import minari

    return minari.MinariDataset(folder / name / "data")


def started(*arguments, before=""):
    code = f"import resource, sys; from playfield.cli import main; {before}sys.exit(main(sys.argv[1:]))"
    return subprocess.Popen([sys.executable, "-c", code, *arguments], stderr=subprocess.PIPE, text=True)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_an_illegal_action_is_stored_as_the_one_that_the_game_played(folder, monkeypatch):
    Path("spender.py").write_text("def act(observation, info):\n    return 2\n")
    monkeypatch.syspath_prepend(".")
    command(*DISK, "--agent=spender:act", "--set=flat=true", "--episodes=2")
    dataset = loaded(folder)
    episode, env = dataset[0], dataset.recover_environment()
    assert set(episode.actions) == {0, 2}
    assert episode.infos["action_mask"][np.arange(len(episode)), episode.actions].all()
    env.reset(seed=0)
    assert np.array_equal([env.step(action)[0] for action in episode.actions], episode.observations[1:])
    played = [notes["seed"] for notes in dataset.storage.get_episode_metadata([0, 1])]
    assert played == [0, 1] and not any(int(seed) in seeds.EVALUATION for seed in played)


def test_a_pool_of_maps_is_parsed_as_often_for_many_episodes_as_for_one(folder, monkeypatch):
    made, choose = [], Game.choose_maps
    monkeypatch.setattr(Game, "choose_maps", lambda *given, **named: made.append(1) or choose(*given, **named))
    pool = "collect", "gym-generals-v0", "--agent=expander", '--set=maps=["A..\\n...\\n..B"]', "--set=max_steps=3"
    command(*pool, "--episodes=1", "--dataset=one-v0")
    for_one = len(made)
    command(*pool, "--episodes=4", "--dataset=four-v0")
    assert len(made) == 2 * for_one > 0 and len(loaded(folder, "four-v0")) == 4


@pytest.mark.posix
def test_a_bot_that_cannot_start_is_an_error_and_leaves_nothing(folder):
    bot = f"--agent=exec:{sys.executable} missing.py"
    assert "missing.py" in command("collect", "GeneralsCompetition-v0", bot, "--dataset=bot-v0", status=2)
    assert not list(folder.iterdir())


def test_the_drafts_of_killed_commands_are_deleted_and_nothing_else(folder):
    from filelock import FileLock

    for name in (".playfield-draft-dead", ".playfield-draft-busy", ".draft-mine"):
        (folder / name).mkdir(parents=True)
        (folder / name / ".lock").touch()
    with FileLock(folder / ".playfield-draft-busy/.lock"):
        command(*DISK, "--agent=reference", "--episodes=1")
    assert sorted(path.name for path in folder.iterdir()) == [".draft-mine", ".playfield-draft-busy", "disk-v0"]


@pytest.mark.slow
@pytest.mark.posix
def test_a_write_that_fails_is_one_line_of_error_and_leaves_nothing(folder):
    limit = "import gym_toys, playfield; playfield.make('DiskRaising-v0').reset(); "
    limit += "resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000)); "
    with started(*DISK, "--agent=reference", "--episodes=500", before=limit) as process:
        said = process.communicate()[1]
    assert process.returncode == 2 and said.count("\n") == 1 and "File too large" in said, said
    assert not list(folder.iterdir())


@pytest.mark.slow
def test_a_kill_leaves_nothing(folder):
    with started(*DISK, "--agent=reference", "--episodes=10000") as process:
        try:
            wait_until(lambda: list(folder.glob(".*/disk-v0/data/*.hdf5")))
        finally:
            process.kill()
    wait_until(lambda: not list(folder.iterdir()))
