"""The parts of the engine that the contract suite does not reach."""

import signal

import gymnasium
import numpy as np
import pytest
from desktop import running
from support import digest, output_of, run_python

import gym_td
from playfield._engine.layout import record
from playfield._util.files import replacing
from playfield.kernels import rng

ID = "TD-2p-small-v0"


def test_the_generator_is_xoshiro128_star_star():
    def rotated(word, by):
        return word << np.uint32(by) | word >> np.uint32(32 - by)

    ours, s = rng.seeded(1), rng.seeded(1).reshape(4, 1)  # `s` follows the definition, in wrapping 32-bit arrays
    for _ in range(100):
        assert rng.bits(ours) == (rotated(s[1] * 5, 7) * 9)[0]
        shifted = s[1] << 9
        for target, source in ((2, 0), (3, 1), (1, 2), (0, 3)):
            s[target] ^= s[source]
        s[2], s[3] = s[2] ^ shifted, rotated(s[3], 11)


def test_a_record_field_that_numpy_would_hide_is_refused():
    with pytest.raises(ValueError, match="'size'"):
        record(size=np.int64)


def test_a_malformed_action_names_its_field_element_and_game():
    env = gymnasium.make_vec(ID, 3)
    env.reset(seed=0)
    actions = env.action_space.sample()
    actions["Attacker"][2, 1, 7] = 5
    with pytest.raises(ValueError, match=r"action\['Attacker'\]\[1\]\[7\] of game 2 must be from 0 to 4, not 5"):
        env.step(actions)


@pytest.mark.parametrize("action", [7, np.uint8(7), np.int64(7), np.array(7), 7.0, np.float32(7)])
def test_any_whole_number_is_an_integer_action(action):
    env = gymnasium.make("TD-def-small-v0")
    env.reset(seed=0, options={"roads": [[[5, 0], [5, 1]]]})
    assert env.step(action)[4]["RealAction"] == 7


@pytest.mark.parametrize("action", [10**30, np.uint64(2**64 - 1), float("inf"), [7], "7", 1j, [[1], [1, 2]]])
def test_anything_else_is_not(action):
    env = gymnasium.make("TD-def-small-v0")
    env.reset(seed=0)
    with pytest.raises(ValueError, match="action"):
        env.step(action)


def test_a_replaced_np_random_seeds_the_next_episode():
    firsts = []
    for seed in (1, 2):
        env = gymnasium.make(ID)
        env.reset(seed=seed)
        env.np_random = np.random.default_rng(5)
        firsts.append(digest([env.reset(), env.reset()]))
    assert firsts[0] == firsts[1]


def test_random_actions_are_legal_and_seeded_by_the_space():
    env = gymnasium.make(ID, attacker_init_cost=9)
    env.reset(seed=0)
    env.action_space.seed(1)
    action = env.random_action()
    assert set(action["Attacker"].flat) == {0, 4} and env.action_masks()["Defender"][action["Defender"]]
    env.action_space.seed(1)
    assert digest(env.random_action()) == digest(action)


def test_call_gives_each_games_masks_as_sync_does():
    found = []
    for mode in (None, "sync"):
        env = gymnasium.make_vec(ID, 2, mode)
        env.reset(seed=0)
        found.append(digest(env.call("action_masks")))
    assert found[0] == found[1]


def test_an_outcome_is_asked_for_by_agent_or_seat():
    env = gym_td.parallel_env(max_steps=1)
    env.reset(seed=0)
    env.step(env.empty_action())
    assert [env.outcome(seat).result for seat in ("Attacker", "Defender", 1)] == ["loss", "win", "win"]
    with pytest.raises(ValueError, match="seat"):
        env.outcome(2)


@pytest.mark.slow
@pytest.mark.posix
def test_sigterm_ends_a_program_that_has_a_window():
    code = f"import gymnasium, gym_td\nenv = gymnasium.make({ID!r}, render_mode='human')\nwhile True: env.reset()"
    with running("-c", code) as program:
        program.process.terminate()
        assert program.process.wait(60) == -signal.SIGTERM


def test_a_step_before_the_first_reset_is_refused():
    env = gymnasium.make(ID)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(env.empty_action())


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"num_envs": 0}, "num_envs"),
        ({"num_envs": 10**6}, "GiB"),
        ({"num_threads": 0}, "num_threads"),
        ({"num_thread": 2}, "did you mean 'num_threads'"),
        ({"autoreset_mode": "never"}, "autoreset_mode"),
        ({"render_mode": "film"}, "render_mode"),
    ],
)
def test_bad_batch_settings_are_refused(params, message):
    with pytest.raises(ValueError, match=message):
        gymnasium.make_vec("TD-2p-large-v0", **params)


def test_a_snapshot_of_other_parameters_or_a_newer_format_says_so():
    env = gymnasium.make(ID)
    env.reset(seed=0)
    snapshot = env.get_state()
    with pytest.raises(ValueError, match="other parameters"):
        gymnasium.make(ID, frozen_time=3).set_state(snapshot)
    with pytest.raises(ValueError, match="upgrade Playfield"):
        env.set_state(snapshot[:4] + b"\2" + snapshot[5:])


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "file").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "file") as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("file", "old")]


@pytest.mark.slow
def test_rgb_array_opens_no_window_or_audio_and_human_without_a_display_warns():
    code = f"""
import gymnasium, gym_td, pygame, warnings
env = gymnasium.make({ID!r}, render_mode="rgb_array"); env.reset(); env.render()
print(pygame.display.get_init(), pygame.mixer.get_init())
with warnings.catch_warnings(record=True) as seen:
    env = gymnasium.make({ID!r}, render_mode="human"); env.reset(); env.step(env.empty_action()); env.render()
print(*[each.message for each in seen])
"""
    lines = output_of(code).splitlines()
    assert lines == ["False None", "there is no display, so the 'human' render mode shows nothing"]


@pytest.mark.slow
def test_the_human_mode_shows_the_game_and_a_closed_window_lets_the_program_go_on():
    code = f"""
import gymnasium, gym_td, pygame
env = gymnasium.make({ID!r}, render_mode="human"); env.reset(seed=2)
while not env.window.dismissed:
    env.render()
print(env.step(env.empty_action())[1], pygame.display.get_init())
"""
    env = gymnasium.make(ID, render_mode="rgb_array")
    env.reset(seed=2)
    with running("-c", code) as program:
        program.wait_for(env.render())
        assert program.quit().split() == ["0.001", "False"]


def test_a_batch_that_is_still_open_at_exit_closes_quietly():
    done = run_python("-c", "import gym_toys, playfield, os; os.kept = playfield.make_vec('DiskRaising-v0', 2)")
    assert done.returncode == 0 and "Exception ignored" not in done.stderr
