"""Changing the opponent, trained opponents, and what they may know."""

import pickle
import shutil
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from learning import needs
from support import output_of

import gym_td
from gym_td.encoder import CandidateEncoder, RehearsalEncoder
from playfield import Replay, agent_for, record
from playfield.cli import main

CHAMPIONS = Path(gym_td.__file__).with_name("champions")
SIDES = pytest.mark.parametrize("short", ["def", "atk"])


def batch(short, size, **params):
    return gymnasium.make_vec(f"TD-{short}-hard-v0", size, flat=True, autoreset_mode="Disabled", **params)


def after(envs, steps, player="level4"):
    """Each game's bytes, but for the snapshot's header and checksum, after the player has had these steps."""
    for _ in range(steps):
        envs.step(envs.expert_actions(player))
    return [snapshot[20:-4] for snapshot in envs.get_state()]


def played(envs, steps=250, **reset):
    envs.reset(seed=[0] * envs.num_envs, **reset)
    return after(envs, steps)


@pytest.mark.slow
@SIDES
def test_each_game_of_a_batch_can_be_given_its_own_difficulty(short):
    alone = [played(batch(short, 1, difficulty=level))[0] for level in range(5)]
    assert len(set(alone)) == 5
    envs = batch(short, 5, difficulty=1)
    envs.set_attr("difficulty", [0, 1, 2, 3, 4])
    assert played(envs) == alone
    envs.reset(seed=[0] * 5)
    envs.reset(seed=[0] * 5, options={"difficulty": 3, "reset_mask": np.arange(5) % 4 == 0})
    assert after(envs, 250) == [alone[level] for level in (3, 1, 2, 3, 3)]
    envs.set_attr("opponent", "Level2")
    assert played(envs) == [alone[2]] * 5


@SIDES
def test_a_checkpoint_is_an_opponent_at_any_batch_size_and_travels_in_a_pickle(short, tmp_path):
    path = shutil.copy(CHAMPIONS / ("attacker.npz" if short == "def" else "defender.npz"), tmp_path)
    envs, single = batch(short, 3, opponent=path), batch(short, 1, opponent="Champion")
    envs.reset(seed=0), single.reset(seed=2)
    assert after(envs, 200)[2] == after(single, 200)[0]
    game = envs.batch.states.game
    assert (game["tower_count"] > 0).all() and (game["attacker_ready_at"] > 0).all()
    stored = pickle.dumps(envs)
    Path(path).unlink()
    assert after(pickle.loads(stored), 150) == after(envs, 150)


def test_an_opponent_that_cannot_play_is_refused():
    with pytest.raises(ValueError, match="did you mean 'champion'"):
        batch("def", 1, opponent="champ")
    with pytest.raises(ValueError, match="does not fit"):
        batch("def", 1, opponent=CHAMPIONS / "defender.npz")
    with pytest.raises(ValueError, match="plays both"):
        batch("2p", 1, opponent="champion")


def test_a_replay_holds_a_checkpoints_moves_and_needs_no_file(tmp_path):
    path = shutil.copy(CHAMPIONS / "attacker.npz", tmp_path)
    env = record(gymnasium.make("TD-def-hard-v0", flat=True, opponent=path, max_steps=300), tmp_path / "a.replay")
    (observation, info), agent = env.reset(seed=0), agent_for(env, "champion", 0)
    while not env.unwrapped.outcome():
        observation, *_, info = env.step(agent(observation, info))
    assert env.unwrapped.batch.state().game.attacker_ready_at > 0
    Path(path).unlink()
    Replay.load(tmp_path / "a.replay").verify()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("short", "model"), [("def", CandidateEncoder), ("atk", CandidateEncoder), ("atk", RehearsalEncoder)]
)
def test_every_candidate_is_legal_and_none_depends_on_what_the_observation_hides(short, model):
    envs, rng = batch(short, 8), np.random.default_rng(0)
    encoder, states, tried = model(envs.game, 0), envs.batch.states, set()
    envs.reset(seed=0)
    for step in range(600):
        encoded = encoder.encode(envs.batch, None)
        if step % 50 == 0:
            before, seen = envs.get_state(), envs.observe()
            states.towers["cooldown"], states.enemies["offset"], states.enemies["slowed"] = 1.5, 0.5, 1
            states.rng[:] += 1
            assert all((seen[key] == part).all() for key, part in envs.observe().items())
            assert all((encoded[key] == part).all() for key, part in encoder.encode(envs.batch, None).items())
            envs.set_state(before)
        choices = np.where(encoded["mask"], rng.random(encoded["mask"].shape), -1).argmax(1) * (step % 30 == 0)
        tried |= set(choices)
        assert not envs.step(encoder.decode(encoded, choices))[4]["FailCode"].any()
    assert len(tried) > 8


@pytest.mark.slow
@SIDES
def test_a_champion_beats_level_2_at_its_own_side(short):
    def total(player):
        envs = batch(short, 32)
        envs.reset(seed=0)
        return sum(envs.step(envs.expert_actions(player))[1].mean() for _ in range(1200))

    assert total("champion") > total("level2")


@pytest.mark.slow
def test_the_champions_are_small_and_need_no_pytorch():
    assert [path.stat().st_size < 300_000 for path in CHAMPIONS.glob("*.npz")] == [True, True]
    code = """import sys, gym_td, gymnasium
env = gymnasium.make("TD-def-hard-v0", flat=True, opponent="champion")
env.reset(seed=0), env.step(env.empty_action())
print("torch" in sys.modules)"""
    assert output_of(code) == "False"


@pytest.mark.slow
@needs("torch")
def test_a_self_play_run_and_a_dense_one_can_be_the_opponent(tmp_path):
    small = ["--steps=16", "--learner=n_envs=8", "--learner=n_steps=2", "--learner=idle_bias=-5"]
    for name, more in {"both": "--self-play", "dense": "--learner=model=dense"}.items():
        assert not main(["train", "TD-atk-hard-v0", "--out", str(tmp_path / name), *small, more])
        envs = batch("def", 2, opponent=tmp_path / name)
        played(envs, 60)
        assert (envs.batch.states.game["attacker_ready_at"] > 0).all()
    assert batch("atk", 1, opponent=tmp_path / "both").batch.seating.at(0)[1].policy.encoder.side == "Defender"
