"""What each game tells of an episode."""

import json

import gymnasium
import numpy as np
import pytest
from support import CASES, SHORT, listed, play

import eco_civ
from playfield.replay import Note, Replay, lookup, record
from playfield.replay.narration import Narration
from playfield.replay.playback import Playback


def narrated(path):
    """The page's data, and its marks."""
    with Playback(Replay.load(path)) as played:
        narration = Narration(played)
        for _ in played.each_step():
            narration.note()
        data = json.dumps(narration.data() | {"facts": narration.cast.facts()}, allow_nan=False, default=int)
        return json.loads(data), {step: mark.words for step, mark in narration.marks}


def told(tmp_path, env, actions, players=(), **reset):
    with record(env, tmp_path / "game", players) as env:
        env.reset(**{"seed": 0} | reset)
        for action in actions:
            env.step(action)
    return narrated(tmp_path / "game")


def chart(data, title):
    (lines,) = (each["lines"] for each in data["charts"] if each["title"] == title)
    return {line["name"]: line["values"] for line in lines}


@pytest.mark.parametrize("case", CASES, ids=str)
def test_every_step_has_words_figures_and_the_reward_that_was_paid(case, tmp_path):
    with record(case.make(), tmp_path / "game", "someone") as env:
        results = play(env, SHORT)
    data, _ = narrated(tmp_path / "game")
    steps = len(data["moves"]) - 1
    assert all(moves and all(words for _, words, *_ in moves) for moves in data["moves"][1:])
    assert all(len(line["values"]) == steps + 1 for each in data["charts"] for line in each["lines"])
    callers = [player for player in data["players"] if player["playedBy"] == "someone"]
    assert [None, *(result[1] for result in results[1 : steps + 1])] in [player["rewards"] for player in callers]
    assert all(player["ending"] for player in callers)


@pytest.mark.slow
@pytest.mark.parametrize("make", listed("PARALLEL"))
def test_each_seat_of_a_parallel_game_has_its_own_player_rewards_and_ending(make, tmp_path):
    env, rng, paid = make(max_steps=SHORT), np.random.default_rng(0), []
    env = record(env, tmp_path / "game", [f"who {agent}" for agent in env.possible_agents])
    env.reset(seed=0)
    while env.agents:
        paid.append(env.step(env.game.random_action(env.action_masks(), rng))[1])
    for agent, player in zip(env.possible_agents, narrated(tmp_path / "game")[0]["players"], strict=True):
        assert (player["playedBy"], player["ending"]) == (f"who {agent}", str(env.outcome(agent)))
        assert sum(player["rewards"][1:]) == pytest.approx(sum(each.get(agent, 0) for each in paid))


def test_a_game_without_a_story_gets_its_numbers_and_its_info(tmp_path, monkeypatch):
    monkeypatch.setattr(lookup, "offered", lambda name: [])
    data, marks = told(tmp_path, gymnasium.make("gym-generals-v0", flat=True), [800, 0])
    assert data["moves"] == [[], [[0, "action 800", False, []]], [[0, "action 0", True, []]]] and not marks
    data, _ = told(tmp_path, gymnasium.make("DiskRaising-v0"), [0, 1])
    assert chart(data, "RealAct") == {"": [0, 0, 1]}
    assert (data["players"][0]["playedBy"], data["players"][0]["ending"]) == (None, "")


def test_tower_defense_tells_refusals_leaks_and_what_differs_from_the_id(tmp_path):
    env = gymnasium.make("TD-2p-small-v0", base_LP=2, attacker_init_cost=20)
    wave, idle = env.empty_action()["Attacker"], env.empty_action()
    wave[0, :3] = 0
    actions = [{"Attacker": wave, "Defender": 99}, idle | {"Defender": 55}, *[idle] * 30]
    data, marks = told(tmp_path, env, actions, options={"roads": [[[0, 0], [0, 1]]]})
    assert data["moves"][1] == [
        [0, "send 2 runner down road 0; 1 not sent down road 0: not enough money", True, [[[0, 0]]]],
        [1, "build arrow tower at (9, 9)", False, [[[9, 9]]]],
    ]
    assert data["moves"][2][1] == [1, "build arrow tower at (5, 5): not enough money", True, [[[5, 5]]]]
    assert marks == {chart(data, "Base life")[""].index(0): "2 enemies leak (2 runner), and the base falls"}
    assert [player["ending"] for player in data["players"]] == ["win: the base fell", "loss: the base fell"]
    changed = dict(data["facts"])["Changed parameters"]
    assert sorted(changed.split(", ")) == ["attacker_init_cost=20.0", "base_LP=2"]


def test_eco_tells_turns_by_seat_and_marks_a_new_city(tmp_path):
    found, absent = {"action_type": 2, "unit_id": 0}, {"action_type": 0, "unit_id": 3, "direction": 1}
    data, marks = told(tmp_path, eco_civ.env(num_agents=2, first_seat=0), [found, absent], ["mine", "yours"])
    ((seat, words, illegal, [[(y, x)]]),) = data["moves"][1]
    assert (seat, illegal) == (0, False) and words == f"found a city with settler 0 at x {x}, y {y}"
    assert marks == {1: f"mine founds a city at x {x}, y {y}"}
    assert data["moves"][2] == [[1, "move unit 3, which does not exist, right", True, []]]
    assert [values[-1] > 0 for values in chart(data, "GDP").values()] == [True, False]
    assert [player["playedBy"] for player in data["players"]] == ["mine", "yours"]


@pytest.mark.slow
@pytest.mark.parametrize("first_seat", range(4))
@pytest.mark.parametrize("env_id", ["EcoCivCommons-v0", "EcoCiv-v0"])
def test_eco_tells_each_round_as_if_the_caller_had_played_every_seat(tmp_path, env_id, first_seat):
    env = gymnasium.make(env_id, first_seat=first_seat, max_steps=12, opponents="green")
    data, _ = told(tmp_path, env, [env.empty_action()] * 12)
    assert [[move[0] for move in moves] for moves in data["moves"][1:]] == [[0, 1, 2, 3]] * 12
    assert all(words.startswith("found a city with settler 0") for _, words, *_ in data["moves"][1][1:])
    if env_id == "EcoCivCommons-v0":
        paid, state = np.array([player["rewards"][1:] for player in data["players"]]), env.batch.state()
        assert paid.sum(1) == pytest.approx(state.ledgers["income"])
        assert (paid[:, :3] == paid[:, :1]).all() and paid[1:, 0].all()  # A new city pays alike until a project ends.


@pytest.mark.parametrize("base_life", [1, None])
def test_tower_defense_counts_every_leak_by_type_whatever_life_the_base_has(tmp_path, base_life):
    env = gymnasium.make("TD-2p-small-v0", base_LP=base_life, attacker_init_cost=100, max_steps=20)
    wave, idle = env.empty_action()["Attacker"], env.empty_action()
    wave[0, :5] = 0
    _, marks = told(tmp_path, env, [idle | {"Attacker": wave}, *[idle] * 19], options={"roads": [[[0, 0], [0, 1]]]})
    assert list(marks.values()) == ["5 enemies leak (5 runner)" + ", and the base falls" * bool(base_life)]


def noted(tmp_path, notes, env_id="DiskRaising-v0"):
    with record(gymnasium.make(env_id), tmp_path / "game") as env:
        env.reset(seed=0)
        for note in notes:
            if note:
                env.annotate(note)
            env.step(0)
    return narrated(tmp_path / "game")


def test_notes_give_a_chart_its_greatest_fall_and_the_weighed_moves_in_words(tmp_path):
    options = [(np.int64(1), 0.5), ("think again", 0.25), ([77], 0.125)]
    data, marks = noted(
        tmp_path, [None, Note(3, options, "why not"), Note(2), Note(4), None, Note(1), Note(0.5), Note(9)]
    )
    assert chart(data, "Own estimate") == {"Agent": [None, 3, 2, 4, 4, 1, 0.5, 9]}
    assert marks == {6: "Agent's estimate has fallen most: from 4 at step 4 to 0.5"}
    words = ["push by 1 at a cost of 1", "think again", "[77], which is no move of this game"]
    assert data["notes"]["2"]["0"] == {
        "text": "why not",
        "options": [[w, [], o[1]] for w, o in zip(words, options, strict=True)],
    }
    assert not noted(tmp_path, [Note(1), Note(2)])[1]
    _, marks = noted(tmp_path, [Note(value) for value in [9] * 3 + [6] * 12 + [5] * 12 + [0]], "LinkToThePastEnv-v0")
    assert marks == {
        3: "Link's estimate has fallen: from 9 at step 2 to 6",
        27: "Link's estimate has fallen most: from 5 at step 26 to 0",
    }


@pytest.mark.parametrize("note", ["words", Note(np.nan), Note(text=3), Note(options=[1]), Note(options=[({}, 1)])])
def test_a_malformed_note_is_refused_and_loses_nothing(tmp_path, note):
    with pytest.raises(ValueError, match="a note must be"):
        noted(tmp_path, [Note(1), note])
    assert Replay.load(tmp_path / "game").notes == [[0, 0, 1, [], ""]]


def test_a_replay_with_answers_that_pack_very_well_opens_again(tmp_path):
    data, _ = noted(tmp_path, [Note(text="[{" * 10**5)])
    assert len(data["notes"]["1"]["0"]["text"]) == 2 * 10**5


def test_the_disk_tells_a_push_that_the_budget_cannot_pay(tmp_path):
    data, _ = told(tmp_path, gymnasium.make("DiskRaising-v0"), [3, 1])
    assert data["moves"][1:] == [
        [[0, "push by 20 at a cost of 10: the budget is too small", True, []]],
        [[0, "push by 1 at a cost of 1", False, []]],
    ]
