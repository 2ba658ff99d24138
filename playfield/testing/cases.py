"""A game under test, and ways to play it and compare the results."""

import contextlib
import hashlib
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from playfield._engine.registry import IDS
from playfield.players.built_in import random_agent

SHORT = 30  # `max_steps` in the checks, so that episodes end
FLAT_FORMS = (True, "vector", "bytes")


class Case(NamedTuple):
    env_id: str
    params: dict[str, Any]

    @property
    def package(self) -> str:
        return IDS[self.env_id]

    def __str__(self) -> str:
        return ",".join([f"{self.package}:{self.env_id}", *(f"{name}={value}" for name, value in self.params.items())])

    def make(self, **more: Any) -> Any:
        return gymnasium.make(self.env_id, **{"max_steps": SHORT, **self.params, **more})

    def make_vec(self, num_envs: int, **more: Any) -> Any:
        return gymnasium.make_vec(self.env_id, num_envs, **{"max_steps": SHORT, **self.params, **more})


def play(env: Any, steps: int, seed: int = 0, start: Any = None) -> list[Any]:
    """The results of `steps` legal random steps, resets included. `start` continues from (observation, info)."""
    agent = random_agent(env, seed)
    observation, info = start or env.reset(seed=seed)
    results: list[Any] = [(observation, info)]
    for _ in range(steps):
        results.append(env.step(agent(observation, info)))
        observation, _, terminated, truncated, info = results[-1]
        if terminated or truncated:
            observation, info = env.reset()
            results.append((observation, info))
    return results


def assert_same(a: Any, b: Any, where: str = "value") -> None:
    """Equal in structure, dtype, shape and value."""
    if isinstance(a, dict):
        assert a.keys() == b.keys(), where
        for key in a:
            assert_same(a[key], b[key], f"{where}[{key!r}]")
    elif isinstance(a, list | tuple) or (isinstance(a, np.ndarray) and a.dtype == object):
        assert len(a) == len(b), where
        for i, pair in enumerate(zip(a, b, strict=True)):
            assert_same(*pair, f"{where}[{i}]")
    else:
        a, b = np.asarray(a), np.asarray(b)
        assert (a.dtype, a.shape) == (b.dtype, b.shape), where
        assert np.array_equal(a, b), where


def assert_flat_and_fixed(infos: Sequence[dict[str, Any]]) -> None:
    """Each `info` has the same keys, and under a key numbers of the same type and shape."""
    forms = [{key: (np.asarray(value).dtype, np.shape(value)) for key, value in info.items()} for info in infos]
    for key, (dtype, _) in forms[0].items():
        assert dtype.kind in "biuf", f"info[{key!r}] must be a number or an array of numbers"
    for form in forms:
        assert form == forms[0], f"info has changed in {sorted({key for key, _ in form.items() ^ forms[0].items()})}"


def digest(value: Any) -> str:
    """A hash of nested results. Floats count to single precision, where maths libraries agree."""
    if isinstance(value, dict):
        value = sorted(value.items())
    if isinstance(value, list | tuple):
        return hashlib.sha256("".join(map(digest, value)).encode()).hexdigest()[:16]
    array = np.asarray(value)
    data = repr(value).encode() if array.dtype.kind in "OU" else (array.astype("<f4") + 0).tobytes()
    return hashlib.sha256(data).hexdigest()[:16]


@contextlib.contextmanager
def refusal(pattern: str) -> Iterator[None]:
    """The block must raise a ValueError whose message has this pattern."""
    try:
        yield
    except ValueError as error:
        assert re.search(pattern, str(error)), f"the message lacks {pattern!r}: {error}"
    else:
        raise AssertionError("it was not refused")
