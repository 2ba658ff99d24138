"""`flat="candidates"`: the contract that every form keeps, and what is its own."""

import numpy as np
import pytest
from support import Case, assert_same, play

import gym_generals
import playfield
from playfield.evaluate.jobs import Table
from playfield.players import player_for
from playfield.players.flat import encoder_for
from playfield.players.settings import training_for
from playfield.testing.suite import CHECKS

DUEL = Case("gym-generals-v0", {"opponents": "expander"})
GAMES = [
    DUEL,
    Case("TD-def-v0", {"map_size": 7, "defender_init_cost": 100}),
    Case("TD-atk-v0", {"map_size": 7, "attacker_init_cost": 100}),
    Case("EcoCiv-v0", {}),
    *(pytest.param(Case(each, {}), marks=pytest.mark.slow) for each in ("GeneralsIO-v0", "GeneralsCompetition-v0")),
    pytest.param(Case("EcoCivCommons-v0", {}), marks=pytest.mark.slow),
]


def last_legal(observation):
    return observation["action_mask"].nonzero()[0][-1]


def chooser(observation):
    return last_legal(observation)


chooser.flat = "candidates"


@pytest.mark.parametrize("case", GAMES, ids=lambda case: case.env_id)
def test_a_choice_plays_the_move_that_our_learners_encoder_gives_it(case):
    env, flat = case.make(flat="candidates", mask_in_info=True), case.make(flat=True)
    offer = training_for(case.env_id, "candidates" if "generals" in case.env_id.lower() else None)
    encoder, (observation, info) = encoder_for(offer, flat.game, 0), env.reset(seed=3)
    flat.reset(seed=3)
    env.action_space.seed(0)
    choices = set()
    for _ in range(25):
        encoded, choice = encoder.encode(flat.batch, None), env.random_action()
        assert observation in env.observation_space and len(observation["candidates"]) == env.action_space.n
        assert_same(observation["overall"], np.tanh(encoded["overall"][0]))
        for mask in (observation["action_mask"], info["action_mask"], env.action_masks()):
            assert_same(mask, encoded["mask"][0].astype(np.int8))
        observation, reward, _, _, info = env.step(choice)
        assert reward == flat.step(encoder.decode(encoded, np.array([choice]))[0])[1]
        assert env.get_state() == flat.get_state() and not info["illegal_choice"]
        choices.add(choice)
    assert len(choices) > 1


@pytest.mark.slow
@pytest.mark.parametrize("check", [name for name in CHECKS if "flat" not in name and "vector" not in name])
@pytest.mark.parametrize("case", GAMES[:4], ids=lambda case: case.env_id)
def test_the_contract(case, check):
    CHECKS[check](Case(case.env_id, case.params | {"flat": "candidates"}))


def test_a_masked_choice_waits_and_is_reported():
    env, other = DUEL.make(flat="candidates"), DUEL.make(flat="candidates")
    masked = env.reset(seed=0)[0]["action_mask"].argmin()
    other.reset(seed=0)
    assert env.step(masked)[4]["illegal_choice"] and not other.step(other.empty_action())[4]["illegal_choice"]
    assert env.get_state() == other.get_state()
    assert not env.reset()[1]["illegal_choice"]


def test_a_restored_game_has_the_candidates_of_its_own_position():
    env = DUEL.make(flat="candidates")
    seen, snapshot = play(env, 9)[-1][0], env.get_state()
    future = env.step(last_legal(seen))
    env.set_state(snapshot)
    assert_same(env.step(last_legal(seen)), future)


def test_code_that_asks_for_candidates_plays_alike_in_any_form_and_as_an_opponent():
    with Table(DUEL.env_id, DUEL.params) as plain, Table(DUEL.env_id, DUEL.params | {"flat": "candidates"}) as narrow:
        for asking, given in ((chooser, last_legal), ("hunter", "hunter")):
            assert plain.play((player_for(asking),), 1, False) == narrow.play((player_for(given),), 1, False)
    envs = [DUEL.make_vec(2, opponents=chooser, flat=True), DUEL.make_vec(2, opponents=last_legal, flat="candidates")]
    for each in envs:
        each.reset(seed=0)
        for _ in range(20):
            each.step(each.call("empty_action"))
    assert envs[0].get_state() == envs[1].get_state() and envs[0].batch.states.players["land"][:, 1].min() > 1


def test_a_script_in_the_callers_seat_gives_choices():
    env = DUEL.make(flat="candidates", max_steps=60)
    agent, (observation, info) = playfield.agent_for(env, "hunter", 0), env.reset(seed=0)
    for _ in range(50):
        observation, *_, info = env.step(agent(observation, info))
        assert not info["illegal_choice"]
    assert env.batch.states.players["land"][0, 0] > 10


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda **flat: playfield.make("DiskRaising-v0", **flat), "has no candidate moves"),
        (lambda **flat: playfield.make("TD-2p-small-v0", **flat), "for one seat or side"),
        (gym_generals.parallel_env, "for one seat or side"),
        (lambda **flat: playfield.make_text("gym-generals-v0", **flat), "takes answers"),
    ],
)
def test_a_game_without_candidates_says_so(make, message):
    with pytest.raises(ValueError, match=message):
        make(flat="candidates")
