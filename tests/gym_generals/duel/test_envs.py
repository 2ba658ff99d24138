import copy
import pickle
import random

import gym
import gymnasium
import numpy as np
import pettingzoo
import pytest
from generals_support import PASS, RIGHT, move
from gymnasium.vector import AutoresetMode
from pettingzoo.test import parallel_api_test
from support import ROOT, assert_same, output_of

from gym_generals import Agent, ExpanderAgent, GridFactory, PettingZooGenerals, RandomAgent, parallel_env, self_play_env
from gym_generals.core.actions import random_move
from gym_generals.duel.actions import as_dict
from playfield.replay import Replay
from playfield.replay.playback import Playback
from playfield.replay.wrappers import record

ID = "gym-generals-v0"


class Diarist(Agent):
    """Moves at random, and checks that it is shown one game from its start."""

    def reset(self):
        self.seen = []

    def act(self, observation):
        assert observation["observation"]["timestep"] == len(self.seen)
        self.seen.append(observation)
        mask = observation["action_mask"]
        return as_dict(random_move(mask, self.rng), mask.shape[:2])


class Network(Agent):
    flat = True

    def act(self, observation):
        self.last = observation
        return self.rng.choice(np.flatnonzero(observation["action_mask"]))


def test_the_alias_gives_the_very_same_objects():
    code = """
from generals.agents import Agent, RandomAgent
import generals.envs, generals, gym_generals.agents, gym_generals.envs, gymnasium, importlib.util
assert generals is gym_generals and generals.envs is gym_generals.envs
assert RandomAgent is gym_generals.agents.RandomAgent is generals.RandomAgent
assert generals.PettingZooGenerals is gym_generals.envs.PettingZooGenerals
assert importlib.util.find_spec("generals.nothing") is None
print(gym_generals.agents.__spec__.name, gymnasium.spec("gym-generals-v0").id)
"""
    assert output_of(code) == f"gym_generals.agents {ID}"
    assert (ROOT / "generals.py").read_bytes() == (ROOT / "gym_generals/alias/generals.py").read_bytes()


@pytest.mark.slow
def test_scripts_for_generals_run_with_a_window():
    code = """
import gymnasium as gym, playfield.render.window
from generals.agents import RandomAgent, ExpanderAgent
from generals.envs import PettingZooGenerals
playfield.render.window.has_display = lambda: True
frames, paint = [], playfield.render.window.Window._paint
playfield.render.window.Window._paint = lambda *arguments: frames.append(paint(*arguments))
agent, npc = RandomAgent(), ExpanderAgent()
env = gym.make("gym-generals-v0", agent=agent, npc=npc, render_mode="human")
observation, info = env.reset()
for _ in range(3):
    observation, reward, terminated, truncated, info = env.step(agent.act(observation))
    env.render()
agents = {agent.id: agent, npc.id: npc}
env = PettingZooGenerals(agents=agents, render_mode="human")
observations, info = env.reset()
for _ in range(3):
    observations, *_ = env.step({name: agents[name].act(observations[name]) for name in env.agents})
    env.render()
print(len(frames))
"""
    assert output_of(code, SDL_VIDEODRIVER="dummy") == "8"  # One for each reset and step; `render` adds none.


@pytest.mark.parametrize("agents", [["x", "x"], [RandomAgent(), RandomAgent()], {"Random": RandomAgent()}])
def test_two_agents_with_one_id_are_refused(agents):
    with pytest.raises(ValueError, match="give each its own"):
        PettingZooGenerals(agents=agents)


def test_the_first_agent_is_general_a():
    env = pettingzoo.make("parallel", ID, agents=["z", "a"], grid="A.B")
    assert env.reset()[0]["z"]["observation"]["owned_cells"].tolist() == [[True, False, False]]


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"npc": "expandr"}, "did you mean 'expander'"),
        ({"npc": 3}, "a player must be a name"),
        ({"npc": "hunter", "opponents": "hunter"}, "two names for one parameter"),
        ({"agent": "me"}, "agent must be an Agent"),
        ({"reward_func": len}, "did you mean 'reward_fn'"),
        ({"reward_fn": 1}, "reward_fn must be a function"),
        ({"grid_factory": (5, 5)}, "a GridFactory"),
    ],
)
def test_bad_parameters_are_named(params, message):
    with pytest.raises(ValueError, match=message):
        gymnasium.make(ID, **params)


def test_a_python_npc_plays_general_b_with_its_own_observation():
    npc = Diarist()
    env, twin = gymnasium.make(ID, npc=npc), parallel_env()
    env.reset(seed=1)
    expected = twin.reset(seed=1)[0]
    for _ in range(40):
        observation = env.step(PASS)[0]
        assert_same(npc.seen[-1], expected["B"])
        expected = twin.step({"A": PASS, "B": as_dict(env.batch.actions.rows[0, -1], (10, 10))})[0]
        assert_same(observation, expected["A"])
    assert observation["observation"]["opponent_land_count"] > 1
    env.reset(options={"grid": "A.B"})
    assert npc.seen == []


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize("flat", [False, True])
@pytest.mark.parametrize("kind", [Diarist, Network])
def test_python_npcs_and_rewards_in_a_batch_equal_sync(kind, flat, mode):
    def reward_fn(observation, action, done, info):
        army = observation[0].sum() if flat else observation["observation"]["opponent_land_count"]
        return army + 10 * done + 100 * info["illegal_move"] + (action if flat else action["direction"])

    params = {"npc": kind(), "reward_fn": reward_fn, "flat": flat, "max_steps": 12}
    native = gymnasium.make_vec(ID, 3, autoreset_mode=mode, **params)
    sync = gymnasium.make_vec(ID, 3, "sync", {"autoreset_mode": mode}, **params)
    assert_same(native.reset(seed=0), sync.reset(seed=0))
    for _ in range(30):
        actions = native.action_space.sample()
        assert_same(native.step(actions), sync.step(actions))
    assert len({id(npc) for npc in [params["npc"], *native.batch.seating.kept()[1]]}) == 4


def test_a_subclass_of_a_built_in_agent_runs_its_own_act():
    class Lazy(ExpanderAgent):
        def act(self, observation):
            return PASS

    env = gymnasium.make(ID, npc=Lazy())
    env.reset(seed=0)
    assert [env.step(PASS) for _ in range(20)][-1][0]["observation"]["opponent_land_count"] == 1


def test_an_npcs_malformed_action_is_blamed_on_it_and_changes_nothing():
    npc = Diarist("Clumsy")
    npc.act = lambda observation: move(0, 10, RIGHT)
    env = gymnasium.make(ID, npc=npc)
    env.reset(seed=0)
    before = env.get_state()
    with pytest.raises(ValueError, match=r"opponent 'Clumsy'.*cell"):
        env.step(PASS)
    assert env.get_state() == before


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_clone_keeps_the_python_npc_and_its_memory(clone):
    env = gymnasium.make(ID, npc=Diarist())
    env.reset(seed=0, options={"grid": "A....\n....B"})
    for _ in range(9):
        env.step(PASS)
    twin = clone(env)
    assert_same([twin.step(PASS) for _ in range(20)], [env.step(PASS) for _ in range(20)])


def test_a_flat_agent_gets_the_flat_observation_and_mask_wherever_it_sits():
    npc, network = Network(), Network()
    single, twin = gymnasium.make(ID, npc=npc), parallel_env(flat=True)
    mixed = PettingZooGenerals({"A": RandomAgent(), "B": network})
    for env in (single, twin, mixed):
        env.reset(seed=4)
    for _ in range(30):
        single.step(PASS)
        assert_same(npc.last, {"observation": twin.observe()["B"], "action_mask": twin.action_masks()["B"]})
        assert_same(mixed.observe()["B"], npc.last)
        reply = single.batch.actions.rows[0, -1]
        twin.step({"A": 800, "B": reply}), mixed.step({"A": PASS, "B": reply})
    mixed = PettingZooGenerals({"A": RandomAgent(), "B": network}, max_steps=20)
    parallel_api_test(mixed, num_cycles=30)


def test_reward_fn_sees_each_seats_step_and_is_not_asked_after_the_end():
    calls = []

    def reward_fn(observation, action, done, info):
        calls.append((observation["observation"]["timestep"], action["direction"], done, info["illegal_move"]))
        return len(calls)

    env = parallel_env(reward_fn=reward_fn, max_steps=2)
    env.reset(seed=0)
    rewards = [env.step({"A": PASS, "B": move(0, 0, RIGHT)})[1] for _ in range(3)]
    assert rewards == [{"A": 1, "B": 2}, {"A": 3, "B": 4}, {}]
    assert calls == [(1, 0, False, False), (1, RIGHT, False, True), (2, 0, True, False), (2, RIGHT, True, True)]
    batch = self_play_env(2, reward_fn=reward_fn)
    batch.reset(seed=0)
    assert_same(batch.step(batch.action_space.sample())[1], {"A": np.array([5.0, 7]), "B": np.array([6.0, 8])})


def test_a_reward_fn_that_returns_nothing_is_named():
    env = gymnasium.make(ID, reward_fn=lambda *arguments: None)
    env.reset()
    with pytest.raises(ValueError, match="the result of reward_fn must be a number"):
        env.step(PASS)


def test_a_replay_needs_neither_the_python_npc_nor_the_reward_fn(tmp_path):
    env = record(gymnasium.make(ID, npc=Diarist(), reward_fn=lambda *arguments: 7, max_steps=25), tmp_path / "game")
    env.reset(options={"grid": "A....\n....B"})
    assert {env.step(PASS)[1] for _ in range(25)} <= {7, 0}
    with Playback(Replay.load(env.paths[0])) as playback:
        playback.seek(playback.length)
        assert playback.batch.save() == env.get_state()


@pytest.mark.parametrize("make", [lambda: gymnasium.make(ID), lambda: gym.make(ID)], ids=["gymnasium", "gym"])
def test_a_seeded_action_space_stays_seeded_on_a_grid_of_another_shape(make):
    def draws():
        env = make()
        env.action_space.seed(3)
        env.reset(seed=0, options={"grid": "A....\n....B"})
        return [dict(env.action_space.sample()) for _ in range(9)]

    assert_same(draws(), draws())


def test_an_npc_keeps_its_own_kind_of_generator_and_is_reset_before_a_first_snapshot():
    class Classic(Agent):
        def __init__(self):
            self.rng = random.Random()

        def reset(self):
            self.draws = []

        def act(self, observation):
            self.draws.append(self.rng.randint(0, 10**9))
            return PASS

    source, npcs = gymnasium.make(ID), [Classic(), Classic()]
    source.reset(seed=0)
    for npc in npcs:
        env = gymnasium.make(ID, npc=npc)
        env.set_state(source.get_state())
        env.step(PASS)
    assert len(npcs[0].draws) == 1 and npcs[0].draws == npcs[1].draws


def test_a_misspelt_option_or_map_parameter_is_pointed_out():
    with pytest.warns(UserWarning, match="'gird'; did you mean 'grid'"):
        gymnasium.make(ID).reset(options={"gird": "AB"})
    with pytest.raises(ValueError, match=r"GridFactory\(grid_dims="):
        gymnasium.make(ID, grid_dims=(5, 5))
    with pytest.raises(ValueError, match="did you mean 'grid_dims'"):
        GridFactory(grid_dim=(5, 5))
