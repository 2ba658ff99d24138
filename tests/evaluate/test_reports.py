"""What `eval` and `tournament` say is true, and what they save replaces nothing."""

import shlex
import sys

import pytest
from learning import command, report, settings
from support import ROOT

from gym_generals.competition import outside
from playfield.evaluate import jobs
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


def saved(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.replay")}


def test_eval_sets_no_parameter_that_it_does_not_name():
    assert report("eval", GENERALS, "random", episodes=1, max_steps=2)["params"] == {"max_steps": 2}
    heading = command("eval", "Pyboy-v0", "--agent=random", "--episodes=1", "--set=max_steps=2").splitlines()
    assert "noop_max=30" in heading[0] and "noop_max" in heading[1] and "max_steps" not in heading[1]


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


def test_a_tournament_builds_each_form_of_its_game_once(monkeypatch):
    made, make = [], jobs.make
    monkeypatch.setattr(jobs, "make", lambda *arguments: made.append(arguments[1].get("flat")) or make(*arguments))
    report("tournament", GENERALS, ROOT / "gym_generals/champion.npz", "expander", "random", episodes=11, max_steps=1)
    assert made == [None, True]


@pytest.mark.parametrize(("kind", "games"), [("eval", 1), ("tournament", 2)])
def test_a_bots_faults_and_forfeits_are_counted(kind, games, tmp_path, monkeypatch):
    monkeypatch.setattr(outside, "TURN", 10)
    (tmp_path / "bot.py").write_text(CARELESS)
    bot = f"exec:{shlex.join([sys.executable, '-S', '-u', str(tmp_path / 'bot.py')])}"
    rows = {row["agent"]: row for row in report(kind, COMPETITION, bot, "random", episodes=1, **APART)["agents"]}
    assert rows[bot]["faults"] == {"count": 2 * games, "kinds": {"malformed": 2 * games}}
    assert rows[bot]["forfeits"]["count"] == rows[bot]["losses"]["count"] == games
    assert "faults" not in rows["random"]
    table = command(kind, COMPETITION, "--agent", bot, "--agent=random", "--episodes=1", *settings(APART))
    header, row = (next(line for line in table.splitlines() if word in line) for word in ("faults", rows[bot]["label"]))
    assert row[: header.index("forfeits") + len("forfeits")].split()[-2:] == [str(2 * games), str(games)]
