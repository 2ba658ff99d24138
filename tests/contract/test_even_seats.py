"""No seat is favoured by default: a scripted player against itself earns alike in both seats."""

from functools import partial

import numpy as np
import pytest

import eco_civ
import gym_generals

ECO = {"map_size": (10, 10), "num_agents": 2, "max_steps": 50, "max_cities": 4, "max_units_per_agent": 4}
MIRRORS = {  # how to make a batch of each game with like seats, and who plays it
    "eco": (partial(eco_civ.self_play_env, 1024, **ECO), "pragmatist"),
    "commons": (partial(eco_civ.commons_self_play_env, 1024, **ECO), "pragmatist"),
    "generals": (partial(gym_generals.self_play_env, 256, max_steps=300), "hunter"),
    "site": (partial(gym_generals.site_self_play_env, 256, sides=10, max_steps=300), "hunter"),
    "competition": (partial(gym_generals.competition_self_play_env, 64, max_steps=500), "hunter"),
}
EVEN = 3  # standard errors


def first_seats_lead(make, player, **params):
    """By how many standard errors the first seat's return exceeds the second's."""
    games = make(flat=True, autoreset_mode="Disabled", copy=False, num_threads=1, **params)
    games.reset(seed=0)
    first, second = games.agents
    leads = np.zeros(games.num_envs)
    over = np.zeros(games.num_envs, np.bool_)
    while not over.all():
        _, rewards, terminated, truncated, _ = games.step(games.expert_actions(player))
        leads += rewards[first] - rewards[second]
        over = terminated | truncated
    assert np.count_nonzero(leads) > len(leads) / 2, "too few games were decided to tell"
    return leads.mean() / leads.std() * np.sqrt(len(leads))


@pytest.mark.slow
@pytest.mark.parametrize("game", MIRRORS)
def test_a_player_against_itself_scores_evenly(game):
    assert abs(first_seats_lead(*MIRRORS[game])) < EVEN


def test_a_fixed_first_seat_is_told_from_an_even_game():
    assert first_seats_lead(*MIRRORS["eco"], first_seat=0) > EVEN
