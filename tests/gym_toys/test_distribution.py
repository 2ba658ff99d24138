"""DistributionLearning, checked against SciPy."""

import gymnasium
import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import entropy, kstest

from playfield import agent_for
from playfield.kernels.rng import uniform
from playfield.replay import Replay, record

ID = "DistributionLearning-v0"


def make(seed=0, **params):
    env = gymnasium.make(ID, **params)
    env.reset(seed=seed)
    return env


def check_step(env, action, p):
    state = env.batch.state()
    q, rng = state.classes["q"].copy(), state.rng.copy()
    observation, reward, terminated, _, _ = env.step(action)
    after = q + 2 * p + 0.1 * np.array([uniform(rng) for _ in q])
    assert reward == pytest.approx(entropy(p, q), abs=1e-9) and not terminated
    assert np.allclose(observation, np.log(after / after.sum()), atol=1e-5) and observation in env.observation_space


@pytest.mark.slow
@pytest.mark.parametrize("discrete", [False, True])
def test_every_size_from_2_to_1000_pays_the_kl_divergence_and_drifts(discrete):
    for nclass in range(2, 1001):
        env = make(nclass, nclass=nclass, discrete=discrete)
        env.action_space.seed(nclass)
        action = env.action_space.sample()
        counts = np.bincount(action, minlength=nclass) + 1 if discrete else None
        check_step(env, action, counts / (100 + nclass) if discrete else softmax(action.astype(float)))


def test_q_starts_as_the_softmax_of_uniform_draws():
    observations, _ = gymnasium.make_vec(ID, 2000, nclass=2).reset(seed=0)
    assert np.allclose(np.exp(observations).sum(1), 1)
    # The difference of two uniform draws has the triangular distribution.
    assert kstest(observations[:, 0] - observations[:, 1], "triang", (0.5, -1, 2)).pvalue > 0.01


@pytest.mark.parametrize(
    ("action", "p"),
    [
        ([0, -np.inf, 0], [0.5, 0, 0.5]),
        ([1000, 1000, 1000], [1 / 3] * 3),
        ([-1e308, 1e308, -np.inf], [0, 1, 0]),
        ([-np.inf, -np.inf, -1e300], [0, 0, 1]),
    ],
)
def test_any_real_or_minus_infinite_entry_is_valid(action, p):
    env = make(nclass=3)
    for _ in range(50):
        check_step(env, action, np.array(p))


@pytest.mark.parametrize("action", [[0, np.nan], [np.inf, 0], [-np.inf, -np.inf]])
def test_what_cannot_be_normalised_is_refused_and_changes_nothing(action):
    batch = gymnasium.make_vec(ID, 2, nclass=2)
    batch.reset(seed=0)
    for env, given, name in ((make(nclass=2), action, "action must"), (batch, [[0, 0], action], "action of game 1")):
        before = env.get_state()
        with pytest.raises(ValueError, match=name):
            env.step(given)
        assert env.get_state() == before


def test_a_sample_must_name_a_class():
    with pytest.raises(ValueError, match=r"action\[1\] must be from 0 to 7"):
        make(discrete=True, nsample=2).step([7, 8])


def test_the_observation_is_clipped_and_the_reward_is_not():
    env = make(nclass=2)
    classes = env.batch.state().classes
    classes["q"], classes["log_q"] = [1, np.exp(-40)], [0, -40]
    assert env.observe().tolist() == [0, -30]
    assert env.step([-np.inf, 0])[1] == pytest.approx(40)


def test_flat_shows_log_q_relative_to_uniform():
    assert np.allclose(make(flat=True).observe(), (make().observe() + np.log(8)) / 5, atol=1e-6)


@pytest.mark.parametrize(("discrete", "mark"), [(False, 3900), (True, 3070)])
def test_the_reference_policy_passes_the_documented_mark_and_a_blind_one_does_not(discrete, mark):
    totals = {}
    for name in ("reference", "blind"):
        env = make(discrete=discrete)
        agent = agent_for(env, name, 0)
        totals[name] = sum(env.step(agent(None, {}))[1] for _ in range(1000))
        assert env.outcome()
    assert totals["blind"] < mark < totals["reference"]


def test_a_replay_keeps_minus_infinity(tmp_path):
    with record(gymnasium.make(ID, nclass=2, max_steps=1), tmp_path / "game.replay") as env:
        env.reset(seed=0)
        env.step([-np.inf, 3])
    replay = Replay.load(env.paths[0])
    replay.verify()
    assert replay.actions == [[-np.inf, 3]]
