"""Random play under random valid parameters. For the long form:

NUMBA_BOUNDSCHECK=1 pytest tests/contract/test_soak.py --soak-steps 10000000
"""

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from support import listed

from playfield._engine.actions import bounds, leaves

GAMES, CALLS = 32, 200


def assert_inside(space, batch, where):
    for path, leaf in leaves(space):
        values = batch
        for key in path:
            values = values[key]
        low, high = bounds(leaf)
        assert values.dtype == leaf.dtype and values.shape[1:] == leaf.shape, (where, path)
        assert (low <= values.min(0)).all() and (values.max(0) <= high).all(), (where, path)


def actions_for(env, drawn, rng):
    """Any action at all; but where there is a simple mask, mostly legal ones, which take a game further."""
    if isinstance(env.single_action_space, spaces.Discrete) and env.game.kernels.mask and rng.random() < 0.8:
        masks = env.action_masks()
        return (masks * rng.random(masks.shape[1], np.float32)).argmax(1)
    return drawn[rng.integers(len(drawn))]


@pytest.mark.slow
@pytest.mark.parametrize("draw", listed("RANDOM_GAMES"), ids=lambda draw: draw.__name__)
def test_random_games_stay_in_their_spaces_and_their_snapshots_load(draw, request):
    rng = np.random.default_rng(0)
    for seed in range(-(-request.config.getoption("--soak-steps") // (GAMES * CALLS))):
        where = env_id, params = draw(rng)
        env = gymnasium.make_vec(env_id, GAMES, copy=False, **params)
        env.action_space.seed(seed)
        drawn = [env.action_space.sample() for _ in range(10)]
        assert_inside(env.single_observation_space, env.reset(seed=seed)[0], where)
        for call in range(CALLS):
            observations, rewards, *_ = env.step(actions_for(env, drawn, rng))
            assert_inside(env.single_observation_space, observations, where)
            assert np.isfinite(rewards).all(), where
            if call % 50 == 25:
                env.set_state(env.get_state())
        env.close()
