"""The competition's protocol both ways: other programs as agents, and our players as other programs."""

import io
import json
import multiprocessing
import os
import shlex
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import numpy as np
import psutil
import pytest
from support import PLAYFIELD, environment

import gym_generals
import playfield
from gym_generals.bots.mind import Mind
from gym_generals.competition import outside, process, protocol, standalone, submission
from gym_generals.competition.export import export
from playfield.cli import main
from playfield.evaluate import Episode
from playfield.learn import checkpoints

pytestmark = pytest.mark.posix
ID, GRID = "GeneralsCompetition-v0", "A....\n#####\n....B"
_FRAMES = """
import os, subprocess, sys, time
player, height, width = map(int, input().split())
for turn in range(10**9):
    frame = [sys.stdin.readline() for _ in range(1 + 3 * height)]
    if not frame[-1]:
        break
    {}
"""


@pytest.fixture(autouse=True)
def patience(monkeypatch, tmp_path):
    """A busy machine must cause no faults. Tests of the clock set their own limit."""
    monkeypatch.setattr(outside, "TURN", 10)
    monkeypatch.setattr(process, "GRACE", 0.2)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def bot(each_turn):
    Path("bot.py").write_text(_FRAMES.format(each_turn), "utf-8")
    return f"exec:{shlex.quote(sys.executable)} -S -u bot.py"


def play(name, **params):
    env = playfield.make(ID, **{"grid": GRID, "max_steps": 60, **params})
    agent, episode = playfield.agent_for(env, name, 0), Episode(env, 0)
    episode.play([agent])
    return episode, agent._connection


def assert_gone(pids):
    assert pids
    deadline = time.monotonic() + 10
    while (left := [pid for pid in pids if runs(pid)]) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not left


def runs(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_bot_gets_unpadded_frames_and_its_answers_are_played():
    name = bot("open('log', 'a').write(f'{player} {height} {width}\\n' + ''.join(frame)); print(' 0 0  0 3 0\\r')")
    episode, judged = play(name, max_steps=3, pad_to=(6, 6))
    grids = "4 1 0 0 0\n2 2 5 5 5\n0 0 0 0 0\n" + "1 0 0 0 0\n0 0 0 0 0\n0 0 0 0 0\n" * 2
    assert Path("log").read_text().startswith(f"0 3 5\n0 1 1 1 1\n{grids}0 3 5\n1 ")
    assert episode.env.board()["owner"][0].tolist() == [0, 0, -1, -1, -1] and not judged.faults


@pytest.mark.parametrize(
    "each_turn",
    ["print('left')", "print('1 0 0 0')", "os.write(1, b'\\xff' * 10**6 + b'\\n')", "while True: print('0 0 0 0 0.5')"],
)
def test_the_50th_malformed_answer_forfeits(each_turn):
    episode, judged = play(bot(each_turn))
    assert (episode.length, str(episode.outcome), judged.faults) == (50, "loss: forfeited", {"malformed": 50})


def test_integers_out_of_range_are_a_pass_and_no_fault():
    episode, judged = play(bot("print(7, -1, 10**40, 9, 9)"))
    assert (episode.outcome.result, judged.faults) == ("draw", {})


@pytest.mark.parametrize("command", ["sleep 99", "exec 1>&-; sleep 99", "cat /dev/zero", "cat /dev/zero >&2"])
def test_a_bot_that_stops_reading_and_answering_forfeits_in_its_time(command, monkeypatch, capfd):
    monkeypatch.setattr(outside, "TURN", 0.002)
    episode, judged = play(f"exec:echo 1 0 0 0 0; {command}", grid=None)  # 50 such frames are more than a pipe holds
    assert (episode.length, judged.faults) == (51, {"late": 50})
    assert len(capfd.readouterr().err) < 2**20 + 1000


def test_a_silent_bot_is_an_error_however_short_the_game(monkeypatch):
    monkeypatch.setattr(outside, "FIRST_TURN", 0.1)
    monkeypatch.setattr(outside, "TURN", 0.002)
    with pytest.raises(ValueError, match="never answered: it wrote no line"):
        play("exec:sleep 99", max_steps=2)


def test_a_bot_that_starts_late_has_a_fault_for_each_turn_that_it_missed(monkeypatch):
    monkeypatch.setattr(outside, "FIRST_TURN", -20)  # two turns ago
    episode, judged = play(bot("print('0 0 0 3 0' if turn == 2 else '1 0 0 0 0')"), max_steps=5)
    assert judged.faults == {"late": 3} and (episode.env.board()["owner"] == 0).sum() == 1


def test_a_late_answer_is_never_played(monkeypatch):
    name = bot("turn == 4 and open('gate').read(); print('0 0 0 3 0' if turn == 4 else '1 0 0 0 0')")
    os.mkfifo("gate")
    env = playfield.make(ID, grid=GRID)
    (observation, info), agent = env.reset(seed=0), playfield.agent_for(env, name, 0)
    for turn in range(7):
        monkeypatch.setattr(outside, "TURN", 0.01 if turn == 4 else 10)
        if turn == 5:
            Path("gate").write_text("")
        observation, *_, info = env.step(agent(observation, info))
    agent.close()
    assert agent._connection.faults == {"late": 1} and (env.board()["owner"] == 0).sum() == 1


@pytest.mark.parametrize(
    ("each_turn", "reason"),
    [
        ("turn == 3 and os.kill(os.getpid(), 9); print('1 0 0 0 0')", "it exited"),
        ("turn == 3 and sys.exit(); print('1 0 0 0 0')", "it exited with status 0"),
        ("turn == 3 and sys.exit(125); print('1 0 0 0 0')", "it exited with status 125"),
        ("kept = turn == 3 and (b'x' * 2**27, time.sleep(99)); print('1 0 0 0 0')", "it passed the memory limit"),
    ],
)
def test_a_bot_that_ends_or_grows_too_large_forfeits_at_once(each_turn, reason, monkeypatch):
    monkeypatch.setattr(outside, "MOST_BYTES", 2**26)
    episode, judged = play(bot(each_turn))
    assert (episode.length, episode.total) == (4, -1) and judged.forfeit.startswith(reason)


_STUBBORN = "trap '' TERM HUP; (setsid sleep 99 & echo $! >pids); echo $$ >>pids; yes 1 0 0 0 0"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can find a process that has left its parent")
def test_no_process_is_left_after_a_game_nor_after_the_games_own_process_is_killed():
    play(f"exec:{_STUBBORN}")
    assert_gone(list(map(int, Path("pids").read_text().split())))
    Path("pids").unlink()
    arguments = ["demo", ID, "--render", "none", "--agent", "exec:" + _STUBBORN.replace("yes 1 0 0 0 0", "sleep 99")]
    with subprocess.Popen([sys.executable, *PLAYFIELD, *arguments], env=environment()) as game:
        while game.poll() is None and not (Path("pids").exists() and len(Path("pids").read_text().split()) == 2):
            time.sleep(0.05)
        game.send_signal(signal.SIGKILL)
    assert_gone(list(map(int, Path("pids").read_text().split())))


@pytest.mark.parametrize(
    ("env_id", "name", "message"),
    [
        (ID, "exec:no-such-program", "never answered: it exited with status 127"),
        (ID, "exec:echo usage; echo no weights >&2; exit 2", "status 2. Its standard error ends:\nno weights"),
        (ID, "exec:.", "has no run.sh"),
        (ID, "exec: ", "needs a command"),
        ("CartPole-v1", "exec:true", "only Playfield's own games"),
    ],
)
def test_a_command_that_cannot_play_is_refused(env_id, name, message, capsys):
    assert main(["eval", env_id, "--agent", name, "--episodes", "1"]) == 2
    assert message in capsys.readouterr().err


def test_a_tournament_seats_a_bot_and_its_replays_start_nothing(capsys):
    name = "EXEC:echo 1 0 0 0 0 | tee started"
    arguments = ["--agent", name, "--agent", "random", "--episodes", "1", "--replays", "games", "--json"]
    assert main(["tournament", ID, "--set", f"grid={GRID!r}", *arguments]) == 0
    winner, loser = json.loads(capsys.readouterr().out)["agents"]
    assert (winner["agent"], winner["wins"]["count"], loser["wins"]["count"]) == ("random", 2, 0)
    Path("started").unlink()
    first, second = sorted(Path("games").glob("*.replay"))
    playfield.Replay.load(first).verify()
    for opponent in ("exec:touch started", "exec:touch ./started"):
        forged = playfield.Replay.load(second, {"opponents": opponent})
        with pytest.raises(ValueError):
            forged.verify()
    assert not Path("started").exists()


ENTRY = {"build.sh": 'echo built >>"$BUILDS"; echo 1 0 0 0 0 >answer', "run.sh": 'yes "$(cat answer)"'}


@pytest.fixture
def builds(tmp_path, monkeypatch):
    """The log of the builds of `my entry`, a submission that is there as a folder and as two zips."""
    monkeypatch.setenv("BUILDS", str(tmp_path / "builds"))
    Path("my entry").mkdir()
    for name, text in ENTRY.items():
        Path("my entry", name).write_text(text)
    zipped("my entry.zip", ENTRY)
    zipped("nested/my entry.ZIP", {f"inner/{name}": text for name, text in ENTRY.items()})
    return tmp_path / "builds"


def zipped(name, files):
    Path(name).parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        for inner, text in files.items():
            archive.writestr(inner, text)
    return name


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    ["my entry", "'my entry/'", "my entry.zip", "nested/my entry.ZIP", "my entry/run.sh", "bash 'my entry/run.sh'"],
)
def test_a_submission_is_built_once_and_plays_in_its_own_folder(command, builds):
    for _ in range(2):
        episode, judged = play(f"exec:{command}", max_steps=2)
        assert (episode.outcome.result, judged.faults) == ("draw", {})
    assert builds.read_text() == "built\n" and outside.OutsideBot.short_name(command) == "my entry"


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("command", ["my entry", "my entry.zip"])
def test_workers_share_one_build(command, builds):
    workers = [multiprocessing.get_context("fork").Process(target=submission.launches, args=[command]) for _ in "ab"]
    for worker in workers:
        worker.start()
    submission.launches(command)
    for worker in workers:
        worker.join()
    assert builds.read_text() == "built\n" and [worker.exitcode for worker in workers] == [0, 0]


@pytest.mark.parametrize("command", ["bash entry/run.sh", "bash entry/run.sh answer"])
def test_a_script_whose_paths_are_meant_from_the_current_folder_plays(command):
    Path("entry").mkdir()
    Path("entry/run.sh").write_text('line=$(cat "${1:-answer}") && yes "$line"')
    Path("answer").write_text("1 0 0 0 0")
    episode, judged = play(f"exec:{command}", max_steps=2)
    assert (episode.outcome.result, judged.faults) == ("draw", {})


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"run.sh": "", "../outside": ""}, "lies outside its folder"),
        ({"run.sh": " " * 2000}, "unpacks to more than"),
        ({"bot.py": ""}, "has no run.sh"),
        ({"run.sh": "", "build.sh": "echo no compiler; exit 3"}, "status 3. Its output ends:\nno compiler"),
    ],
)
def test_a_zip_that_cannot_play_is_refused_each_time(files, message, monkeypatch):
    monkeypatch.setattr(submission, "MOST_UNPACKED", 1000)
    for _ in range(2):
        with pytest.raises(ValueError, match=message):
            submission.launches(zipped("bot.zip", files))
    assert not list(Path().rglob("outside"))


def test_a_standalone_bot_remembers_what_the_game_says_that_it_knows():
    env = gym_generals.competition_env(grid="A..#...\n.#...#.\n...#...\n.#....B")
    (observations, _), state, rng = env.reset(seed=0), env.batch.state(), np.random.default_rng(0)
    memory = Mind(env.game.shape)
    while env.agents and state.clock.steps < 400:
        text = protocol.frame(observations["player_0"]["observation"], env.game.shape)
        standalone.take_in(memory, protocol.read_frame(io.StringIO(text), 4))
        assert (memory.known == state.known[0]).all() and (memory.army == state.known_army[0]).all()
        actions = env.game.random_action(env.action_masks(), rng)
        scripted = {150: [0, 3, 6, 0, 0], 151: [2, 2, 6, 0, 0]}.get(state.clock.steps, [1, 0, 0, 0, 0])
        observations = env.step(actions | ({"player_1": scripted} if state.clock.steps < 152 else {}))[0]
    assert state.map.towns > 2


def test_a_standalone_bot_pads_its_map_as_the_game_does(monkeypatch, capsys):
    env, known = gym_generals.competition_env(grid=GRID, pad_to=gym_generals.competition_env().game.shape), []
    seen = env.reset(seed=0)[0]["player_0"]["observation"]
    monkeypatch.setattr(sys, "stdin", io.StringIO(protocol.greeting(0, (3, 5)) + protocol.frame(seen, (3, 5))))
    build_at_2_3 = 21 * 21 * 8 + 1 + 2 * 21 + 3
    standalone.serve(lambda mind: known.extend(mind.known) or build_at_2_3)
    assert known == env.batch.state().known[0].tolist() and capsys.readouterr().out == "2 2 3 0 0\n"


@pytest.mark.parametrize("player", ["Hunter", "builder", str(Path(gym_generals.__file__).with_name("champion.npz"))])
def test_an_exported_bot_wins_with_numpy_alone(player, tmp_path):
    assert main(["export-bot", player, "bot.zip"]) == 0
    zipfile.ZipFile("bot.zip").extractall("my bot")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "bare"], check=True)
    (packages,) = Path("bare").glob("lib/*/site-packages")
    for folder in Path(np.__file__).parent.parent.glob("numpy*"):
        (packages / folder.name).symlink_to(folder)
    name = f"exec:env -i PATH={shlex.quote(str(tmp_path))}/bare/bin:/usr/bin:/bin bash 'my bot/run.sh'"
    episode, judged = play(name, grid="A....\n.#.#.\n.....\n.#..B", max_steps=300)
    assert (episode.outcome.result, judged.faults) == ("win", {})


@pytest.mark.slow
def test_the_exported_champion_makes_the_moves_of_the_one_inside(monkeypatch):
    """Both take their best move, since they draw from different generators."""
    monkeypatch.setenv("PYTHON", sys.executable)
    env = playfield.make(ID, opponents="hunter", max_steps=120)
    champion = checkpoints.load(env.game.champion_file(0))
    champion.record["settings"]["greedy"] = True
    export(champion, Path("bot.zip"))
    boards = []
    for player in (champion, "exec:bot.zip"):
        agent, episode = playfield.agent_for(env, player, 0), Episode(env, 0)
        episode.play([agent])
        boards.append(env.board()["army"].tolist())
    assert boards[0] == boards[1] and env.batch.state().players["land"][0] > 30


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["huntr", "bot.zip"], "did you mean 'hunter'"), (["hunter", "bot.tar"], "must end in .zip")],
)
def test_a_refused_export_leaves_no_file(arguments, message, capsys):
    assert main(["export-bot", *arguments]) == 2
    assert message in capsys.readouterr().err and not list(Path().iterdir())
