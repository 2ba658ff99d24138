"""The controls without a window. `tests/cli/test_play.py` plays with real keys and clicks."""

import numpy as np
import pytest

import playfield
from gym_td.controls import TowerControls
from gym_td.render import cell_box


@pytest.mark.parametrize(
    ("env_id", "params"),
    [
        ("TD-def-small-v0", {}),
        ("TD-2p-small-v0", {}),
        ("TD-2p-small-v0", {"flat": True}),
        ("TD-2p-small-v0", {"nested_info": False}),
    ],
)
def test_a_failed_click_is_explained_whatever_the_form_of_info(env_id, params):
    env = playfield.make(env_id, defender_init_cost=0, **params)
    env.reset(seed=1)
    controls = TowerControls(env.game, env.batch.state())
    controls.feedback(env.step(controls.action())[-1])
    assert "Not enough money." not in controls.help()[0]  # The built-in attacker has just lacked money.
    x, y, width, height = cell_box(env.game.config, *np.argwhere(controls.state.free)[0])
    controls.click(x + width / 2, y + height / 2, False)
    controls.feedback(env.step(controls.action())[-1])
    assert "Not enough money." in controls.help()[0]
