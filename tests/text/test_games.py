"""What holds for the text of every game."""

import contextlib
import copy
import pickle

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from support import CASES

import playfield
from playfield._engine.actions import first_action
from playfield._engine.registry import IDS
from playfield.text.dialogue import Dialogue

GAMES = [
    ("DiskRaising-v0", {}),
    ("DistributionLearning-v0", {}),
    ("DistributionLearning-v0", {"discrete": True}),
    ("LinkToThePastEnv-v0", {}),
    ("TD-def-small-v0", {}),
    ("TD-atk-small-v0", {}),
    ("TD-2p-small-v0", {"allow_multiple_actions": True, "defender_init_cost": 60, "attacker_init_cost": 60}),
    ("gym-generals-v0", {"opponents": "expander"}),
    ("GeneralsIO-v0", {}),
    ("GeneralsCompetition-v0", {}),
    ("EcoCiv-v0", {}),
    ("EcoCivCommons-v0", {}),
]
every_game = pytest.mark.parametrize(
    ("env_id", "params"), GAMES, ids=[f"{name}-{len(params)}" for name, params in GAMES]
)


def test_every_game_but_the_game_boy_has_words():
    for env_id, params in CASES[: len(IDS)]:
        if IDS[env_id] == "pyboyenv":
            with pytest.raises(ValueError, match="cannot be played as text"):
                playfield.make_text(env_id, **params)
        else:
            assert "<action>" in playfield.make_text(env_id, **params).rules


@pytest.mark.slow
@every_game
@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
def test_gymnasium_accepts_it(env_id, params):
    check_env(playfield.make_text(env_id, **params), skip_render_check=True)


@pytest.mark.slow
@every_game
def test_described_actions_play_the_same_game(env_id, params):
    text, bare = playfield.make_text(env_id, **params), playfield.make(env_id, **params)
    text.reset(seed=1), bare.reset(seed=1)
    bare.action_space.seed(1)
    for _ in range(150):
        action = bare.random_action()
        observation, *results, _ = text.step(f"<action>{text.describe(action)}</action>")
        assert results == pytest.approx(bare.step(action)[1:4], abs=1e-5)
        assert observation in text.observation_space
        assert text.unwrapped.draw("ansi") == bare.draw("ansi")
        if any(results[1:]):
            text.reset(seed=2), bare.reset(seed=2)


@pytest.mark.parametrize(
    ("env_id", "params", "script", "steps"),
    [
        ("DiskRaising-v0", {"flat": True}, None, 4),
        ("TD-def-small-v0", {"defender_init_cost": 100}, "level3", 3),
        ("gym-generals-v0", {"opponents": "expander"}, "expander", 101),
        ("GeneralsIO-v0", {}, "expander", 101),
        ("GeneralsCompetition-v0", {}, None, 101),
        ("EcoCiv-v0", {}, "warlord", 60),
    ],
)
def test_every_legal_action_survives_describe_and_parsing(env_id, params, script, steps):
    env = playfield.make_text(env_id, **params)
    bare, game = env.unwrapped, env.unwrapped.game
    observation, _ = bare.reset(seed=0)
    agent = playfield.agent_for(bare, script, 0) if script else lambda observation, info: bare.empty_action()
    for _ in range(steps):
        observation = bare.step(agent(observation, {}))[0]
    env._dialogue = Dialogue(env._words, bare.batch.state())
    legal = np.flatnonzero(env._seat.masks(True)[0]).tolist()
    assert len(legal) > 2
    for move in legal:
        answer = env.describe(first_action(game.actions_of(np.array([[move]]), 0)))
        assert next(env._dialogue.moves(answer, env._seat)) == [move], answer
        assert not env._dialogue.illegal


@pytest.mark.slow
@every_game
def test_each_example_is_legal_and_nonsense_costs_one_step(env_id, params):
    env, rng = playfield.make_text(env_id, **params), np.random.default_rng(0)
    _, info = env.reset(seed=3)
    for _ in range(6):
        saved, examples = env.unwrapped.get_state(), info["example_actions"]
        for example in [*examples, examples[rng.integers(len(examples))]]:
            env.unwrapped.set_state(saved)
            observation, _, terminated, truncated, info = env.step(example)
            assert not info["illegal_move"], (example, observation)
        if terminated or truncated:
            break
    env.reset(seed=3)
    observation, *_, info = env.step("Ich wäre gern der König ♔")
    assert info["illegal_move"] and info["game_steps"] == 1
    assert "could not be read" in observation and observation in env.observation_space


@pytest.mark.slow
@every_game
def test_no_numbers_make_a_command_raise(env_id, params):
    env, rng = playfield.make_text(env_id, **params), np.random.default_rng(0)
    env.reset(seed=0)
    for command in env._words.grammar * 12:
        words = []
        for word in command.form.replace(",", " ").split():
            numbers = rng.choice([0, 1, 2, 5, 9, 30, 999_999_999], 1 if word.isupper() else rng.integers(1, 9))
            is_number = word.isupper() or word == "..."
            words += map(str, numbers) if is_number else [rng.choice(word.strip("[]").split("|"))]
        observation, _, terminated, truncated, _ = env.step(" ".join(words).replace("wait 999999999", "wait 9"))
        assert "could not be read" not in observation, words
        if terminated or truncated:
            env.reset()


@pytest.mark.slow
@every_game
def test_a_copy_plays_on_alike(env_id, params):
    env = playfield.make_text(env_id, **params)
    answer = env.reset(seed=0)[1]["example_actions"][0]
    env.step(answer)
    copies = [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    expected = env.step(answer)[:4]
    assert [each.step(answer)[:4] for each in copies] == [expected] * 2


def test_the_rules_follow_the_parameters_of_each_episode():
    env = playfield.make_text("TD-def-small-v0", penalty_leak=7)
    env.reset(seed=0)
    env.penalty_leak = 3
    assert "-7 for a leak" in env.rules
    env.reset(seed=0)
    assert "-3 for a leak" in env.rules


@contextlib.contextmanager
def changed_unseen(env):
    """The block changes the state. That must show on the whole board, and in nothing that the player is told."""
    words, state = env._words, env.unwrapped.batch.state()

    def told():
        return words.view(state), list(words.news(state)), words.examples(state)

    before, board = told(), env.unwrapped.draw("ansi")
    yield state
    assert env.unwrapped.draw("ansi") != board
    assert told() == before


@pytest.mark.slow
@pytest.mark.parametrize("env_id", ["gym-generals-v0", "GeneralsIO-v0", "GeneralsCompetition-v0"])
def test_generals_tells_nothing_of_what_is_under_the_fog(env_id):
    env = playfield.make_text(env_id, opponents="expander")
    env.reset(seed=0)
    env.step("wait 60")
    with changed_unseen(env) as state:
        hidden = np.flatnonzero(state.watchers[0, :-1] == 0)
        for plane in (state.owner, state.army, state.terrain):
            plane[hidden] = plane[hidden[::-1]]
        state.players["general"][1] = hidden[0]
        state.known[1] = 0


@pytest.mark.slow
@pytest.mark.parametrize("env_id", ["EcoCiv-v0", "EcoCivCommons-v0"])
def test_eco_tells_nothing_of_what_is_under_the_fog(env_id):
    env = playfield.make_text(env_id, opponents="green")
    env.reset(seed=0)
    env.step("found a city with settler 0; wait 30")
    with changed_unseen(env) as state:
        hidden = state.tiles["seen"] & 1 == 0
        state.tiles[hidden] = state.tiles[hidden][::-1]
        state.tiles["scar"] = 1
        for pieces in (state.units, state.cities):
            pieces["health"][1:] //= 2
        for key in ("money", "gdp", "eco_projects"):
            state.players[key][1:] += 5
