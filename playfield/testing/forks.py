"""What every game promises to a planner."""

from typing import Any

import numpy as np

from playfield._engine.actions import row_of
from playfield.testing.cases import SHORT, Case, assert_same, play

_COPIES = 3


def check_a_fork_looks_like_the_game_and_leaves_it_alone(case: Case) -> None:
    env, other = _under_way(case), case.make()
    before, futures = env.get_state(), env.fork(_COPIES, seed=0)
    for world in futures.get_state():
        other.set_state(world)  # This refuses one that is not sound.
        assert_same(other.observe(), env.observe())
        if env.game.kernels.mask:
            assert_same(other.action_masks(), env.action_masks())
    assert len(set(futures.get_state())) == _COPIES, "each copy must have a future of its own"
    futures.step(futures.random_action())
    assert env.get_state() == before


def check_games_that_look_the_same_have_the_same_forks(case: Case) -> None:
    """A fork differs from its game only in what is hidden. So `imagine` has read something hidden if this fails."""
    env, other = _under_way(case), case.make()
    futures = env.fork(_COPIES, seed=0)
    expected = futures.get_state()
    for world in env.fork(_COPIES, seed=1).get_state():
        other.set_state(world)
        futures.step(futures.random_action())
        assert other.fork(out=futures, seed=0).get_state() == expected


def check_a_revealed_fork_and_its_copies_go_on_as_the_game_does(case: Case) -> None:
    env = _under_way(case)
    futures = env.fork(2, reveal=True)
    for _ in range(5):
        actions = futures.random_action()
        observations, rewards, *_ = futures.step(actions)
        assert_same((row_of(observations, 0), rewards[0]), env.step(row_of(actions, 0))[:2])
        futures.copy_games([0, 1], [1, 0])
        futures.copy_games(1, 0)


def check_a_playout_goes_as_far_as_it_is_told_and_a_copy_plays_alike(case: Case) -> None:
    env = _under_way(case)
    futures, player = env.fork(2, seed=0), env.game.search_hints(0).guide
    futures.copy_games(0, 1)
    clock, first = futures.batch.states.clock, env.batch.state().clock.steps
    returns = futures.playout(player, 4)
    assert clock["terminated"].all() or (clock["steps"] == first + 4).all()
    assert returns[0] == returns[1] and len(set(futures.get_state())) == 1
    futures.playout(player)
    assert all(futures.call("outcome")) and not np.any(futures.playout(player))


def _under_way(case: Case) -> Any:
    env = case.make()
    play(env, SHORT // 2)
    return env
