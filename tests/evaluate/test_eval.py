import json
import sys

import gymnasium
import numpy as np
import pytest
from learning import EVERY_ID, command, needs, report, trained
from support import ROOT, output_of

from playfield import agent_for
from playfield.evaluate import intervals
from playfield.replay import Replay

DISK, GENERALS, DEFENSE = "DiskRaising-v0", "gym-generals-v0", "TD-def-small-v0"
SMALL = {"grid_factory": {"grid_dims": (5, 5)}, "max_steps": 150}
MINE = """
import random
import numpy as np

def steady(observation):
    print("thinking")
    return 2

def legal(observation, info, mask, rng):
    assert not info["FailCode"]
    return rng.choice(np.flatnonzero(mask))

def unseeded(observation):
    return random.choice([2, np.random.randint(4)])

class Tiring:
    left = 30

    def act(self, observation):
        self.left -= 1
        return 2 if self.left > 0 else 0

tiring = Tiring()

def demanding(observation, weather):
    return 0

class Flat:
    flat = True

    def act(self, observation, rng):
        assert observation["observation"].ndim == 3
        return rng.choice(np.flatnonzero(observation["action_mask"]))

number = 3
"""


@pytest.fixture
def mine(own_module):
    own_module(MINE)


def test_the_scores_are_those_of_the_episodes_played_by_hand():
    found = report("eval", DEFENSE, "LEVEL0", episodes=40, max_steps=300)
    env, totals, wins = gymnasium.make(DEFENSE, max_steps=300), [], 0
    for seed in range(10**9, 10**9 + 40):
        agent, (observation, info) = agent_for(env, "level0", seed), env.reset(seed=seed)
        totals.append(0)
        while not env.outcome():
            observation, reward, _, _, info = env.step(agent(observation, info))
            totals[-1] += reward
        wins += env.outcome().result == "win"
    (score,) = found["agents"]
    assert (score["returns"], score["return"]["value"]) == (totals, pytest.approx(np.mean(totals)))
    assert [score[key]["count"] for key in ("wins", "losses", "draws")] == [wins, 40 - wins, 0]
    assert 0 < wins < 40


def test_the_table_shows_outcomes_only_where_the_game_has_them():
    rows = command("eval", DISK, "--agent", "random", "--agent", "reference", "--episodes", 10).splitlines()
    assert rows[3].split() == ["agent", "return", "wins", "losses", "draws", "length"]
    assert rows[5].startswith("reference") and "100% [72%, 100%]" in rows[5]
    rows = command("eval", "CartPole-v1", "--agent", "random", "--episodes", 1).splitlines()
    assert rows[3].split() == ["agent", "return", "length"] and "[" not in rows[4]


@pytest.mark.parametrize("case", {case.package: case for case in EVERY_ID}.values(), ids=str)
def test_every_games_bots_are_scored_and_their_replays_verify(case, tmp_path):
    agents = dict.fromkeys(["random", *case.make().game.bots])
    found = report("eval", case.env_id, *agents, episodes=2, more=["--replays", tmp_path], **case.params, max_steps=9)
    further = [f"{agent} on other starts" for agent in agents if case.make().game.unseen_starts()]
    assert [score["agent"] for score in found["agents"]] == [*agents, *further]
    assert len(list(tmp_path.glob("*.replay"))) == 2 * len(agents) and (tmp_path / "index.html").is_file()
    for path in tmp_path.glob("*.replay"):
        assert "as recorded" in command("replay", path, "--verify")


def test_one_game_played_again_and_again_gets_a_note_and_no_interval():
    found = report("eval", "LinkToThePastEnv-v0", "honest", "random", episodes=20)
    honest, random = (score["return"] for score in found["agents"])
    assert honest["low"] is None and random["low"] < random["high"]
    (note,) = found["notes"]
    assert note.startswith("honest had the same result 20 times") and "starts this game alike" in note


@pytest.mark.slow
@needs("torch")
def test_a_pool_of_maps_is_scored_beside_unseen_ones(tmp_path):
    def lengths(*agents, **pool):
        found = report("eval", GENERALS, *agents, **SMALL, **pool)["agents"]
        return {score["agent"]: score["length"]["value"] for score in found}

    both = lengths("hunter", num_maps=2)
    assert list(both) == ["hunter", "hunter on other maps"]
    assert both["hunter"] != both["hunter on other maps"] == lengths("hunter", first_map=2, num_maps=0)["hunter"]
    run = trained(tmp_path, GENERALS, "--learner=eval_episodes=2", **SMALL, num_maps=2)
    assert list(lengths(run)) == [str(run), f"{run} on its training maps"]
    scores = json.loads((run / "run.json").read_bytes())["scores"]
    assert {"wins against random", "wins against random on unseen maps"} < scores.keys()


def test_a_users_function_or_class_plays(mine):
    names = [f"mine:{name}" for name in ("steady", "Tiring", "tiring", "unseeded")]
    steady, by_class, by_object, unseeded = report("eval", DISK, *names)["agents"]
    assert steady["wins"]["count"] == by_class["losses"]["count"] == 3
    assert by_class["returns"] == by_object["returns"] and max(by_class["returns"]) < -1.03
    assert unseeded["returns"] == report("eval", DISK, "mine.py:unseeded")["agents"][0]["returns"]
    assert report("eval", DEFENSE, "mine:legal", max_steps=50)["agents"][0]["length"]["value"] == 50
    assert "win" in command("demo", DISK, "--agent", "mine:steady", "--render", "none")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--agent", "referense"], "did you mean 'reference'"),
        (["--agent", "absent:act"], "No module named 'absent'"),
        (["--agent", "mine:absent"], "no attribute 'absent'"),
        (["--agent", "mine:number"], "not callable"),
        (["--agent", "mine:demanding"], "weather"),
        (["--episodes", 10**9], "episodes must be"),
        (["--set", "max_step=3"], "did you mean 'max_steps'"),
    ],
)
def test_bad_input_is_refused_before_any_episode(mine, tmp_path, arguments, message):
    assert message in command("eval", DISK, "--agent", "random", "--replays", "saved", *arguments, status=2)
    assert not (tmp_path / "saved").exists()


@pytest.mark.slow
@needs("torch")
def test_a_folder_of_runs_is_each_of_them_and_their_mean(tmp_path):
    trained(tmp_path, DISK, "--seed", 10, 2, 0)
    found = report("eval", DISK, tmp_path)
    assert [score["trained_on"]["seed"] for score in found["agents"]] == [0, 2, 10]
    mean = found["over_runs"][0]["return"]
    assert mean["value"] == pytest.approx(np.mean([score["return"]["value"] for score in found["agents"]]))
    assert -2 < mean["low"] < mean["value"] < mean["high"] <= 1
    assert found["over_runs"][0]["draws"] == pytest.approx(intervals.rate(0, 9))
    assert "mean of 3 in" in command("eval", DISK, "--agent", tmp_path, "--episodes", 1)
    assert "holds 3 runs" in command("demo", DISK, "--agent", tmp_path, status=2)


@pytest.mark.slow
def test_a_tournament_plays_each_pair_from_both_seats_and_ranks_them(tmp_path):
    agents = "random", "hunter", "expander"
    found = report("tournament", GENERALS, *agents, episodes=12, more=["--replays", tmp_path], **SMALL)
    assert found["params"].keys() == SMALL.keys()
    assert [row["agent"] for row in found["agents"]] == ["hunter", "expander", "random"]
    matches = {(row["first"], row["second"]): row for row in found["matches"]}
    assert len(matches) == 6
    for row in found["agents"]:
        as_first = sum(match["wins"]["count"] for pair, match in matches.items() if pair[0] == row["agent"])
        as_second = sum(match["losses"]["count"] for pair, match in matches.items() if pair[1] == row["agent"])
        assert row["wins"]["count"] == as_first + as_second
        assert sum(row[key]["count"] for key in ("wins", "losses", "draws")) == 48
    replays = sorted(tmp_path.glob("*.replay"))
    assert len(replays) == 72
    for path in replays[::12]:
        Replay.load(path).verify()


@pytest.mark.slow
def test_each_entrant_of_a_tournament_gets_its_own_form_of_the_game(mine):
    found = report("tournament", GENERALS, "mine:Flat", "gym_generals:HunterAgent", **SMALL)
    hunter, flat = found["agents"]
    assert flat["agent"] == "mine:Flat" and hunter["wins"]["count"] > 3


@needs("torch")
def test_a_team_enters_a_game_whose_seats_differ(tmp_path):
    attacker, defender = (trained(tmp_path / side, f"TD-{side}-small-v0") for side in ("atk", "def"))
    arguments = "tournament", "TD-2p-small-v0", "--episodes", 1, "--set", "max_steps=40", "--agent", "level3"
    assert command(*arguments, "--agent", f"{attacker}+{defender}").count("50% [") == 4  # The defender always holds.
    assert "does not fit this game or seat" in command(*arguments, "--agent", defender, status=2)


def test_a_tournament_needs_two_agents_and_a_game_for_two():
    assert "two different agents" in command("tournament", GENERALS, "--agent", "random", "--agent", "random", status=2)
    assert "gym_generals" in command("tournament", DISK, "--agent", "random", "--agent", "reference", status=2)


@pytest.mark.parametrize(
    ("arguments", "missing", "extra"),
    [
        (["train", DISK], "torch", "train"),
        (["eval", DISK, "--agent", ROOT / "tests/learn/disk-raising-v1.npz"], "torch", "train"),
        (["eval", DISK, "--agent", "random", "--ray"], "ray", "ray"),
    ],
)
def test_without_an_extra_one_line_says_what_to_install(monkeypatch, arguments, missing, extra):
    monkeypatch.setitem(sys.modules, missing, None)
    (line,) = command(*arguments, status=2).splitlines()
    assert f'pip install ".[{extra}]"' in line


@pytest.mark.slow
def test_scripted_players_are_scored_without_importing_an_extra():
    code = f"""
import sys, gym_toys, playfield.cli
playfield.cli.main(["eval", "{DISK}", "--agent", "reference", "--episodes", "2"])
print(sorted({{"torch", "ray", "stable_baselines3", "matplotlib"}} & set(sys.modules)))"""
    assert output_of(code).endswith("\n[]")


def test_an_error_in_an_agents_own_code_keeps_its_traceback(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", [path for path in sys.path if path])
    (tmp_path / "faulty.py").write_text("def bug(observation):\n    return int('x')")
    with pytest.raises(RuntimeError, match="faulty:bug failed") as caught:
        command("eval", "DiskRaising-v0", "--agent", "faulty:bug")
    assert "invalid literal" in str(caught.value.__cause__)


def test_a_games_own_measures_are_means_over_the_episodes_that_have_them(monkeypatch):
    given = iter([{"luck": 1, "rare": 7}, {"luck": 2}, {"luck": 6}] * 2)
    monkeypatch.setattr("gym_alttp_gridworld.game.Gridworld.measures", lambda *_: next(given))
    luck, rare = report("eval", "LinkToThePastEnv-v0", "random", episodes=3)["agents"][0]["measures"].values()
    assert (luck["value"], rare["value"]) == (3, 7)
    printed = command("eval", "LinkToThePastEnv-v0", "--agent", "random", "--episodes", "3")
    assert [line.split() for line in printed.splitlines()[-2:]] == [["luck", "3.00"], ["rare", "7.00"]]
