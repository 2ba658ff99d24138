"""Wrappers that save each episode of a Playfield environment as a replay."""

import itertools
import operator
import os
import weakref
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar, cast

import gymnasium
from pettingzoo import AECEnv
from pettingzoo.utils import BaseParallelWrapper, BaseWrapper

from playfield._util.files import check_writable
from playfield._util.params import refused
from playfield.envs import settings
from playfield.envs.base import OneGameEnvBase
from playfield.replay.format import Location, replay_path
from playfield.replay.recording import EpisodeRecording

_in_use: "weakref.WeakValueDictionary[Path, _Recorder]" = weakref.WeakValueDictionary()


Env = TypeVar("Env")


def record(env: Env, path: Location, players: str | Sequence[str] = ()) -> Env:
    """Wrap a Gymnasium, old-gym or PettingZoo environment. Episodes go to `path`, then `path-2` and so on.

    Only `path` is replaced: a number that is taken is skipped.
    An episode is saved when it ends, and up to where it stands at the next `reset`, at `close` or when the program
    exits. The wrapper's `paths` lists the files. Other wrappers belong outside this one.

    `players` says who plays: one name, or one for each of a PettingZoo environment's `possible_agents`.
    """
    if hasattr(type(env), "around"):  # Naming the class would import old gym.
        return cast(Any, env).around(lambda inner: record(inner, path, players))
    if not isinstance(env, OneGameEnvBase):
        raise ValueError(
            f"cannot record {env}: it takes one Playfield environment from Gymnasium or PettingZoo, with no wrapper "
            "(use max_steps in place of max_episode_steps)"
        )
    wrapper = _AECRecorder if isinstance(env, AECEnv) else _ParallelRecorder
    return cast(Env, (_GymRecorder if isinstance(env, gymnasium.Env) else wrapper)(env, path, players))


def _checked_players(players: Any, seats: int) -> list[str]:
    names = [players] if isinstance(players, str) else players
    listed = isinstance(names, list | tuple) and all(isinstance(name, str) for name in names)
    if not (listed and len(names) in (0, 1, seats)):
        raise refused("players", "one name" + f", or a list of {seats}" * (seats > 1), players)
    return list(names)


class _Recorder:
    env: Any

    def __init__(self, env: Any, path: Location, players: str | Sequence[str]) -> None:
        super().__init__(env)  # type: ignore[call-arg]
        self._players = _checked_players(players, len(getattr(env, "possible_agents", ())) or 1)
        self.paths: list[Path] = []
        self._numbers = itertools.count(2)
        self._first_path = replay_path(path).absolute()
        check_writable(self._first_path)
        if _in_use.setdefault(self._first_path, self) is not self:
            raise ValueError(f"another environment is recording to {self._first_path}: give each a path of its own")

    def __setattr__(self, name: str, value: Any) -> None:
        """A parameter, or a slip for one, goes to the game."""
        if not (name[0] != "_" and "paths" in vars(self) and settings.assign(self.env.batch, name, value)):
            super().__setattr__(name, value)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> Any:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is the bare environment: it must not write over these files."""
        return operator.getitem, ([self.env], 0)

    def reset(self, seed: int | None = None, options: Any = None) -> Any:
        first = self._first_path
        later = (first.with_stem(f"{first.stem}-{number}") for number in self._numbers)
        path = next(each for each in later if not os.path.lexists(each)) if self.paths else first
        recording = EpisodeRecording(self.env, path, seed, options, partial(self._reset, options), self._players)
        self.paths.append(path)
        return recording.first

    def _reset(self, options: Any, seed: int | None) -> Any:
        return self.env.reset(seed=seed, options=options)

    def step(self, action: Any) -> Any:
        if not self.paths:
            raise gymnasium.error.ResetNeeded("call reset() first: a recording starts there")
        return self.env.step(action)

    def close(self) -> None:
        if _in_use.get(self._first_path) is self:
            del _in_use[self._first_path]
        self.env.close()


class _GymRecorder(_Recorder, gymnasium.Wrapper[Any, Any, Any, Any]):
    @property
    def spec(self) -> Any:  # type: ignore[override]
        """The bare environment's, so that what is made from it does not write over these files."""
        return self.env.spec

    def __getattr__(self, name: str) -> Any:
        """`make` returns a bare environment, so programs call `action_masks` and the like on it directly."""
        if name.startswith("_") or name == "env":
            raise AttributeError(name)
        return getattr(self.env, name)


class _ParallelRecorder(_Recorder, BaseParallelWrapper):
    pass


class _AECRecorder(_Recorder, BaseWrapper):
    pass
