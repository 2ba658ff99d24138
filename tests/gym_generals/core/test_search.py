"""`search` in generals: what a position is worth to it, and how it keeps to its guide's plan."""

import numpy as np
import pytest
from generals_support import DOWN, Table

import playfield
from gym_generals.core.cells import move_of
from gym_generals.core.prospects import FOUND, LAND, prospects
from gym_generals.core.state import PLAN
from playfield.players.forks import playout

GRID = "A......\n.......\n0.....B"


def worth(**position):
    table = Table(GRID, **position)
    table.step()
    return [prospects(table.env.batch, seat).item() for seat in (0, 1)]


def test_land_army_a_city_and_a_found_general_each_count_for_their_owner():
    assert worth() == [0, 0]
    ladder = [{}, {(0, 1): 0}, {(0, 1): 5}, {(2, 0): 5}, {(2, 0): 5, (1, 5): 0}]
    own, enemys = np.transpose([worth(a=cells) for cells in ladder])
    assert (np.diff(own) > 0).all() and np.allclose(own, -enemys)
    assert np.diff(2 * np.arctanh(own))[-1] == pytest.approx(FOUND + LAND * np.log(13 / 12))


@pytest.mark.slow
def test_a_playout_goes_on_with_the_plan_and_the_spear_that_the_caller_has_moved():
    env, plan = playfield.make("gym-generals-v0", grid=GRID, flat=True), np.array([(2, 0)], PLAN)
    env.set_state(Table(GRID, a={(0, 1): 9, (0, 2): 12}, tick=60).env.get_state())
    sources = []
    for given in (None, plan[0]):
        futures = env.fork(1, reveal=True)
        futures.step([move_of(2, DOWN, 0)])
        playout(futures.batch, "hunter", 1, plan=given)
        sources.append(futures.batch.states.players["last_move"][0, 0] >> 3)
    assert sources == [1, 9]  # Without a plan, Hunter begins by gathering.


@pytest.mark.slow
@pytest.mark.parametrize("env_id", ["gym-generals-v0", "GeneralsIO-v0", "GeneralsCompetition-v0"])
def test_it_takes_land_while_its_guide_is_still_saving_up(env_id):
    env = playfield.make(env_id, grid="A......\n......B")
    observation, info = env.reset(seed=0)
    search = playfield.agent_for(env, "search?playouts=32&depth=2", 0)
    for _ in range(7):
        observation, *_, info = env.step(search(observation, info))
        assert not info["illegal_move"]
    assert env.batch.state().players[0].land >= 3
