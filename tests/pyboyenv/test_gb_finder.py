"""The search, and the windows. No test here tells the search where anything is."""

import gymnasium
import numpy as np
import pytest
from desktop import running, until
from support import PLAYFIELD, run_python

from playfield.replay import Replay
from pyboyenv import Search
from pyboyenv.rule_file import append_rule, rule_set
from pyboyenv.rules import parse_rule


def score_on(screen, digits):
    """Read the four digits off the screen, as a person would."""
    lit = screen[2:10, 8:40, 0] > 128
    return int("".join(str(digits.index(cell.tolist())) for cell in np.hsplit(lit, 4)))


def digit_shapes(env):
    """The ten digits in the game's tiles. The first comes after ten other pictures."""
    rows = np.array(env.batch.state().console.memory[0x80A0:0x8140], np.uint8)[::2]
    return np.unpackbits(rows).reshape(10, 8, 8).astype(bool).tolist()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("variant", "copies"),
    [("plain", []), ("color", [(0xD000, "little", 2)]), ("battery", [(0xA000, "big", 1)])],
)
def test_the_score_is_found_from_what_the_screen_shows(roms, variant, copies):
    env = gymnasium.make("Pyboy-v0", game=roms[variant], frame_skip=4, actions="buttons")
    catcher = gymnasium.make("Pyboy-v0", actions="buttons").game.bot("catcher", 0)
    for _ in range(30):
        env.step(8)
    search, digits, last, score = Search(env), digit_shapes(env), 0, 0
    while score < 110:
        shown = score_on(env.step(catcher(None, env.batch.state()))[0], digits)
        if shown == last != score:  # The screen is a frame behind memory, so let it settle.
            search.narrow("increase")
            search.narrow(f"equals {shown}")
            score = shown
        last = shown
    found = [(each.address, each.order, each.bank) for each in search.candidates() if each.size == 2 and each.bcd]
    assert sorted(found) == sorted([(0xC000, "little", None), *copies])
    assert len(search) <= 1 + 2 * len(copies)  # A copy has a zero beside it, which may be a third byte.
    env.set_reward_rule(type="equals " + str(score), value=7, **search.candidates()[0].where)
    assert env.step(8)[1] >= 7


def test_the_lives_are_found_by_their_changes_alone():
    env = gymnasium.make("Pyboy-v0", frame_skip=80)
    env.step(16)
    search = Search(env)
    while not env.outcome():
        lost = ["Life lost", -1] in env.step(16)[4]["events"]
        search.narrow("decrease" if lost else "same")
    assert {each.address for each in search.candidates(None) if each.size == 1} == {0xC002}


def test_a_wrong_answer_loses_nothing():
    env = gymnasium.make("Pyboy-v0", frame_skip=80)
    env.step(16)
    search = Search(env)
    with pytest.raises(ValueError, match="nothing to undo"):
        search.undo()
    search.narrow("in 3, 4")
    before = search.candidates(None)
    for answer, words in (("changed", "no candidate"), ("smaller 3", "no candidate"), ("sane", "mean 'same'")):
        with pytest.raises(ValueError, match=words):
            search.narrow(answer)
    assert search.narrow("bigger 3") < len(before)
    search.undo()
    assert search.candidates(None) == before


def test_after_an_undo_a_change_is_counted_from_before_the_wrong_answer():
    env = gymnasium.make("Pyboy-v0", frame_skip=80)
    env.step(16)
    search = Search(env)
    while ["Life lost", -1] not in env.step(16)[4]["events"]:
        pass
    search.narrow("increase"), search.undo(), search.narrow("decrease")
    assert 0xC002 in {each.address for each in search.candidates(None) if each.size == 1}


def test_saving_a_rule_keeps_what_the_file_held_and_leaves_a_broken_file_alone(tmp_path):
    path, rule = tmp_path / "rules.toml", parse_rule({"address": 0xA000, "type": "in 1,2", "value": "Done", "bank": 0})
    path.write_text(mine := "[[reward]]\naddress = 1\ntype = 'increase'\nvalue = 2  # mine")
    append_rule(path, rule), append_rule(path, rule)
    assert path.read_text().startswith(mine) and rule_set(path).rules[1:] == (rule,)
    path.write_text("[[reward")
    with pytest.raises(ValueError, match=r"rules\.toml"):
        append_rule(path, rule)
    assert path.read_text() == "[[reward"


@pytest.mark.posix
def test_a_rule_file_that_is_a_link_stays_one(tmp_path):
    (tmp_path / "mine.toml").write_text("# mine\n")
    (tmp_path / "rules.toml").symlink_to("mine.toml")
    append_rule(tmp_path / "rules.toml", rule := parse_rule((0xC000, "increase", 1)))
    assert (tmp_path / "rules.toml").is_symlink() and rule_set(tmp_path / "mine.toml").rules == (rule,)


@pytest.mark.slow
def test_the_window_finds_the_basket_and_saves_rules_and_a_start_state(tmp_path):
    (tmp_path / "start.state").write_bytes(b"an earlier one")
    with running("-m", "pyboyenv.finder", "--out", tmp_path) as window:

        def steer(key, edge):
            """Hold the key until the basket is at that edge of the screen."""
            window.xdotool("keydown", key)
            until(lambda: (window.screen()[396:399, edge] == 153).all())

        window.keys("minus", "minus")  # A quarter of the speed leaves a busy machine time before the third rock.
        steer("Left", 1)
        window.xdotool("keyup", "Left")
        window.keys("0", "space")
        steer("Right", 478)
        window.keys("p", "u", "9", "9", "9", "9", "9", "space", "1", "3", "7", "BackSpace", "6", "space")
        window.keys("Tab")
        window.click(600, 74)
        window.keys("r", "l", "0", "e", "k")
        until((tmp_path / "start-2.state").exists)
        printed = window.quit("finder")
    assert (tmp_path / "start.state").read_bytes() == b"an earlier one"
    env = eval(printed, {"gymnasium": gymnasium})
    assert [(rule["address"], rule["type"]) for rule in env.game.params()["rules"]] == [
        (0xC004, kind) for kind in ("increase", "decrease", "equals 0")
    ]
    # Right was down when the state was saved, and would cancel left if it still were.
    assert [env.step(action)[1] for action in (2, 10, 3)] == [-1, 0, 2]


@pytest.mark.slow
@pytest.mark.parametrize(("arguments", "words"), [(["nothing.gb"], "nothing.gb does not exist"), ([], "no display")])
def test_the_finder_says_why_it_cannot_start(tmp_path, arguments, words):
    result = run_python("-m", "pyboyenv.finder", *arguments, "--out", tmp_path / "out")
    assert result.returncode == 2 and words in result.stderr and result.stderr.count("\n") == 1
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_playfield_play_turns_each_key_into_a_press_and_a_release(tmp_path):
    with running(*PLAYFIELD, "play", "Pyboy-v0", "--set=rules=[]", "--record", tmp_path / "game.replay") as window:
        window.keys("Up", "Down", "Left", "Right", "x", "z", "Shift_L", "Return")
        window.wait_for_changes(20)
        window.quit("Pyboy-v0")
    replay = Replay.load(tmp_path / "game.replay")
    assert sorted(action for (action,) in replay.actions if action != 16) == list(range(16))
    replay.verify()
