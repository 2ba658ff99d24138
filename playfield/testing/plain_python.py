"""The checks that run in a new process with the compiler off, where an index outside an array is an error."""

import importlib
import os
import pickle
import subprocess
import sys

import gymnasium
import numpy as np

from playfield._engine.snapshots import with_payload
from playfield.testing.cases import Case, digest, play

_STEPS = 40


def check_plain_python_gives_the_same_results_and_no_snapshot_leaves_an_array(case: Case) -> None:
    module = str(gymnasium.spec(case.env_id).entry_point).partition(":")[0]
    done = subprocess.run(
        [sys.executable, "-W", "error::RuntimeWarning", "-c", f"import {__name__} as checks; checks.serve()"],
        input=pickle.dumps(([case.package, module], pickle.dumps(case))),
        env=os.environ | {"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr.decode(errors="replace")[-1500:]
    assert done.stdout.split()[-1].decode() == digest(play(case.make(), _STEPS)), "see `wide` in docs/new-game.md"


def serve() -> None:
    modules, stored = pickle.load(sys.stdin.buffer)
    for module in modules:
        importlib.import_module(module)
    case = pickle.loads(stored)
    forge_snapshots(case)
    print(digest(play(case.make(), _STEPS)))


def forge_snapshots(case: Case) -> None:
    """Each must be refused, or be playable: `is_sound` lets nothing through that leaves an array."""
    env, rng, refused = case.make(), np.random.default_rng(0), 0
    play(env, 20)
    snapshot = env.get_state()

    def damage(payload: bytearray) -> None:
        values = np.frombuffer(payload, np.uint8)
        near_data = np.flatnonzero(np.convolve(values, np.ones(9), "same"))
        values[rng.choice(near_data, 2)] = rng.choice([0, 1, 2, 127, 128, 255], 2)

    for _ in range(150):
        try:
            env.set_state(with_payload(snapshot, damage))
        except ValueError:
            refused += 1
        else:
            for _ in range(3):
                env.step(env.action_space.sample())
    assert refused, "no forged snapshot was refused"
