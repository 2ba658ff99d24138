"""The candidates' features, and the champion."""

import copy

import gymnasium
import numpy as np
import pytest
from learning import needs
from support import assert_same, output_of, play

from gym_generals import AgentFactory, ChampionAgent, competition_self_play_env, self_play_env
from gym_generals.bots import CHAMPION_FILE
from gym_generals.bots.candidates import CANDIDATE, ENEMY_LAND, HOME, OVERALL, PREY, ROW_SIZE, TACTIC, THREAT, unpacked
from gym_generals.bots.encoder import CandidateEncoder, TacticsEncoder
from gym_generals.bots.features import describe
from gym_generals.bots.mind import Mind
from gym_generals.bots.view import Sight
from gym_generals.core.cells import ENEMY, EXPLORED, GENERAL, NEUTRAL, OWN, STRUCTURE, VISIBLE, WORK_ROWS, neighbours
from gym_generals.core.custom_map import Terrain
from gym_generals.ladder import match
from playfield.players import checkpoints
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


@pytest.mark.parametrize("kind", [CandidateEncoder, TacticsEncoder])
def test_the_candidates_are_legal_and_tell_nothing_that_the_fog_hides(kind):
    envs = self_play_env(8, flat=True)
    envs.reset(seed=0)
    for _ in range(70):
        envs.step(envs.expert_actions("hunter"))
    encoder, states = kind(envs.game, 1), envs.batch.states
    before, legal = encoder.encode(envs.batch, None), envs.action_masks()["B"]
    for game, moves in enumerate(before["moves"]):
        offered = moves[moves >= 0]
        least = 14 if kind is CandidateEncoder else 8 if states.clock["steps"][game] >= 50 else 1
        assert legal[game, offered].all() and len(set(offered)) == len(offered) >= min(legal[game, ::2].sum(), least)
    hidden = states.known[:, 1] & VISIBLE == 0
    states.army[hidden], states.terrain[hidden], states.players["general"][:, 0] = 77, Terrain.CITY, 0
    states.known[:, 0], states.known_army[:, 0], states.players["last_move"][:, 0] = 0, 0, 0
    assert_same(encoder.encode(envs.batch, None), before)


def tactics_in(line, tick=100, enemy_total=20):
    """The candidates by their moves, uncompiled, on one row of the competition. Lower case is the enemy's."""
    kinds = {"G": OWN | GENERAL, "A": OWN, "g": ENEMY | GENERAL, "a": ENEMY}
    cells, mind = line.split(), Mind((1, len(line.split())), builds=True)
    mind.known[:-1] = [kinds[cell[0]] | VISIBLE | EXPLORED for cell in cells]
    mind.army[:-1] = [int(cell[1:]) for cell in cells]
    own = mind.army[mind.known & OWN != 0]
    mind.tick, mind.totals = tick, (len(own), int(own.sum()), 2, enemy_total)
    found = mind.encoded("tactics")
    described = found["candidates"][0].view(TACTIC)[:, 0]
    return {move: described[place // 2] for place, move in enumerate(found["moves"][0].tolist()) if move >= 0}


def left(cell):
    return cell * 8 + 4


def right(cell):
    return cell * 8 + 6


def test_tactics_offers_half_of_the_general_and_the_marches_that_defend_and_intercept():
    moves = tactics_in("G8 A1 A11 A1 A1 a20")
    assert right(0) + 1 in moves and right(2) + 1 not in moves
    assert moves[left(2)].proposed[HOME] and not any(each.proposed[THREAT] for each in moves.values())
    # 11 would arrive in 5 ticks, against 8, 2 of growth and the 10 that can come home.
    assert moves[left(2)].safety[0, 0] == pytest.approx(9 / 13)
    assert tactics_in("G8 A1 A25 A1 A1 a20")[right(2)].proposed[THREAT]


def test_tactics_offers_a_castle_that_can_be_paid_for_unless_it_falls_behind():
    build = 6 * 8 + 1 + 2
    assert tactics_in("G9 A1 A45 A1 A1 a1")[build].is_build  # It costs 35, and 10 for the general two cells away.
    assert build not in tactics_in("G9 A1 A44 A1 A1 a1")
    assert build not in tactics_in("G9 A1 A45 A1 A1 a1", enemy_total=60)


def test_tactics_knows_that_a_touch_takes_the_general_from_clock_800():
    assert [tactics_in("G9 A2 g50", tick)[right(1)].takes_general for tick in (700, 800)] == [0, 1]


def test_any_opening_on_offer_takes_about_24_cells_and_a_mind_knows_the_spawn_rule():
    envs, rng = competition_self_play_env(16, flat=True), np.random.default_rng(0)
    envs.reset(seed=0)
    encoder, mind, states = TacticsEncoder(envs.game, 0), Mind(envs.game.shape, builds=True), envs.batch.states
    for _ in range(50):
        found = encoder.encode(envs.batch, None)
        moves = encoder.decode(found, (found["mask"] * rng.random(found["mask"].shape)).argmax(1))
        envs.step(dict(zip(envs.agents, (moves, np.full(16, envs.game.cells * 8)), strict=True)))
    assert states.players["land"][:, 0].mean() > 23.5
    mind.known[:], mind.army[:], mind.last_move = states.known[0, 0], states.known_army[0, 0], moves[0]
    mind.tick, mind.totals = 50, tuple(int(player[key]) for player in states.players[0] for key in ("land", "army"))
    assert_same(mind.encoded("tactics"), {key: rows[:1] for key, rows in encoder.encode(envs.batch, None).items()})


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


@pytest.mark.slow
@needs("torch")
def test_the_league_hints_trains_sharpens_and_does_not_train_again(tmp_path, monkeypatch):
    from gym_generals import league

    small = league.STAGES[0]._replace(settings=league.STAGES[0].settings | {"n_envs": 8, "learning_rate": 0})
    monkeypatch.setattr(league, "STAGES", [small, small._replace(name="duel", after="small", hints={"is_build": 5})])
    league.run(tmp_path, 1e-4)
    first = (tmp_path / "champion.npz").read_bytes()
    before, after = (
        checkpoints.load(tmp_path / name).arrays["body.bypass.weight"].view(TACTIC)
        for name in ("small", "champion.npz")
    )
    assert after["is_build"] == pytest.approx(3 * (before["is_build"] + 5))
    league.run(tmp_path, 1e-4)
    assert (tmp_path / "champion.npz").read_bytes() == first
