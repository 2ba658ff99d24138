"""`pytest -s -k each_level` prints the table of docs/tower-defense.md."""

import gymnasium
import numpy as np
import pytest

from gym_td import HARD, probes
from gym_td.probes import BLIND, Probe
from gym_td.tools import DEMOS
from playfield import agent_for
from playfield._engine.registry import offered

GAMES = 400


def defender_wins(defender, attacker):
    return probes.leaks({}, "defender", Probe(defender), range(GAMES), Probe(attacker)) < 5


@pytest.mark.slow
def test_each_level_beats_the_one_below():
    wins = np.array([[defender_wins(defender, attacker) for attacker in range(4)] for defender in range(4)])
    print("\nThe defender's wins, a row for each defender and a column for each attacker\n", wins.mean(2).round(3))
    for by_level, levels in ((wins.mean(1), (1, 2, 3)), (1 - wins.mean(0), (2, 3))):
        for level in levels:
            gain = by_level[level] - by_level[level - 1]  # on the same maps, against all four opponents
            assert gain.mean() > 3 * gain.std() / GAMES**0.5


@pytest.mark.slow
@pytest.mark.parametrize("side", ["attacker", "defender"])
def test_the_hard_ids_are_open_to_the_best_script_and_closed_to_simple_play(side):
    best = probes.win_rate(HARD, side, Probe(), range(400))
    assert 0.2 <= best <= 0.6
    assert all(probes.win_rate(HARD, side, Probe(only=only), range(25)) < best - 0.15 for only in range(4))
    assert probes.win_rate(HARD, side, Probe(BLIND, saves=1.0), range(200)) <= 0.1


@pytest.mark.slow
def test_a_probe_plays_the_game_of_the_hard_ids():
    for short, side in ("atk", "attacker"), ("def", "defender"):
        envs = gymnasium.make_vec(f"TD-{short}-hard-v0", 6, flat=True, autoreset_mode="Disabled")
        envs.reset(seed=0)
        for _ in range(1200):
            envs.step(envs.expert_actions("level4"))
        lost = HARD["base_LP"] - envs.batch.states.game["base_life"]
        assert lost.tolist() == probes.leaks(HARD, side, Probe(), range(6)).tolist() and len(set(lost)) > 1


def test_a_built_in_defender_plays_as_an_agent_too():
    env = gymnasium.make("TD-def-small-v0", difficulty=3)
    (observation, info), agent = env.reset(seed=0), agent_for(env, "level3", 0)
    while not env.outcome():
        observation, *_, info = env.step(agent(observation, info))
        assert info["FailCode"] == 0
    assert env.outcome().result == "win"


@pytest.mark.parametrize("seed", range(10))
def test_the_showcase_has_every_enemy_and_tower_type(seed):
    demo = next(demo for demo in offered("DEMOS") if demo.flag is None)
    assert demo in DEMOS
    env = gymnasium.make(demo.env_id, **demo.params)
    (observation, info), agent, seen = env.reset(seed=seed), agent_for(env, demo.agent, seed), np.zeros(45)
    while not env.outcome():
        observation, *_, info = env.step(agent(observation, info))
        seen += observation.max((1, 2))
    assert seen[17:21].all() and seen[37:41].all()
