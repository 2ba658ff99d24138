"""What every ID promises through `gymnasium.make`."""

import copy
import pickle
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env

from playfield._engine.actions import leaves
from playfield.players.built_in import random_agent
from playfield.replay import Replay, record
from playfield.testing.cases import FLAT_FORMS, SHORT, Case, assert_flat_and_fixed, assert_same, digest, play, refusal


def check_passes_gymnasiums_checker(case: Case) -> None:
    check_env(case.make(), skip_render_check=True)


def check_make_returns_the_bare_environment(case: Case) -> None:
    env = case.make()
    assert env is env.unwrapped
    assert env.spec.max_episode_steps is None


def check_observations_lie_in_their_space(case: Case) -> None:
    env = case.make()
    assert all(result[0] in env.observation_space for result in play(env, 2 * SHORT))


def check_a_seed_fixes_everything_and_no_global_randomness_is_used(case: Case) -> None:
    env = case.make()
    before = _global_randomness()
    first = play(env, 2 * SHORT, seed=5)
    assert before == _global_randomness()
    assert digest(play(env, 2 * SHORT, seed=6)) != digest(first)
    assert_same(play(env, 2 * SHORT, seed=5), first)


def check_returned_values_are_never_overwritten(case: Case) -> None:
    env = case.make()
    kept = play(env, 3)
    copies = copy.deepcopy(kept)
    play(env, SHORT + 3, seed=1)
    assert_same(kept, copies)


def check_copy_false_gives_the_same_values(case: Case) -> None:
    assert_same(play(case.make(copy=False), 7)[-1], play(case.make(), 7)[-1])


def check_a_snapshot_replays_exactly_here_and_elsewhere(case: Case) -> None:
    env = case.make()
    last = play(env, 7)[-1]
    snapshot, start = env.get_state(), (last[0], last[-1])
    future = play(env, 2 * SHORT, seed=1, start=start)
    for target in (env, case.make()):
        target.set_state(snapshot)
        assert_same(target.observe(), start[0])
        assert_same(play(target, 2 * SHORT, seed=1, start=start), future)


def check_a_seed_redraws_a_snapshots_future_but_not_its_present(case: Case) -> None:
    env = case.make()
    play(env, 7)
    snapshot, present, restored = env.get_state(), env.observe(), []
    for seed in (1, 2, 1):
        env.set_state(snapshot, seed=seed)
        assert_same(env.observe(), present)
        restored.append(env.get_state())
    assert restored[0] == restored[2] != restored[1]


def check_a_copy_and_a_pickle_keep_the_game_in_progress(case: Case) -> None:
    env = case.make()
    last = play(env, 7)[-1]
    twins, start = (copy.deepcopy(env), pickle.loads(pickle.dumps(env))), (last[0], last[-1])
    future = play(env, SHORT, seed=1, start=start)
    for twin in twins:
        assert_same(play(twin, SHORT, seed=1, start=start), future)


def check_a_bad_snapshot_is_refused_and_changes_nothing(case: Case) -> None:
    env = case.make()
    play(env, 3)
    good = env.get_state()
    flipped = good[:30] + bytes([good[30] ^ 1]) + good[31:]
    for bad in (None, "text", b"", good[:10], good[:-1], good + b"\0", flipped):
        with refusal("snapshot"):
            env.set_state(bad)
    assert env.get_state() == good


def malformed(space: Any, action: Any, any_integer: bool = False) -> Iterator[Any]:
    """Variants of a good action, each with one fault."""
    yield from (None, "left", object())
    if isinstance(space, spaces.Dict):
        key = next(iter(space.spaces))
        yield {name: value for name, value in action.items() if name != key}
        yield from ({**action, key: bad} for bad in malformed(space[key], action[key], any_integer))
        return
    yield np.stack([action, action])
    yield np.full(space.shape, np.nan)
    if space.dtype.kind != "f":
        yield from (np.full(space.shape, value) for value in ((0.7,) if any_integer else (0.7, -1, 10**9)))


def check_a_malformed_action_is_refused_and_changes_nothing(case: Case) -> None:
    env = case.make()
    play(env, 3)
    before = env.get_state()
    for action in malformed(env.action_space, env.action_space.sample(), env.game.passes_out_of_range):
        with refusal("action"):
            env.step(action)
    assert env.get_state() == before


def as_lists(action: Any) -> Any:
    return {k: as_lists(v) for k, v in action.items()} if isinstance(action, dict) else np.asarray(action).tolist()


def check_lists_are_as_good_as_arrays(case: Case) -> None:
    env, other = case.make(), case.make()
    env.reset(seed=0)
    other.reset(seed=0)
    action = env.action_space.sample()
    assert_same(env.step(as_lists(action)), other.step(action))


def check_a_misspelt_parameter_is_refused_with_the_nearest_name(case: Case) -> None:
    with refusal("did you mean 'max_steps'"):
        case.make(max_stpes=5)


def check_the_game_ends_by_max_steps_and_then_stands_still(case: Case) -> None:
    env = case.make()
    agent, (observation, info) = random_agent(env, 0), env.reset(seed=0)
    for step in range(1, SHORT + 1):
        assert env.outcome() is None
        observation, _, terminated, truncated, info = env.step(agent(observation, info))
        assert truncated == (step == SHORT and not terminated)
        if terminated:
            break
    assert env.outcome().reason
    end = env.get_state()
    assert_same(env.step(env.action_space.sample())[:4], (observation, 0.0, terminated, truncated))
    assert env.get_state() == end


def check_flat_spaces_need_no_glue(case: Case) -> None:
    env = case.make(flat=True)
    assert isinstance(env.action_space, spaces.Discrete | spaces.MultiDiscrete) or (
        env.action_space.dtype.kind == "f" and env.action_space.is_bounded()
    )
    for path, leaf in leaves(env.observation_space):
        assert len(path) <= 1 and isinstance(leaf, spaces.Box) and leaf.is_bounded()


def check_flat_observations_suit_a_stock_network(case: Case) -> None:
    """Libraries divide a picture's bytes by 255, and take any other number as it is."""
    for path, leaf in leaves(case.make(flat=True).observation_space):
        is_picture = leaf.dtype == np.uint8 and len(leaf.shape) == 3 and leaf.low.max() == 0 and leaf.high.min() == 255
        assert is_picture or -1 <= leaf.low.min() <= leaf.high.max() <= 1, f"{path or 'it'} goes beyond -1 to 1"


def check_a_flat_game_has_a_flat_info_of_fixed_shapes(case: Case) -> None:
    for flat in FLAT_FORMS:
        assert_flat_and_fixed([result[-1] for result in play(case.make(flat=flat), SHORT + 1)])


def check_pictures_and_text_need_no_display(case: Case) -> None:
    env = case.make(render_mode="rgb_array")
    env.reset(seed=0)
    first = env.render()
    assert first.dtype == np.uint8 and first.shape[2] == 3 and first.min() < first.max()
    play(env, SHORT - 1)
    assert env.render().shape == first.shape
    if "ansi" in env.metadata["render_modes"]:
        env = case.make(render_mode="ansi")
        env.reset(seed=0)
        assert env.render().strip()
        assert env.render().isascii(), "a console or a pipe that is not UTF-8 could not print it"


def check_scripted_players_act_in_the_space_and_leave_the_game_alone(case: Case) -> None:
    env = case.make()
    observation, _ = env.reset(seed=0)
    before = env.get_state()
    for name in env.game.bots:
        assert env.game.bot(name, 0)(observation, env.batch.state()) in env.game.action_space
    assert env.get_state() == before


def check_the_vector_form_is_one_small_float_vector_with_the_mask_in_info(case: Case) -> None:
    env = case.make(flat="vector")
    space = env.observation_space
    assert space.dtype == np.float32 and len(space.shape) == 1 and -1 <= space.low.min() <= space.high.max() <= 1
    results = play(env, SHORT - 1)
    assert all(result[0] in space for result in results)
    if env.game.kernels.mask:
        assert_same(results[-1][-1]["action_mask"], env.action_masks())


def check_a_parameter_changes_at_the_next_reset(case: Case) -> None:
    env, expected = case.make(), play(case.make(max_steps=5), 12)
    env.reset(seed=0)
    try:
        env.max_steps = 5
    except ValueError as error:  # The limit may be part of a space's bounds.
        assert "shapes the spaces" in str(error) and env.max_steps == SHORT
    else:
        assert (env.max_steps, env.game.max_steps) == (5, SHORT)
        assert_same(play(env, 12), expected)


def check_a_recorded_episode_plays_again(case: Case) -> None:
    with tempfile.TemporaryDirectory() as folder:
        with record(case.make(), Path(folder, "episode")) as env:
            play(env, SHORT)
        replay = Replay.load(Path(folder, "episode"))
    assert replay.actions
    replay.verify()


def _global_randomness() -> bytes:
    return pickle.dumps((random.getstate(), np.random.get_state()))
