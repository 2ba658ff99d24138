"""Batches on several threads."""

import gc
import multiprocessing
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import numpy as np
import pytest
from support import digest, play

from playfield._engine.compiler import compiled
from playfield._engine.sharing import begin, end, games
from playfield._engine.threads import ThreadPool, _ThreadCountTuner

ID = "TD-2p-small-v0"


@pytest.fixture(autouse=True)
def eight_cores(monkeypatch):
    monkeypatch.setattr("playfield._engine.threads.available_cores", lambda: 8)


def count(share, counts, members):
    for turn in range(begin(share)):
        for game in games(share, turn):
            counts[game] += 1
            members[game] = share.member
    end(share)


@pytest.mark.parametrize(("threads", "size"), [(2, 2), (2, 100_001), (3, 7), (7, 1000)])
def test_every_game_is_played_once_in_each_call_and_before_it_returns(threads, size):
    pool, counts, members = ThreadPool(threads, size), np.zeros(size, int), np.zeros(size, int)
    task = compiled(count, pool.alone, counts, members)
    for calls in range(1, 1500):
        pool.run(task, counts, members)
        assert counts.min() == counts.max() == calls
    pool.close()


def test_a_thread_that_never_comes_holds_nothing_up():
    pool, counts, members, stuck = ThreadPool(2, 9), np.zeros(9, int), np.zeros(9, int), threading.Event()
    for _ in range(5):
        pool.run(lambda share: stuck.wait() if share.member else count(share, counts, members))
    stuck.set()
    pool.close()
    assert counts.tolist() == [5] * 9


@pytest.mark.parametrize("failing", [0, 1])
def test_an_error_on_any_thread_reaches_the_caller_once_the_others_have_stopped(failing):
    pool, met, finished = ThreadPool(2, 4), threading.Barrier(2), []

    def task(share):
        begin(share)
        met.wait()
        if share.member == failing:
            raise KeyError(failing)
        time.sleep(0.02)
        finished.append(share.member)
        end(share)

    with pytest.raises(KeyError):
        pool.run(task)
    assert finished == [1 - failing]
    counts = np.zeros(4, int)
    pool.run(count, counts, counts.copy())
    assert counts.tolist() == [1] * 4


@pytest.mark.parametrize(
    ("alone", "shared", "chosen"), [(3e-4, 2e-4, 4), (3e-4, 3e-4, 1), (2e-5, 1e-5, 1), (2e-3, 2e-3, 4)]
)
def test_threads_are_kept_only_where_they_measure_faster(alone, shared, chosen):
    tuner = _ThreadCountTuner(4)
    for _ in range(50):
        tuner.note(alone if tuner.threads == 1 else shared)
    assert tuner.threads == chosen


def step_and_send(env, pipe):
    pipe.send(digest(env.step(np.arange(8))))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.posix
def test_a_threaded_batch_goes_on_after_a_fork():
    env = gymnasium.make_vec("TD-def-small-v0", 8, num_threads=2)
    env.reset(seed=0)
    env.step(np.arange(8))
    receiver, sender = multiprocessing.Pipe()
    multiprocessing.get_context("fork").Process(target=step_and_send, args=(env, sender), daemon=True).start()
    assert receiver.poll(120) and receiver.recv() == digest(env.step(np.arange(8)))


def test_two_environments_on_two_threads_do_not_disturb_each_other():
    def run(seed):
        return digest(play(gymnasium.make(ID), 500, seed))

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(run, (1, 2))) == [run(1), run(2)]


@pytest.mark.slow
def test_a_thousand_makes_and_closes_leave_no_thread_and_no_batch():
    gc.collect()
    threads, batches = set(threading.enumerate()), weakref.WeakSet()
    for _ in range(1000):
        env = gymnasium.make_vec("TD-def-v0", 2, map_size=5, num_threads=2)
        env.reset(seed=0)
        batches.add(env.batch)
        env.close()
    assert set(threading.enumerate()) <= threads
    del env
    gc.collect()
    assert not batches
