"""What `eval` and `tournament` say is true, and what they save replaces nothing."""

import gc
import shlex
import sys

import pytest
from learning import command, report, settings
from support import ROOT

from gym_generals.competition import outside
from playfield.envs import Game
from playfield.replay import Replay

GENERALS, COMPETITION = "gym-generals-v0", "GeneralsCompetition-v0"
SMALL = {"grid_factory": {"grid_dims": (5, 5)}, "max_steps": 20}
APART = {"grid": "A....\n#####\n....B", "max_steps": 9}
# It gives two answers that cannot be read, then two passes, and then ends.
CARELESS = """
player, height, width = map(int, input().split())
for answer in "what", "what", "1 0 0 0 0", "1 0 0 0 0":
    [input() for _ in range(1 + 3 * height)]
    print(answer)
input()
"""


@pytest.fixture
def careless(tmp_path, monkeypatch):
    monkeypatch.setattr(outside, "TURN", 10)
    (tmp_path / "bot.py").write_text(CARELESS)
    return f"exec:{shlex.join([sys.executable, '-S', '-u', str(tmp_path / 'bot.py')])}"


def saved(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.replay")}


def test_eval_sets_no_parameter_that_it_does_not_name():
    assert report("eval", GENERALS, "random", episodes=1, max_steps=2)["params"] == {"max_steps": 2}
    heading = command("eval", "Pyboy-v0", "--agent=random", "--episodes=1", "--set=max_steps=2").splitlines()
    assert "noop_max=30" in heading[0] and "noop_max" in heading[1] and "max_steps" not in heading[1]


@pytest.mark.slow
def test_a_second_evaluation_keeps_the_first_ones_replays(tmp_path):
    more = ["--replays", tmp_path]
    report("eval", GENERALS, "expander", episodes=2, more=more, **SMALL)
    first = saved(tmp_path)
    report("eval", GENERALS, "expander", episodes=2, more=more, **SMALL, npc="hunter")
    assert len(first) == 2 and len(saved(tmp_path)) == 4 and first.items() < saved(tmp_path).items()


def test_a_tournament_in_another_order_saves_no_game_twice(tmp_path):
    more = ["--replays", tmp_path]
    before = report("tournament", GENERALS, "expander", "random", episodes=2, more=more, **SMALL)
    first = saved(tmp_path)
    after = report("tournament", GENERALS, "random", "expander", episodes=2, more=more, **SMALL)
    assert len(first) == 4 and saved(tmp_path) == first
    assert all(row in before["agents"] for row in after["agents"])
    assert sorted(Replay.load(tmp_path / name).players[0] for name in first) == ["expander"] * 2 + ["random"] * 2


def test_a_tournament_builds_no_game_for_each_episode(monkeypatch):
    def built(episodes):
        games.clear()
        report("tournament", GENERALS, ROOT / "gym_generals/champion.npz", "random", episodes=episodes, max_steps=1)
        return len(games)

    games, build = [], Game.__init__
    monkeypatch.setattr(Game, "__init__", lambda game, config: games.append(config) or build(game, config))
    assert built(1) >= built(11) > 0


def test_tables_name_the_opponent_that_nobody_chose():
    short = GENERALS, "--agent=random", "--episodes=1", "--set=max_steps=2"
    assert report("eval", short[0], "random", episodes=1, max_steps=2)["opponents"] == ["random"]
    assert "\nagainst random, on seeds" in command("eval", *short)
    assert "gym-generals-v0, max_steps=2: random against random\n" in command("demo", *short, "--render=none")


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["eval", "tournament"])
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.posix
def test_a_bot_that_never_answers_gets_no_score(kind, tmp_path):
    agents = f"--agent=exec:{shlex.quote(sys.executable)} -S missing.py", "--agent=random"
    assert "missing.py" in command(kind, COMPETITION, *agents, "--replays", tmp_path, *settings(APART), status=2)
    gc.collect()
    assert not saved(tmp_path)


@pytest.mark.parametrize(("kind", "games"), [("eval", 1), ("tournament", 2)])
def test_a_bots_faults_and_forfeits_are_counted(kind, games, careless):
    rows = {row["agent"]: row for row in report(kind, COMPETITION, careless, "random", episodes=1, **APART)["agents"]}
    assert rows[careless]["faults"] == {"count": 2 * games, "kinds": {"malformed": 2 * games}}
    assert rows[careless]["forfeits"]["count"] == rows[careless]["losses"]["count"] == games
    assert "faults" not in rows["random"]
    table = command(kind, COMPETITION, "--agent", careless, "--agent=random", "--episodes=1", *settings(APART))
    header, row = (
        next(line for line in table.splitlines() if word in line) for word in ("faults", rows[careless]["label"])
    )
    assert row[: header.index("forfeits") + len("forfeits")].split()[-2:] == [str(2 * games), str(games)]


def test_an_opponents_faults_and_forfeits_are_counted(careless):
    found = report("eval", COMPETITION, "random", episodes=2, opponents=careless, **APART)
    (row,) = found["agents"]
    assert [row[key]["count"] for key in ("wins", "opponent_faults", "opponent_forfeits")] == [2, 4, 2]
    assert "faults" not in row and len(found["opponents"]) == 1
