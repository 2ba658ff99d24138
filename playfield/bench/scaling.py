"""The costs beside steps a second: start-up, snapshots, threads, growth and memory."""

import contextlib
import dataclasses
import itertools
import json
import mmap
import os
import statistics
import subprocess
import sys
import tempfile
import tracemalloc
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from playfield._engine.offers import Benchmark, Run, Scaling
from playfield._engine.registry import IDS
from playfield.bench import throughput
from playfield.bench.throughput import FLOOR

_RECORDED_STEPS = 300  # of a batch
_START = """
import importlib, json, sys, time
began = time.perf_counter()
import gymnasium
imported = time.perf_counter()
package, env_id, params = json.loads(sys.argv[1])
importlib.import_module(package)
registered = time.perf_counter()
env = gymnasium.make(env_id, **params)
env.reset(seed=0)
env.step(env.action_space.sample())
stepped = time.perf_counter()
envs = gymnasium.make_vec(env_id, 2, **params)
envs.reset(seed=0)
envs.step(envs.action_space.sample())
print(json.dumps([registered - imported, stepped - began, time.perf_counter() - began]))
"""


class Figure(NamedTuple):
    name: str
    value: float
    at_most: float | None = None
    at_least: float | None = None
    floor: str = ""  # the same figure for a part that cannot be done without

    def __str__(self) -> str:
        line = f"{self.name:46} {self.value:7.2f}"
        if self.at_most is not None:
            line += f"  at most {self.at_most:g}: {'met' if self.value <= self.at_most else 'MISSED'}"
        if self.at_least is not None:
            line += f"  at least {self.at_least:g}: {'met' if self.value >= self.at_least else 'MISSED'}"
        return f"{line} ({self.floor})" if self.floor else line


def measure(game: Scaling, rounds: int, seconds: float) -> Iterator[Figure]:
    def row(name: str, num_envs: int | None, **more: object) -> Benchmark:
        params, steps = {**game.params, **more}, _RECORDED_STEPS if num_envs else None
        return Benchmark(name, game.env_id, num_envs=num_envs, params=params, player=game.player, steps=steps)

    yield from _start_up(game)
    single, few = row("single", None), max(game.num_envs // 8, 2)
    rows = [
        single,
        Benchmark("snapshot", game.env_id, workload=lambda: _snapshots(single)),
        dataclasses.replace(row("one thread", game.num_envs, num_threads=1), target=1),
        dataclasses.replace(row("two threads", game.num_envs, num_threads=2), target=1),
    ]
    growths = {"games": (row("few games", few, num_threads=1), row("many games", 10 * few, num_threads=1))}
    if game.boards:
        least, most = game.boards
        growths["cells"] = row("few cells", few, num_threads=1, **least), row("many cells", few, num_threads=1, **most)
    _peak_bytes(growths["games"][0])  # This loads the machine code, which is no part of a batch's memory.
    peaks = {each.name: _peak_bytes(each) for pair in growths.values() for each in pair}
    fills = [Benchmark(name + FLOOR, "", workload=partial(_filling, size)) for name, size in peaks.items()]
    measured = throughput.measure([*rows, *itertools.chain(*growths.values()), *fills], rounds, seconds)
    speeds = {name: speed.multiple for name, speed in measured.items()}
    yield Figure("snapshot and restore, in steps", speeds["single"] / speeds["snapshot"], game.snapshot_limit)
    gain, floor = (speeds["two threads" + part] / speeds["one thread" + part] for part in ("", FLOOR))
    yield Figure("two threads over one", gain, at_least=1.6, floor=f"the loop alone: {floor:.2f}")
    for what, (small, large) in growths.items():
        short, long = ((each.num_envs or 1) / speeds[each.name] for each in (small, large))
        floor = speeds[small.name + FLOOR] / speeds[large.name + FLOOR]
        yield Figure(f"time for ten times the {what}", long / short, 12, floor=f"a fill of that memory: {floor:.2f}")
        yield Figure(f"memory for ten times the {what}", peaks[large.name] / peaks[small.name], 12)
    if Path("/proc/self/statm").exists():
        yield Figure(f"MiB gained over {game.long_run:,} steps", _gained(row("long", game.num_envs), game.long_run), 1)


def _start_up(game: Scaling) -> Iterator[Figure]:
    """Each start is a new process. The first has an empty compile cache, and fills it for the others."""
    command = [sys.executable, "-c", _START, json.dumps([IDS[game.env_id], game.env_id, dict(game.params)])]
    with tempfile.TemporaryDirectory() as cache:

        def start(**more: str) -> list[float]:
            variables = os.environ | {"NUMBA_CACHE_DIR": cache} | more
            return json.loads(subprocess.check_output(command, env=variables, cwd=Path(__file__).parents[2]))

        cold, *warm, crude = *(start() for _ in range(4)), start(NUMBA_OPT="0")
    yield Figure("seconds that the import adds to Gymnasium's", statistics.median(each[0] for each in warm), 0.1)
    yield Figure("seconds to the first step, warm cache", statistics.median(each[1] for each in warm), 1.2)
    yield Figure("seconds to the first step, cold cache", cold[1], 5, floor=f"not optimised: {crude[1]:.2f}")
    yield Figure("seconds to a batch's first step, cold cache", cold[2], 10)


@contextlib.contextmanager
def _snapshots(row: Benchmark) -> Iterator[Run]:
    with throughput.make(row) as env:
        env.reset(seed=0)
        env.action_space.seed(0)
        for _ in range(100):
            env.step(env.action_space.sample())

        def run(calls: int) -> int:
            for _ in range(calls):
                env.set_state(env.get_state())
            return calls

        yield run


@contextlib.contextmanager
def _filling(size: int) -> Iterator[Run]:
    memory = np.ones(size, np.uint8)

    def run(calls: int) -> int:
        for _ in range(calls):
            memory.fill(0)
        return calls

    yield run


def _peak_bytes(row: Benchmark) -> int:
    """What a batch allocates to be made, reset and stepped."""
    tracemalloc.start()
    try:
        with contextlib.closing(throughput.make(row)) as env:
            env.reset(seed=0)
            env.step(env.action_space.sample())
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def _gained(row: Benchmark, steps: int) -> float:
    """The growth of the process's resident memory in MiB, in the better of two runs one after the other.

    A leak shows in both. The allocator may also, at any one time, make room for another set of observations.
    """

    def resident() -> int:
        return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE

    calls = -(-steps // (row.num_envs or 1))
    with throughput.workload(row) as run:
        run(calls // 10)
        sizes = [resident()]
        for _ in range(2):
            run(calls)
            sizes.append(resident())
    return min(after - before for before, after in itertools.pairwise(sizes)) / 2**20
