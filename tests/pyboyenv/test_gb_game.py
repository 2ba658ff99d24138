"""Star Catch itself, and the actions and observations on it."""

import copy
import os
import shutil
import subprocess

import gym
import gymnasium
import numpy as np
import pytest
from learning import report
from support import play

from playfield import agent_for
from pyboyenv import CAVES, STAR_CATCH

LIVES, BASKET, FRAMES, BUTTONS, THINGS = 0xC002, 0xC004, 0xC006, 0xC008, 0xC010
JOYPAD = [4, 8, 2, 1, 16, 32, 64, 128]  # the hardware's bit for up, down, left, right, A, B, select and start


def booted(**params):
    env = gymnasium.make("Pyboy-v0", **params)
    env.reset(seed=0)
    memory = env.batch.state().console.memory
    while not memory[FRAMES]:
        env.step(env.empty_action())
    return env, memory


@pytest.mark.slow
def test_the_committed_roms_are_what_the_source_builds(roms, tmp_path):
    if not shutil.which("sdcc") and not os.environ.get("CI"):
        pytest.skip("needs sdcc")
    subprocess.run(["sh", STAR_CATCH.with_name("build.sh"), tmp_path, tmp_path], check=True)
    built = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert built == {path.name: path.read_bytes() for path in (*roms.values(), roms["caves"].with_suffix(".sym"))}


def test_each_event_presses_or_releases_its_own_button_as_the_game_sees_it():
    env, memory = booted()
    down = 0
    for action in [*range(8), 16, *range(8, 16), 8, 16]:
        down = down | JOYPAD[action] if action < 8 else down & ~JOYPAD[action - 8] if action < 16 else down
        env.step(action)
        assert memory[BUTTONS] == down


def test_a_button_action_holds_one_button_for_the_whole_step():
    env, memory = booted(actions="buttons", frame_skip=3)
    for action, bit in enumerate([*JOYPAD, 0]):
        before = memory[BASKET]
        env.step(action)
        assert (memory[BUTTONS], memory[BASKET] - before) == (bit, {2: -6, 3: 6}.get(action, 0))


@pytest.mark.parametrize(
    ("kind", "offset", "events"),
    [(1, 8, [["Score", 1]]), (2, -7, [["Score", 5]]), (3, 23, [["Life lost", -1]]), (1, -8, []), (3, 24, [])],
)
def test_the_bundled_rules_pay_for_what_falls_into_the_basket(kind, offset, events):
    env, memory = booted(frame_skip=20)
    memory[THINGS : THINGS + 3] = [kind, memory[BASKET] + offset, 120]
    _, reward, _, _, info = env.step(16)
    assert (info["events"], reward) == (events, sum(value for _, value in events))


@pytest.mark.parametrize(("before", "after"), [([0x95, 0x09], [0x00, 0x10]), ([0x98, 0x99], [0x99, 0x99])])
def test_the_score_carries_in_decimal_and_stops_at_9999(before, after):
    env, memory = booted()
    memory[0xC000:0xC002], memory[THINGS : THINGS + 3] = before, [1, memory[BASKET], 124]
    env.step(16)
    assert memory[0xC000:0xC002] == after


@pytest.mark.slow
@pytest.mark.parametrize("actions", ["events", "buttons"])
def test_the_catcher_beats_chance_and_its_return_is_the_games_own_score(actions):
    env, totals = gymnasium.make("Pyboy-v0", frame_skip=4, max_steps=500, actions=actions), {}
    for name in ("random", "catcher"):
        agent, (observation, info), over, total = agent_for(env, name, 0), env.reset(seed=0), False, 0
        while not over:
            observation, reward, terminated, truncated, info = env.step(agent(observation, info))
            total, over = total + reward, terminated or truncated
        low, high, lives = env.batch.state().console.memory[0xC000:0xC003]
        assert total == int(f"{high:02x}{low:02x}") / 5 - (3 - lives)
        totals[name] = total
    assert totals["catcher"] > max(totals["random"] + 10, 20)


def test_the_third_rock_ends_the_game_and_without_rules_start_begins_another():
    env = gymnasium.make("Pyboy-v0", frame_skip=60)
    events = [event for _ in range(60) for event in env.step(16)[4]["events"]]
    assert [event for event in events if event[0] != "Score"] == [["Life lost", -1]] * 3 + [["Game over", "Done"]]
    assert env.outcome().reason == "Game over"
    free = gymnasium.make("Pyboy-v0", rules=[], observation="ram", initial_state=env.get_state())
    assert free.step(16)[0][2:4].tolist() == [0, 1]
    assert free.step(7)[0][2:4].tolist() == [3, 0]


@pytest.mark.parametrize("flat", [False, True])
@pytest.mark.parametrize("observation", ["rgb", "gray", "ram"])
def test_an_observation_is_the_emulators_screen_or_memory(roms, observation, flat):
    env = gymnasium.make("Pyboy-v0", game=roms["color"], observation=observation, flat=flat, frame_skip=50)
    found, console = play(env, 4)[-1][0], env.batch.state().console
    expected = console.screen[:, :, :3].astype(float)
    assert (expected[..., 0] != expected[..., 2]).any()
    if observation == "gray":
        expected = expected @ [[0.299], [0.587], [0.114]]
    if observation == "ram":
        expected = np.array([console.memory[i] for i in (*range(0xC000, 0xE000), *range(0xFF80, 0xFFFF))])
    elif flat:
        expected = expected.reshape(36, 4, 40, 4, -1).mean((1, 3)).ravel()
    assert found in env.observation_space and found.shape == expected.shape
    assert np.abs(found * 255.0**flat - expected).max() < (1.5 if observation == "gray" else 0.001)


def test_skipping_frames_changes_neither_the_picture_nor_the_events():
    fast, slow = gymnasium.make("Pyboy-v0", frame_skip=7), gymnasium.make("Pyboy-v0")
    seen = []
    for _ in range(100):
        observation, reward, _, _, info = fast.step(16)
        frames = [slow.step(16) for _ in range(7)]
        assert np.array_equal(observation, frames[-1][0]) and reward == sum(frame[1] for frame in frames)
        assert info["events"] == [event for frame in frames for event in frame[4]["events"]]
        seen += info["events"]
    assert seen


def test_noop_max_draws_the_wait_from_the_seed():
    start = booted()[0].get_state()
    env = gymnasium.make("Pyboy-v0", initial_state=start, noop_max=3, observation="ram")
    waits = [env.reset(seed=seed)[0][FRAMES - 0xC000] - 1 for seed in (*range(24), 5)]
    assert set(waits) == {0, 1, 2, 3} and waits[-1] == waits[5]


def test_old_gyms_info_counts_and_indexes_its_events():
    env = gym.make("Pyboy-v0", rules=[])
    assert not env.step(16)[3]
    env.set_reward_rule(0xC000, "smaller 256", 2, "always")
    info = env.step(16)[3]
    assert (len(info), info[0], dict(info)) == (1, ["always", 2], {"events": [["always", 2]]})


@pytest.mark.parametrize("flat", [True, "vector"])
def test_a_flat_game_has_an_info_of_fixed_shapes(flat):
    env = gymnasium.make("Pyboy-v0", flat=flat, frame_skip=200)
    infos = [env.reset()[1], *(env.step(16)[4] for _ in range(4))]
    assert all({key: value.shape for key, value in info.items()} == {"fired": (3,), "paid": (3,)} for info in infos)
    assert any(info["fired"].any() for info in infos)
    listing = gymnasium.make("Pyboy-v0", **env.game.stored_params({"flat": flat}))
    assert copy.deepcopy(listing).reset()[1] == {"events": []}


def test_dice_give_each_seed_a_game_of_its_own_and_a_wait_does_not():
    def third_drops(**params):
        env, found = gymnasium.make("Pyboy-v0", frame_skip=20, **params), []
        for seed in (*range(8), 0):
            env.reset(seed=seed)
            while not env.read_memory(0xC016):
                env.step(16)
            found.append(env.read_bytes(0xC010, 9)[1::3])  # where they fall
        return found

    waiting = third_drops(noop_max=30)
    thrown = third_drops(noop_max=30, **gymnasium.make("Pyboy-v0").game.unseen_starts())
    assert len(set(waiting)) == 1 and len({*thrown, *waiting}) == 9 and thrown[0] == thrown[-1]
    assert gymnasium.make("Pyboy-v0", game=CAVES).game.unseen_starts() == {}


def test_an_evaluation_of_star_catch_adds_a_row_of_other_starts():
    found = report("eval", "Pyboy-v0", "catcher", episodes=2, max_steps=2)
    assert [row["agent"] for row in found["agents"]] == ["catcher", "catcher on other starts"]


def test_dice_are_written_in_work_ram_and_high_ram_and_nowhere_else():
    env = gymnasium.make("Pyboy-v0", dice=["$C020", 0xD123, 0xFF90])
    thrown = [env.reset(seed=seed) and (env.read_memory(0xD123), env.read_memory(0xFF90)) for seed in range(4)]
    assert all(len(set(column)) > 1 for column in zip(*thrown, strict=True))
    with pytest.raises(ValueError, match=r"dice\[0\] must be an address from 0xC000"):
        gymnasium.make("Pyboy-v0", dice=[0xFF04])


def test_a_fork_copies_the_machine_and_throws_the_dice_again_unless_it_reveals():
    env = gymnasium.make("Pyboy-v0", dice=[0xD123, 0xD124])
    env.reset(seed=0)
    assert len(set(env.fork(4, seed=0).read_memory(0xD123, size=2))) == 4
    futures = env.fork(2, reveal=True)
    assert futures.read_bytes(0xC000, 0x2000) == [env.read_bytes(0xC000, 0x2000)] * 2
    futures.set_reward_rule(0xC004, "changed", 1)
    assert len(futures.game.config.rules) == len(env.game.config.rules) + 1
