import gymnasium
import numpy as np
import pettingzoo
import pytest
from support import play

import gym_td


@pytest.fixture(autouse=True)
def _restore_defaults():
    before = gym_td.getConfig()
    yield
    gym_td.paramConfig(**before)


def test_param_config_reaches_later_environments_alone_and_make_overrides_it():
    live = gymnasium.make("TD-def-small-v0")
    gym_td.paramConfig(reward_time=2, max_steps=7)
    later, own = gymnasium.make("TD-def-small-v0"), gymnasium.make("TD-def-small-v0", reward_time=3)
    assert [play(env, 1)[1][1] for env in (live, later, own)] == [0.001, 2, 3]
    assert gym_td.hyper_parameters.max_episode_steps == gym_td.getHyperParameters()["max_episode_steps"] == 7


def test_a_refused_param_config_and_an_edited_copy_change_nothing():
    before = gym_td.getConfig()
    with pytest.raises(ValueError, match="did you mean 'base_LP'"):
        gym_td.paramConfig(max_cost=5, base_lp=3)
    gym_td.getConfig()["enemy_LP"][0][0] = 1
    with pytest.raises(AttributeError, match="read-only"):
        gym_td.hyper_parameters.max_cluster_length = 3
    assert gym_td.getConfig() == before


@pytest.mark.parametrize("side", ["def", "atk", "2p"])
def test_added_types_and_levels_shape_the_spaces_and_play(side):
    config = gym_td.getConfig()
    tables = {
        name: [[*row, row[-1]] for row in [*table, table[0]]]
        for name, table in config.items()
        if isinstance(table, list) and isinstance(table[0], list)
    }
    tables |= {"tower_kind": [*config["tower_kind"], "Magic"], "tower_types": 5, "max_tower_lv": 2}
    tables["enemy_upgrade_at"] = np.array([0.05, 0.1])
    env = gymnasium.make(f"TD-{side}-small-v0", difficulty=3, defender_cost_rate=20, render_mode="rgb_array", **tables)
    assert env.observation_space.shape == (45 + 1 + 2 + 5, 10, 10)
    assert all(result[0] in env.observation_space for result in play(env, 200))
    assert env.render().shape[0] > 800


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({}, "map_size is required"),
        ({"map_size": 4}, "5 to 128"),
        ({"map_size": 10**9}, "5 to 128"),
        ({"map_size": 9, "enemy_types": 5}, "enemy_types must be 4"),
        ({"map_size": 9, "enemy_cost": [[1, 1]] * 5}, "enemy_cost must be a table of 4 types"),
        ({"map_size": 9, "tower_kind": ["arrow"]}, "tower_kind"),
        ({"map_size": 9, "max_cost": np.nan}, "max_cost"),
        ({"map_size": 9, "base_LP": 0}, "base_LP"),
        ({"map_size": 9, "difficulty": 5}, "difficulty"),
        ({"map_size": 9, "flat": "no"}, "flat"),
        (
            {"map_size": 9, "enemy_cost": [[0, 0]] * 4, "enemy_speed": [[0, 0]] * 4, "max_steps": 10**6},
            "enemies at once",
        ),
    ],
)
def test_bad_parameters_are_refused_by_name(params, message):
    with pytest.raises(ValueError, match=message):
        gymnasium.make("TD-def-v0", **params)


def test_the_older_spelling_is_the_same_package():
    from gym_TD.defaults import paramConfig

    import gym_TD

    assert gym_TD is gym_td and paramConfig is gym_td.paramConfig


def test_pettingzoos_registry_makes_the_parallel_game():
    assert pettingzoo.make("parallel", "TD-2p-v0").possible_agents == ["Attacker", "Defender"]
