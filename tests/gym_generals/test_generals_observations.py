import numpy as np
import pytest
from generals_support import LEFT, PASS, RIGHT, Table, move
from gymnasium.utils.env_checker import data_equivalence

from gym_generals import ExpanderAgent, GridFactory, HunterAgent, RandomAgent, parallel_env
from gym_generals.observe import PLANES
from gym_generals.spaces import as_dict
from gym_generals.state import CITY, GENERAL, STRUCTURE


def from_the_rulebook(state, shape, seat):
    """The observation, worked out afresh from the true board."""
    bits, army = state.board[:-1].reshape(shape), state.army[:-1].reshape(shape)
    own, enemy, city = bits >> seat & 1 == 1, bits >> 1 - seat & 1 == 1, bits & CITY != 0
    mountain = (bits & STRUCTURE != 0) & ~city
    visible = np.lib.stride_tricks.sliding_window_view(np.pad(own, 1), (3, 3)).any((2, 3))
    free = np.pad(~mountain, 1)
    exits = np.stack([free[:-2, 1:-1], free[2:, 1:-1], free[1:-1, :-2], free[1:-1, 2:]], -1)
    fogged = {
        "army": army,
        "general": bits & GENERAL != 0,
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
            planes = env.game.observation(state, seat, flat=True)
            assert np.array_equal(planes[PLANES.index("explored")], explored[seat])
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
    planes = dict(zip(PLANES, table.step(7 * 2 * 8, 5 * 8 + LEFT * 2)["A"], strict=True))
    where = {name: np.argwhere(plane).tolist() for name, plane in planes.items()}
    assert where["visible"] == [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert where["generals"] == [[0, 0], [0, 5]]
    assert where["enemy cells"] == [[0, 4], [0, 5]]
    assert (where["cities"], where["mountains"]) == ([[1, 3]], [[1, 0], [1, 4]])
    assert where["structures in unexplored fog"] == [[1, 6]]
    assert planes["enemy army"][0, 5] == pytest.approx(np.log(10) / np.log(10_001))  # as last seen, not the 1 it has
    constants = [planes[name][1, 2] for name in ("own land total", "enemy land total", "share of max_steps")]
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
