"""Every kind of player in every game's seats: ours, and the manual's own, which has no seating code."""

import copy
import gzip
import importlib
import json
import pickle
import shutil
import sys
from pathlib import Path

import gymnasium
import pytest
from learning import command, needs, trained
from support import ROOT

import playfield
from playfield.plugin import IDS
from playfield.testing import check_game

SMALL_ECO = {"map_size": (8, 8), "num_agents": 2, "max_cities": 2, "max_units_per_agent": 3}
# Each game's parameters, one of its scripts, and a player that is asked between the steps.
GAMES = {
    "TD-def-small-v0": ({"max_steps": 80, "attacker_init_cost": 100}, "level1", "champion"),
    "TD-atk-small-v0": ({"max_steps": 80, "attacker_init_cost": 100}, "level1", "champion"),
    "EcoCiv-v0": ({"max_steps": 40, **SMALL_ECO}, "green", "test_players_own:Counter"),
    "gym-generals-v0": ({"max_steps": 80}, "expander", "champion"),
    "GeneralsIO-v0": ({"max_steps": 80, "sides": (6, 9)}, "expander", "champion"),
    "GeneralsCompetition-v0": ({"max_steps": 80, "grid": "A....\n.#...\n....B"}, "expander", "champion"),
    "Auction-v0": ({}, "miser", "random"),
}
each_game = pytest.mark.parametrize("env_id", GAMES)

OWN = """
class Counter:
    flat, rng = True, None

    def __init__(self):
        self.turns, self.episodes = 0, 0

    def reset(self):
        self.turns, self.episodes = 0, self.episodes + 1

    def act(self, observation):
        self.turns += 1
        allowed = observation["action_mask"].nonzero()[0]
        if len(observation["action_mask"]) == 120:  # the attacker of tower defense
            return [4] * 23 + [4 * (self.turns % 7 > 0)] if self.rng.random() < 0.5 else [self.turns % 2] * 24
        return allowed[(self.turns + self.rng.integers(3)) % len(allowed)]
"""


@pytest.fixture(scope="module", autouse=True)
def own(tmp_path_factory):
    folder = tmp_path_factory.mktemp("players")
    shutil.copy(ROOT / "docs/auction.py", folder)
    (folder / "test_players_own.py").write_text(OWN, "utf-8")
    sys.path.append(str(folder))
    importlib.import_module("auction")
    yield importlib.import_module("test_players_own")
    del IDS["Auction-v0"], gymnasium.registry["Auction-v0"], sys.modules["auction"]
    sys.path.remove(str(folder))


def make(env_id, size=None, **params):
    params = GAMES[env_id][0] | params
    return playfield.make_vec(env_id, size, **params) if size else playfield.make(env_id, **params)


def idle(env, steps):
    action = 1 if env.spec.id == "Auction-v0" else env.empty_action()
    for _ in range(steps):
        if any(env.step(action)[2:4]):
            env.reset()
    return env.get_state()


def idle_batch(envs, steps):
    action = [1] * envs.num_envs if envs.spec.id == "Auction-v0" else envs.call("empty_action")
    space = envs.single_action_space
    batched = gymnasium.vector.utils.create_empty_array(space, envs.num_envs)
    batched = gymnasium.vector.utils.concatenate(space, action, batched)
    for _ in range(steps):
        envs.step(batched)
    return envs.get_state()


@pytest.mark.slow
def test_the_manuals_game_keeps_every_promise_with_opponents():
    assert check_game("Auction-v0")


@pytest.mark.slow
def test_search_plays_a_users_game_from_either_seat():
    env = make("Auction-v0", opponents="search?playouts=16", max_steps=1)
    observation, info = env.reset(seed=0)
    assert env.step(1)[1] == -1  # It expects the miser's bid, and so bids more.
    env.reset(options={"opponents": "miser"})
    assert env.step(playfield.agent_for(env, "search", 0)(observation, info))[1] == 1


@pytest.mark.slow
@each_game
def test_any_player_replaces_any_other_in_each_game_of_a_batch(env_id, own):
    (params, script, asked), counter = GAMES[env_id], own.Counter()
    players, steps = (
        [script, asked, counter, "random"],
        2 * params.get("max_steps", 8),
    )  # two episodes

    def alone(player):
        envs = make(env_id, 1, opponents=player)
        envs.reset(seed=0)
        return idle_batch(envs, steps)[0]

    wanted = [alone(player) for player in players]
    assert len(set(wanted)) >= 3
    envs = make(env_id, 4, opponents=script)
    for turn in (0, 1):
        envs.set_attr("opponents", players[turn:] + players[:turn])
        envs.reset(seed=[0] * 4)
        assert idle_batch(envs, steps) == wanted[turn:] + wanted[:turn]
    assert envs.get_attr("opponents") == (asked, counter, "random", script)


@pytest.mark.slow
@each_game
def test_a_new_opponent_waits_for_the_next_episode(env_id, own):
    env, twin, counter = make(env_id), make(env_id), own.Counter()
    env.reset(seed=0), twin.reset(seed=0)
    env.opponents = counter
    assert idle(env, 5) == idle(twin, 5) and counter.episodes == 0
    env.reset()
    idle(env, 5)
    assert (counter.episodes, counter.turns, env.game.opponent_names()) == (1, 5, ("Counter",))
    env.reset(options={"opponents": GAMES[env_id][1]})
    idle(env, 5)
    assert counter.turns == 5 and env.game.opponent_names() == (GAMES[env_id][1],)


@each_game
@pytest.mark.parametrize("copied", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_players_memory_travels_with_a_copy(env_id, copied, own):
    envs = make(env_id, 2, opponents=own.Counter)
    envs.reset(seed=0)
    idle_batch(envs, 3)
    assert idle_batch(copied(envs), 30) == idle_batch(envs, 30)


@each_game
def test_a_replay_holds_the_moves_and_its_names_start_nothing(env_id, tmp_path, monkeypatch):
    path = tmp_path / "game.replay"
    with playfield.record(make(env_id, opponents="test_players_own:Counter"), path) as env:
        env.reset(seed=0)
        for _ in range(6):
            env.step(env.unwrapped.random_action())
    stored = json.loads(gzip.decompress(path.read_bytes()))
    monkeypatch.chdir(tmp_path)
    Path("trap.py").write_text("open('sprung', 'w')\nact = print", "utf-8")
    for name in ("trap:act", "exec:touch sprung"):
        stored["params"]["opponents"] = stored["opponents"] = stored["players"] = [name]
        path.write_bytes(gzip.compress(json.dumps(stored).encode()))
        playfield.Replay.load(path).export("game.html")  # This verifies it too.
    assert not Path("sprung").exists()


@each_game
def test_a_player_that_cannot_play_is_refused_and_the_game_goes_on(env_id):
    env = make(env_id)
    env.reset(seed=0)
    for player, message in (
        ("nobody", "unknown opponent 'nobody'"),
        ("python", "unknown opponent"),
        (7, "a player must be"),
        (lambda: 0, "must take an observation"),
        (["random"] * 2, "a list of 1"),
        *[("exec:true", "takes no exec: agents")] * (not env_id.startswith("Generals")),  # Those two have a protocol.
    ):
        with pytest.raises(ValueError, match=message):
            env.opponents = player
    idle(env, 2)
    env.reset(options={"opponents": lambda observation: "north"})
    before = env.get_state()
    with pytest.raises(ValueError, match="in seat 1 returned a malformed action"):
        idle(env, 1)
    assert env.get_state() == before


def test_an_opponent_sees_its_own_seat():
    seen = []

    def spy(observation, info, mask):
        seen.append((observation.tolist(), mask.tolist(), info["action_mask"].tolist()))
        return 3

    env = make("Auction-v0", coins=4, opponents=spy)
    env.reset(seed=0)
    assert [env.step(1)[1] for _ in range(3)] == [-1, 0, 1]
    assert seen[1] == ([0.75, 0.25], [1, 1, 0, 0], [1, 1, 0, 0])


def test_a_random_opponent_varies_between_episodes_of_a_game_without_chance():
    env = make("Auction-v0")
    env.reset(seed=0)
    episodes = set()
    for _ in range(5):
        episodes.add(tuple(env.step(1)[1] for _ in range(8)))
        env.reset()
    assert len(episodes) > 2


@needs("torch")
@pytest.mark.slow
def test_a_recurrent_opponents_memory_travels_with_snapshots_and_pickles(tmp_path):
    run = trained(tmp_path, "Auction-v0", "--learner=memory=4", "--learner=chunk=4")
    env, other = make("Auction-v0", opponents=run), make("Auction-v0", opponents=run)
    env.reset(seed=0)
    snapshot = idle(env, 3)
    other.set_state(snapshot)
    memory = env.batch.seating.memories(0)[1].copy()
    assert memory.any() and (other.batch.seating.memories(0)[1] == memory).all()
    stored = pickle.dumps(env)
    (run / "checkpoint.npz").unlink()
    assert idle(env, 4) == idle(other, 4) == idle(pickle.loads(stored), 4)
    make("Auction-v0").set_state(snapshot)
    with pytest.raises(ValueError, match="cut or damaged"):
        env.set_state(snapshot[:-1])


def test_a_command_takes_the_users_code_as_an_opponent():
    settings = "--set=max_steps=20", "--set=opponents=test_players_own:Counter"
    printed = command("eval", "TD-def-small-v0", "--agent=level1", "--episodes=1", *settings)
    assert "test_players_own:Counter" in printed


def test_an_agent_takes_one_seat_of_a_pettingzoo_game():
    import gym_td

    env = gym_td.parallel_env(map_size=10, max_steps=100)
    agents = {agent: playfield.agent_for(env, "level1", 0, agent) for agent in env.possible_agents}
    observations, infos = env.reset(seed=0)
    while env.agents:
        observations, *_, infos = env.step({name: act(observations[name], infos[name]) for name, act in agents.items()})
    assert env.batch.state().game.tower_count > 0 and env.batch.state().game.attacker_ready_at > 0
    with pytest.raises(ValueError, match="seat must be"):
        playfield.agent_for(env, "level3", 0, "Referee")
