"""What an environment refuses so as to stay whole: a second thread, and too much memory."""

import gzip
import json
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import numpy as np
import pytest
from support import ONE_OF_EACH_PACKAGE, listed

import playfield
from playfield._engine.compiler import compiled
from playfield._engine.threads import ThreadPool
from playfield._util.cores import available_cores

FACES = {str(case): case.make for case in ONE_OF_EACH_PACKAGE}
FACES |= {f"{case},vector": lambda case=case: case.make_vec(2) for case in ONE_OF_EACH_PACKAGE}
FACES |= {f"{make.func.__module__},{make.keywords}": make for make in listed("PARALLEL")}


@pytest.mark.slow
@pytest.mark.parametrize("make", FACES.values(), ids=FACES)
def test_a_second_thread_is_refused_during_a_step_and_welcome_after_it(make):
    env, inside, go_on = make(), threading.Event(), threading.Event()
    env.reset(seed=0)
    action, snapshot, step = env.random_action(), env.get_state(), env.batch.step

    def slow_step():
        inside.set()
        go_on.wait()
        return step()

    env.batch.step = slow_step
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(env.step, action)
        try:
            assert inside.wait(60)
            for call in (lambda: env.step(action), env.reset, env.get_state, lambda: env.set_state(snapshot)):
                with pytest.raises(RuntimeError, match="another thread"):
                    call()
        finally:
            go_on.set()
        first.result()
    env.step(action)


def test_there_are_never_more_threads_than_cores():
    pool, seen = ThreadPool(1024, 10_000), set()
    pool.run(lambda share: seen.add(len(share.flags)))
    pool.close()
    assert seen == {available_cores()}


@pytest.mark.slow
@pytest.mark.parametrize("flat", [False, True, "vector"])
@pytest.mark.parametrize("case", [case for case in ONE_OF_EACH_PACKAGE if case.package != "pyboyenv"], ids=str)
def test_the_memory_limit_counts_all_that_a_batch_takes(case, flat):
    def run(size):
        env = case.make_vec(size, flat=flat, max_steps=2)
        one = env.single_action_space.sample()
        actions = {k: np.array([v] * size) for k, v in one.items()} if isinstance(one, dict) else np.array([one] * size)
        held = env.reset(seed=0)
        for _ in range(4):
            held = env.step(actions), env.game.kernels.mask and env.action_masks()
        return env, held

    each = run(2)[0].batch.bytes_for_each_game
    size = 2**26 // each  # Past 32 MiB, so that the block which `Batch` frees at once does not set the peak.
    tracemalloc.start()
    try:
        run(min(size, 20_000))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert 0.3 < peak / (min(size, 20_000) * each) < 1.05


def recorded(path, steps=3):
    with playfield.record(gymnasium.make("DistributionLearning-v0", nclass=50, max_steps=10**6), path) as env:
        env.reset(seed=0)
        for _ in range(steps):
            env.step([0.0] + [-np.inf] * 49)
    return env.paths[0]


def test_a_recording_stops_short_of_the_size_that_can_be_opened(tmp_path, monkeypatch):
    for module in ("recording", "format"):
        monkeypatch.setattr(f"playfield.replay.{module}.MAX_BYTES", 20_000)
    with pytest.warns(UserWarning, match="is full"):
        path = recorded(tmp_path / "long", 100)
    replay = playfield.Replay.load(path)
    replay.verify()
    assert 30 < len(replay.actions) < 40


def test_a_small_file_that_would_unpack_to_millions_of_lists_is_refused(tmp_path):
    stored = json.loads(gzip.decompress(recorded(tmp_path / "game").read_bytes()))
    text = json.dumps(stored | {"actions": "here"}).replace('"here"', "[" + "[]," * 2_000_000 + "[]]")
    (tmp_path / "game.replay").write_bytes(gzip.compress(text.encode()))
    with pytest.raises(ValueError, match="more lists than"):
        playfield.Replay.load(tmp_path / "game")


def total(numbers, times):
    return numbers[0] * times


@pytest.mark.parametrize(
    "arguments",
    [(np.zeros(2, np.int8), 1), (np.zeros((2, 2)), 1), (np.zeros(4)[::2], 1), ([1.0], 1), (np.ones(2), 0.5), (1,)],
)
def test_compiled_code_refuses_arguments_of_other_types(arguments):
    function = compiled(total, np.zeros(1), 0)
    assert function(np.full(3, 1.5), 2) == 3
    with pytest.raises(TypeError, match=r"of total must be|total takes 2"):
        function(*arguments)
