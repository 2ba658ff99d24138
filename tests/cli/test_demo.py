import gymnasium
import numpy as np
import pytest
from desktop import running
from PIL import Image, ImageSequence
from support import CASES, play, run_python

from playfield._engine.registry import IDS
from playfield.cli import main
from playfield.players.built_in import random_agent


@pytest.fixture
def demo(capsys):
    def run(*arguments, status=0):
        assert main(["demo", "--render", "none", *map(str, arguments)]) == status
        return capsys.readouterr()

    return run


def episodes(out):
    return [line.split(maxsplit=4) for line in out.partition("outcome\n")[2].splitlines() if "mean" not in line]


@pytest.mark.parametrize(("flag", "side"), [("-d", "def"), ("-a", "atk"), ("-m", "2p")])
def test_a_flag_plays_its_side_to_the_end(demo, flag, side):
    out = demo(flag, "--seed", 4, "--episodes", 2).out
    assert out.startswith(f"TD-{side}-middle-v0")
    assert [row[:2] for row in episodes(out)] == [["1", "4"], ["2", "5"]]
    assert all("the base" in row[4] for row in episodes(out))
    assert episodes(demo(flag, "--seed", 5).out)[0][1:] == episodes(out)[1][1:]


@pytest.mark.parametrize("case", CASES[: len(IDS)], ids=str)
def test_every_id_plays(demo, case):
    settings = [f"--set={name}={value!r}" for name, value in (case.params | {"max_steps": 5}).items()]
    assert 1 <= int(episodes(demo(case.env_id, *settings).out)[0][3]) <= 5


def test_another_packages_environment_plays_whatever_the_case_of_its_id(demo):
    (row,) = episodes(demo(" cartpole-V1").out)
    assert float(row[2]) == int(row[3]) and row[4] == "terminated"


def test_random_agents_follow_another_packages_mask():
    env = gymnasium.make(next(env_id for env_id in gymnasium.registry if env_id.startswith("Taxi-")))
    agent, (observation, info) = random_agent(env, 0), env.reset(seed=0)
    for _ in range(100):
        action = agent(observation, info)
        assert info["action_mask"][action]
        observation, *_, info = env.step(action)


def test_settings_are_read_as_people_type_them(demo):
    out = demo("-d", "--set", " max_steps = 3", "--set", "base_LP=none", "--set", "flat=TRUE", "--render", "ansi").out
    assert "step 3/3, base cannot fall" in out


def test_list_names_every_id(demo):
    assert [line.split()[0] for line in demo("--list").out.splitlines()] == list(IDS)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["TD-def-smal-v0"], "did you mean 'TD-def-small-v0'"),
        (["TD-def-v0"], "map_size is required"),
        (["-d", "--set", "dificulty=2"], "did you mean 'difficulty'"),
        (["-d", "--agent", "level"], "did you mean 'level"),
        (["CartPole-v1", "--set", "nothing=1"], "nothing"),
        (["CartPole-v1", "--render", "ansi"], "no ansi render mode"),
        (["no_such_package:A-v0"], "cannot import"),
        (["-d", "--record", "game.png"], ".gif or .replay"),
        (["-d", "--record", "no/such/folder/game.gif"], "cannot write"),
        (["CartPole-v1", "--record", "game.replay"], "Playfield environment"),
    ],
)
def test_a_mistake_gets_one_line_and_a_non_zero_exit(demo, arguments, message):
    (line,) = demo(*arguments, status=2).err.splitlines()
    assert message in line


@pytest.mark.slow
def test_a_gif_holds_every_frame(demo, tmp_path):
    demo("TD-def-small-v0", "--seed", 1, "--set", "max_steps=25", "--record", tmp_path / "game.GIF")
    frames = [
        np.asarray(frame.convert("RGB"), int) for frame in ImageSequence.Iterator(Image.open(tmp_path / "game.GIF"))
    ]
    env = gymnasium.make("TD-def-small-v0", max_steps=25, render_mode="rgb_array")
    last = play(env, 24, seed=1)[-1]
    assert len(frames) == 26 and not last[3]
    assert np.abs(frames[24] - env.render()).mean() < 1


@pytest.mark.slow
def test_demo_py_says_that_there_is_no_display_and_plays_on():
    result = run_python("demo.py")
    assert (result.returncode, result.stderr) == (0, "")
    assert "no display" in result.stdout.splitlines()[0] and len(episodes(result.stdout)) == 1


@pytest.mark.slow
def test_closing_the_window_ends_the_demo_with_its_summary():
    with running("demo.py", "--episodes", 50) as program:
        program.wait_for_changes(3)
        assert episodes(program.quit("demo"))[-1][4] == "window closed"
