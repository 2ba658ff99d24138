import numpy as np
import pytest
from generals_support import LEFT, PASS, RIGHT, Table, move
from gymnasium.utils.env_checker import data_equivalence

from gym_generals import ExpanderAgent, GridFactory, HunterAgent, RandomAgent, parallel_env
from gym_generals.core import observe
from gym_generals.core.custom_map import Terrain
from gym_generals.duel.actions import as_dict
from playfield.players import Seat


def from_the_rulebook(state, shape, seat):
    """The observation, worked out afresh from the true board."""
    terrain, owner, army = (each[:-1].reshape(shape) for each in (state.terrain, state.owner, state.army))
    own, enemy, city, mountain = owner == seat, owner == 1 - seat, terrain == Terrain.CITY, terrain == Terrain.MOUNTAIN
    visible = np.lib.stride_tricks.sliding_window_view(np.pad(own, 1), (3, 3)).any((2, 3))
    free = np.pad(~mountain, 1)
    exits = np.stack([free[:-2, 1:-1], free[2:, 1:-1], free[1:-1, :-2], free[1:-1, 2:]], -1)
    fogged = {
        "army": army,
        "general": terrain == Terrain.GENERAL,
        "city": city,
        "owned_cells": own,
        "opponent_cells": enemy,
        "neutral_cells": ~(own | enemy | mountain),
        "visible_cells": visible,
    }
    return {key: plane * visible for key, plane in fogged.items()} | {
        "structure": mountain | city,
        "owned_land_count": own.sum(),
        "owned_army_count": army[own].sum(),
        "opponent_land_count": enemy.sum(),
        "opponent_army_count": army[enemy].sum(),
        "action_mask": exits & (own & (army > 1) & (not state.clock.terminated))[..., None],
    }


@pytest.mark.slow
@pytest.mark.parametrize("shape", [(3, 3), (5, 9), (12, 7)])
@pytest.mark.parametrize("kinds", [(RandomAgent, ExpanderAgent), (HunterAgent, HunterAgent)])
def test_every_observation_and_memory_of_a_game_follows_from_the_board(shape, kinds):
    env = parallel_env(grid_factory=GridFactory(shape, 0.15, 0.1), max_steps=220)
    agents = {name: kind(seed=1) for name, kind in zip("AB", kinds, strict=True)}
    observations, explored, remembered = env.reset(seed=2)[0], np.zeros((2, *shape), bool), np.zeros((2, *shape))
    while True:
        state = env.batch.state()
        for seat, name in enumerate("AB"):
            got = {**observations[name]["observation"], "action_mask": observations[name]["action_mask"]}
            for key, expected in from_the_rulebook(state, shape, seat).items():
                assert np.array_equal(got[key], expected), (key, state.clock.steps)
            explored[seat] |= got["visible_cells"]
            remembered[seat] = np.where(got["visible_cells"], got["army"], remembered[seat])
            planes = Seat(env.batch, seat).observations(True)[0]
            assert np.array_equal(planes[observe.EVER_IN_SIGHT], explored[seat])
            assert np.allclose(planes[:3].sum(0), np.log1p(remembered[seat]) / np.log1p(10_000))
        if not env.agents:
            break
        observations = env.step({name: agent.act(observations[name]) for name, agent in agents.items()})[0]


def test_planes_are_boolean_so_that_they_index_and_negate():
    seen = Table("A.#\n0.B", a={(0, 0): 4}).env.observe()["A"]["observation"]
    assert seen["army"][seen["owned_cells"]].tolist() == [4]
    assert (~seen["visible_cells"]).sum() == 2


def test_the_flat_planes_remember_what_has_gone_back_into_the_fog():
    table = Table("A....B.\n#..5#.0", a={(0, 4): 1}, b={(0, 5): 9}, flat=True)
    planes = table.step(7 * 2 * 8, 5 * 8 + LEFT * 2)["A"]
    where = [np.argwhere(plane).tolist() for plane in planes]
    assert where[observe.IN_SIGHT] == [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert where[observe.GENERALS] == [[0, 0], [0, 5]]
    assert where[observe.ENEMY_CELLS] == [[0, 4], [0, 5]]
    assert (where[observe.CITIES], where[observe.MOUNTAINS]) == ([[1, 3]], [[1, 0], [1, 4]])
    assert where[observe.UNEXPLORED_STRUCTURES] == [[1, 6]]
    assert planes[observe.ENEMY_ARMY, 0, 5] == pytest.approx(np.log(10) / np.log(10_001))  # as last seen, not its 1
    constants = planes[[observe.OWN_LAND, observe.ENEMY_LAND, observe.SHARE_OF_GAME], 1, 2]
    assert constants == pytest.approx([1 / 14, 2 / 14, 1 / 500])


@pytest.mark.parametrize("flat", [False, True])
def test_what_lies_in_the_fog_leaves_no_trace(flat):
    one, other = (Table(grid, flat=flat).env for grid in ("A..#B\n...0.", "A..9.\n...#B"))
    assert data_equivalence(one.observe()["A"], other.observe()["A"], exact=True)
    assert np.array_equal(*(env.game.picture(env.batch.state(), 0) for env in (one, other)))
    assert not np.array_equal(*(env.game.picture(env.batch.state()) for env in (one, other)))


def test_the_flat_mask_allows_just_the_legal_moves_and_they_are_those_of_the_dict_form():
    flat, plain = (
        Table("A.#\n0.B", a={(0, 0): 4, (0, 1): 6, (1, 1): 1}, b={(1, 2): 3}, flat=form) for form in (True, False)
    )
    start, masks = flat.env.get_state(), flat.env.action_masks()
    for name in "AB":
        for number in range(49):
            flat.env.set_state(start), plain.env.set_state(start)
            flat.step(**{"a": 48, "b": 48, name.lower(): number})
            plain.step(**{name.lower(): as_dict(number, (2, 3))})
            assert masks[name][number] != flat.infos[name]["illegal_move"]
            assert flat.env.get_state() == plain.env.get_state()


def test_the_action_space_samples_from_the_observations_mask():
    env = Table("A.B").env
    space = env.action_space("A")
    assert space.sample(env.observe()["A"]["action_mask"])["pass"] == 1
    env.step({"A": PASS, "B": PASS})
    mask = env.step({"A": PASS, "B": PASS})[0]["A"]["action_mask"]
    assert np.array_equal(mask, env.action_masks()["A"])
    action = space.sample(mask)
    assert {**action, "cell": tuple(action["cell"]), "split": 0} == move(0, 0, RIGHT)


def test_the_picture_has_the_agents_colours_and_ids():
    def picture(name):
        agents = {name: RandomAgent(color=(9, 200, 9)), "other": ExpanderAgent(color=(200, 9, 200))}
        env = parallel_env(agents=agents, render_mode="rgb_array")
        env.reset(seed=0)
        return env.render()

    assert all((picture("one") == color).all(2).sum() > 10_000 for color in [(9, 200, 9), (200, 9, 200)])
    assert not np.array_equal(picture("one"), picture("two"))


def test_the_text_shows_owners_armies_and_totals():
    lines = Table("A.#\n3.B", a={(0, 1): 12}).env.draw("ansi").splitlines()
    assert lines[:3] == ["tick 0/500", "a: A, army 13, land 2", "b: B, army 1, land 1"]
    assert [line.split() for line in lines[3:5]] == [["*a1", "a12", "#"], ["+43", ".", "*b1"]]
