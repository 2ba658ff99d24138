"""What the replay page says of moves and endings."""

import pytest
from site_support import LEFT, RIGHT, Position, move

import gym_generals
import playfield
from gym_generals.core.cells import move_of
from gym_generals.view.story import GeneralsStory
from playfield.render import Mark, Move


def told(story, row=()):
    return [each.words for each in story.tell(list(row), {}) if isinstance(each, Move)]


@pytest.mark.parametrize("competition", [False, True])
def test_a_move_whose_source_is_taken_first_is_told_as_forestalled(competition):
    game = Position("*a1 a9 b3 . *b1", competition=competition)
    story = GeneralsStory(game.env.game, game.state)
    game.step(move(0, 1, RIGHT), move(0, 2, RIGHT))
    assert told(story) == [
        "move 8 of 9 right from (0, 1)",
        "move 2 of 3 right from (0, 2): forestalled by an earlier move",
    ]
    game.step()
    assert told(story) == ["pass", "pass"]


@pytest.mark.parametrize(
    ("split", "words"),
    [
        (0, "move 5 of 6 left from (0, 1): forestalled by an earlier move"),
        (1, "move 5 of 6 left from (0, 1): attacked first, so only 2 left"),
    ],
)
def test_the_duel_tells_how_much_of_a_move_was_carried_out(split, words):
    env = gym_generals.parallel_env(grid="AB\n..", flat=True)
    env.reset(seed=0)
    for _ in range(10):
        env.step(dict.fromkeys(env.agents, 4 * 8))
    story = GeneralsStory(env.game, env.batch.state())
    actions = move_of(0, RIGHT, split), move_of(1, LEFT, 0)
    env.step(dict(zip(env.agents, actions, strict=True)))
    assert told(story, actions)[1] == words


def test_those_who_outlive_the_caller_have_no_result():
    env = playfield.make("GeneralsIO-v0", grid="A.B.C")
    env.reset(seed=0)
    env.step("surrender")
    outcomes = [str(env.game.outcome(env.batch.state(), seat)) for seat in range(3)]
    assert outcomes == ["loss: surrendered", *["still in the game when player_0 was eliminated"] * 2]


def test_the_story_says_who_eliminated_whom_even_if_the_victor_falls_in_the_same_step():
    game = Position("*b1 a20 *a1 c9 *c1")
    story = GeneralsStory(game.env.game, game.state)
    game.step(move(0, 1, LEFT), game.env.empty_action()["player_1"], move(0, 3, LEFT))
    assert [each for each in story.tell([], {}) if isinstance(each, Mark) and each.kind == "eliminations"] == [
        ("player_0 eliminates player_1 at (0, 0)", "eliminations", [0, 1]),
        ("player_2 eliminates player_0 at (0, 2)", "eliminations", [2, 0]),
    ]
    assert story.outcome(1).reason == "lost the general, eliminated by player_0 at step 1"
