"""The candidates' features, and the champion."""

import copy

import gymnasium
import numpy as np
import pytest
from support import assert_same, output_of, play

from gym_generals import AgentFactory, ChampionAgent, self_play_env
from gym_generals.bots import CHAMPION_FILE
from gym_generals.bots.candidates import CANDIDATE, ENEMY_LAND, HOME, OVERALL, PREY, ROW_SIZE, unpacked
from gym_generals.bots.encoder import CandidateEncoder
from gym_generals.bots.features import describe
from gym_generals.bots.view import Sight
from gym_generals.core.cells import ENEMY, EXPLORED, GENERAL, NEUTRAL, OWN, STRUCTURE, VISIBLE, WORK_ROWS, neighbours
from gym_generals.core.custom_map import Terrain
from gym_generals.ladder import match
from playfield.replay import Replay, record

ID = "gym-generals-v0"


def test_a_move_is_described_by_where_it_leads_and_what_would_arrive():
    """G9  3  .     This runs uncompiled. G is the general, with 9, and the enemy's has 5.
    #  2  e5
    """
    seen = VISIBLE | EXPLORED
    known = [OWN | GENERAL | seen, OWN | seen, NEUTRAL | seen, STRUCTURE | seen, OWN | seen, ENEMY | GENERAL | seen]
    known, army = np.uint8([*known, STRUCTURE]), np.int32([9, 3, 0, 0, 2, 5, 0])
    row = np.empty((1, ROW_SIZE), np.float32)
    describe(Sight(known, army, neighbours(2, 3), 30, 3, 14, 1, 5, 48, np.zeros((WORK_ROWS, 7), np.int32)), row[0])
    found = unpacked(row)
    right, down, left, up = 6, 2, 4, 0
    moves = found["moves"][found["mask"]].tolist()
    assert moves == [48, right, 8 + down, 8 + left, 8 + right, 32 + up, 32 + right]
    (march,), (overall,) = found["candidates"][0, moves.index(right)].view(CANDIDATE), found["overall"][0].view(OVERALL)
    assert (march.from_general, march.to_own, march.takes, march.sends_some) == pytest.approx((1, 1, 0, 8 / 10))
    assert (overall.prey_found, overall.prey_army, overall.first_round) == pytest.approx((1, np.log(6) / 3, 1))
    fields = march.ways
    # 8 march, collect 2 and then 1, and meet 5, with 1 left behind there: 5 to spare.
    assert fields[PREY] == pytest.approx([1, 3 / 5, 5 / 13]) and np.array_equal(fields[PREY], fields[ENEMY_LAND])
    assert fields[HOME] == pytest.approx([-1, 3 / 4, 0])


def test_the_candidates_are_legal_and_tell_nothing_that_the_fog_hides():
    envs = self_play_env(8, flat=True)
    envs.reset(seed=0)
    for _ in range(70):
        envs.step(envs.expert_actions("hunter"))
    encoder, states = CandidateEncoder(envs.game, 1), envs.batch.states
    before, legal = encoder.encode(envs.batch, None), envs.action_masks()["B"]
    for game, moves in enumerate(before["moves"]):
        offered = moves[moves >= 0]
        assert legal[game, offered].all() and len(set(offered)) == len(offered) >= min(legal[game, ::2].sum(), 14)
    hidden = states.known[:, 1] & VISIBLE == 0
    states.army[hidden], states.terrain[hidden], states.players["general"][:, 0] = 77, Terrain.CITY, 0
    states.known[:, 0], states.known_army[:, 0], states.players["last_move"][:, 0] = 0, 0, 0
    assert_same(encoder.encode(envs.batch, None), before)


@pytest.mark.slow
def test_the_champion_chooses_alike_from_its_observations_and_from_the_state():
    env = gymnasium.make(ID, npc="hunter")
    agent, policy = AgentFactory.make_agent(" Champion", seed=3), env.game.bot("champion", 3)
    observation, _ = env.reset(seed=1)
    while not env.outcome():
        action = agent.act(observation)
        assert_same(action, policy(observation, env.batch.state()))
        observation, *_, info = env.step(action)
        assert not info["illegal_move"]
    assert isinstance(agent, ChampionAgent) and observation["observation"]["timestep"] > 40


def test_the_champion_as_npc_follows_from_the_seed_and_the_snapshot_in_any_batch(tmp_path):
    native, sync = (gymnasium.make_vec(ID, 3, mode, npc="champion", max_steps=30) for mode in (None, "sync"))
    assert_same(native.reset(seed=0), sync.reset(seed=0))
    for _ in range(40):
        actions = native.expert_actions("expander")
        assert_same(native.step(actions), sync.step(actions))
    env, other = (gymnasium.make(ID, npc="champion") for _ in range(2))
    with record(env, tmp_path / "game.replay") as recorded:
        first = play(recorded, 30)
    Replay.load(tmp_path / "game.replay").verify()
    other.set_state(env.get_state())
    start = first[-1][0], first[-1][-1]
    assert_same(play(other, 20, start=start), play(copy.deepcopy(env), 20, start=start))


@pytest.mark.slow
def test_the_champion_is_small_beats_hunter_and_needs_no_pytorch():
    assert CHAMPION_FILE.stat().st_size < 300_000 and match("champion", "hunter", 10, games=40).won >= 26
    code = f"""
import sys, gymnasium, gym_generals
sys.modules["torch"] = None
env = gymnasium.make("{ID}", npc="champion")
env.reset(seed=0)
print(max(env.step(env.empty_action())[0]["observation"]["opponent_land_count"] for _ in range(50)))"""
    assert int(output_of(code)) > 10
