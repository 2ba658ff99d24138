"""What Gymnasium's wrappers and the libraries built on it ask of a game. `.ci/libraries` runs the libraries."""

import copy
import pickle
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import RecordEpisodeStatistics, TimeAwareObservation, TimeLimit
from learning import needs
from support import ONE_OF_EACH_PACKAGE, SHORT, assert_same

import gym_generals
import playfield
import pyboyenv

each_game = pytest.mark.parametrize("case", ONE_OF_EACH_PACKAGE, ids=str)


def native_and_sync(case, mode=AutoresetMode.NEXT_STEP, **params):
    sync = case.make_vec(3, vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}, **params)
    return case.make_vec(3, autoreset_mode=mode, **params), sync


@pytest.mark.slow
@each_game
def test_call_and_get_attr_answer_for_each_game_as_sync_does(case):
    native, sync = native_and_sync(case, flat=True, disable_env_checker=True)
    for envs in native, sync:
        envs.reset(seed=3)
    for name in ["observe", "get_state", "outcome", "render", "max_steps", "render_mode"]:
        assert_same(native.call(name), sync.call(name), name)
    for name in ["action_masks"] * bool(native.game.kernels.mask) + ["state"] * hasattr(native, "state_space"):
        assert_same(native.call(name), sync.call(name), name)
    assert native.get_attr("action_space") == sync.get_attr("action_space")
    assert all(action in native.single_action_space for action in native.call("random_action"))
    with pytest.raises(AttributeError, match="nothing"):
        native.get_attr("nothing")
    with pytest.raises(ValueError, match="whole batch"):
        native.call("reset")


@each_game
def test_set_attr_gives_each_game_its_value_from_the_next_reset_as_sync_does(case):
    native, sync = native_and_sync(case, flat=True)
    played = []
    for envs in native, sync:
        envs.reset(seed=0)
        envs.set_attr("max_steps", [2, 3, 4])
        assert envs.get_attr("max_steps") == (2, 3, 4)
        envs.reset(seed=0)
        envs.action_space.seed(0)
        played.append([envs.step(envs.action_space.sample()) for _ in range(4)])
    assert_same(*played)
    assert [step[3].tolist().index(True) for step in played[0][1:]] == [0, 1, 2]


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [("max_steps", [1, 2], "list of 3"), ("max_step", 5, "did you mean 'max_steps'"), ("copy", 0, "give it to make")],
)
def test_set_attr_refuses_what_would_do_nothing(name, values, message):
    with pytest.raises(ValueError, match=message):
        playfield.make_vec("DiskRaising-v0", 3).set_attr(name, values)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("render_mode", ["rgb_array_list", "ansi_list"])
def test_a_list_mode_collects_the_frames_that_sync_does(mode, render_mode):
    case = next(case for case in ONE_OF_EACH_PACKAGE if case.package == "gym_toys")
    found = []
    for envs in native_and_sync(case, mode, render_mode=render_mode, max_steps=3):
        envs.reset(seed=0)
        envs.step([0, 1, 2])
        frames = [envs.render()]
        envs.reset(options={"reset_mask": np.array([False, True, False])})
        for _ in range(2 if mode is AutoresetMode.DISABLED else 3):
            envs.step([2, 2, 2])
        found.append([*frames, envs.call("render"), envs.render()])
    assert [len(frames) for frames in found[0][0]] == [2, 2, 2]
    assert_same(*found)


@each_game
def test_time_aware_observation_learns_the_games_own_limit(case):
    env = TimeAwareObservation(RecordEpisodeStatistics(case.make()), flatten=False, normalize_time=True)
    env.reset(seed=0)
    observation = env.step(env.action_space.sample())[0]
    assert observation in env.observation_space and observation["time"] == np.float32(1 / SHORT)
    assert TimeAwareObservation(case.make(max_episode_steps=7), flatten=False).max_timesteps == 7


def test_a_game_made_from_a_spec_is_bare():
    env = gymnasium.make("DiskRaising-v0", max_steps=9)
    json = gymnasium.envs.registration.EnvSpec.from_json(env.spec.to_json())
    for spec in env.spec, json, copy.deepcopy(env.spec), pickle.loads(pickle.dumps(env.spec)):
        again = gymnasium.make(spec)
        assert not isinstance(again, TimeLimit) and again.max_steps == 9


WITH_OBJECTS = {
    "paths": lambda: ("Pyboy-v0", {"game": pyboyenv.CAVES, "rules": pyboyenv.CAVES.with_suffix(".toml")}),
    "bytes": lambda: ("Pyboy-v0", {"initial_state": [gymnasium.make("Pyboy-v0").get_state()]}),
    "a relative folder": lambda: ("gym-generals-v0", {"maps": Path("maps")}),
    "a factory": lambda: ("gym-generals-v0", {"grid_factory": gym_generals.GridFactory(grid_dims=(5, 6))}),
    "NumPy numbers": lambda: ("DiskRaising-v0", {"max_steps": np.int64(9)}),
}


@pytest.mark.parametrize("kind", WITH_OBJECTS)
def test_a_spec_with_paths_or_objects_is_json_and_makes_the_same_game_in_another_folder(kind, tmp_path, monkeypatch):
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps/one.txt").write_text("A...\n....\n....\n...B")
    monkeypatch.chdir(tmp_path)
    env_id, params = WITH_OBJECTS[kind]()
    env = gymnasium.make(env_id, **params)
    monkeypatch.chdir(tmp_path / "maps")
    again = gymnasium.make(gymnasium.envs.registration.EnvSpec.from_json(env.spec.to_json()))
    assert again.game.params() == env.game.params()


@each_game
def test_an_unknown_keyword_is_pythons_own_type_error_too(case):
    for make in case.make, lambda **params: case.make_vec(2, **params):
        with pytest.raises(TypeError, match="unexpected keyword argument 'frameskip'") as caught:
            make(frameskip=1)
        assert isinstance(caught.value, ValueError)


@each_game
def test_the_vector_form_is_the_flat_form_over_its_bounds(case):
    flat, vector = case.make_vec(2, flat=True, mask_in_info=False), case.make_vec(2, flat="vector", mask_in_info=False)
    space = flat.single_observation_space
    bounds = gymnasium.spaces.flatten_space(space)
    scale = np.maximum(np.maximum(np.abs(bounds.low), bounds.high), 1)
    flat.reset(seed=1), vector.reset(seed=1)
    kept = []
    for _ in range(8):
        actions = flat.random_action()
        (seen, *rest), (row, *same) = flat.step(actions), vector.step(actions)
        assert_same(rest, same)
        seen = gymnasium.vector.utils.iterate(flat.observation_space, seen)
        kept.append((row, [gymnasium.spaces.flatten(space, each) / scale for each in seen]))
    np.testing.assert_allclose(*zip(*kept, strict=True), rtol=1e-6)


@each_game
def test_info_carries_the_mask_on_request(case):
    if not case.make().game.kernels.mask:
        with pytest.raises(ValueError, match="every action is legal"):
            case.make(mask_in_info=True)
        return
    for env in case.make(flat=True, mask_in_info=True), case.make_vec(2, flat=True, mask_in_info=True):
        assert_same(env.reset(seed=0)[1]["action_mask"], env.action_masks())
        for _ in range(5):
            assert_same(env.step(env.random_action())[4]["action_mask"], env.action_masks())


@needs("gym")
def test_an_old_gym_environment_is_recorded(tmp_path):
    import gym

    from playfield._engine.old_gym_hook import register_imported_games

    if "DiskRaising-v0" not in getattr(gym.envs.registry, "env_specs", gym.envs.registry):
        register_imported_games()
    env = playfield.record(gym.make("DiskRaising-v0", max_steps=6, four_value=True), tmp_path / "old.replay")
    env.seed(5)
    for _ in range(2):
        assert env.reset() in env.observation_space
        assert [env.step(2)[2] for _ in range(6)] == [False] * 5 + [True]
    env.close()
    first, second = (playfield.Replay.load(path) for path in env.paths)
    assert (first.seed, len(first.actions), len(second.actions)) == (5, 6, 6)
    first.verify(), second.verify()
