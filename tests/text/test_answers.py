"""How answers are read, and what is kept of them."""

import pytest

import playfield


def after(answer, env_id="gym-generals-v0"):
    env = playfield.make_text(env_id, grid="A....\n.#...\n.....\n....B", npc="expander")
    env.reset(seed=0)
    env.step("wait 10")
    return env.step(answer)


@pytest.mark.parametrize(
    "answer",
    [
        "Not <action>wait 3</action> but <action>move 0,0 to 0,2</action>. Done.",
        "I will go right.\r\n\r\n**Action:** `MOVE (0, 0) -> [0, 2]`.\r\n\r\n",
        "```\nmove from 0 0 to 0 2\n```",
        "< ACTION >\n```text\n1. move 0,0 right\n2. move 0,1 right\n```\n</Action>",
        "- move 0,0 right, then move 0\uff0c1\u00a0right",
    ],
)
def test_case_spacing_brackets_and_markdown_do_not_matter(answer):
    result = after(answer)
    assert result[0] == after("move 0,0 to 0,2")[0] and "row 0: *a2 a1 a4" in result[0]


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        ("", "no command"),
        ("move 0,0 right; dance", "'dance' is not a command"),
        ("wait -3", "not a command"),
        ("wait 2.5", "not a command"),
        ("<action>wait 4", "ends before </action>"),
        ("wait 1;" * 1001, "more than 1,000 commands"),
        ("9" * 100_000, "not a command"),
        ("<action>" * 20_000, "longer than 100,000"),
        ("move 0,0 up", "the edge is in the way"),
        ("move 2,2 up", "not its own"),
        ("move 0,0 to 9,9", "off the board"),
        ("move 0,0 right + move 0,0 down", "only one command"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_answer_costs_one_step_and_is_explained(answer, why):
    observation, *_, info = after(answer)
    assert why in observation and "row 0: *a6 ." in observation
    assert info["illegal_move"] and info["game_steps"] == 11


def test_news_ends_a_long_answer_early():
    observation, *_, info = after("wait 400")
    assert "News: an enemy is in sight." in observation and 10 < info["game_steps"] < 410


def test_an_answer_is_paid_the_sum_of_its_steps_and_ends_with_the_game():
    env = playfield.make_text("DiskRaising-v0")
    assert "Height 9." in env.reset(seed=0)[0]
    observation, reward, terminated, _, info = env.step("wait 2 x9")
    assert (reward, terminated, info["game_steps"]) == (pytest.approx(-1.008), True, 9)
    assert "the disk fell" in observation
    with pytest.raises(ValueError, match="a string"):
        env.step(0)


def test_the_games_own_refusal_is_passed_on():
    env = playfield.make_text("TD-atk-small-v0")
    assert "Money: attacker 0.0, defender 10.0." in env.reset(seed=0)[0]
    observation, *_, info = env.step("send 2 giants down road 0; wait 50")
    assert "not enough money" in observation and (info["illegal_move"], info["game_steps"]) == (True, 1)


def test_a_recording_keeps_each_answer_at_its_first_step(tmp_path):
    answers = ["<b>Patience</b>\nwait 3", "no idea", "wait 99"]
    with playfield.record(playfield.make_text("DiskRaising-v0"), tmp_path / "game.replay") as env:
        env.reset(seed=0)
        for answer in answers:
            env.step(answer)
    replay = playfield.Replay.load(env.paths[0])
    replay.verify()
    assert [(note[0], note[-1]) for note in replay.notes] == list(zip([0, 3, 4], answers, strict=True))
