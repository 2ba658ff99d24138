"""Wrappers that save each episode of a Playfield environment as a replay."""

import operator
import weakref
from pathlib import Path
from typing import Any, Self

import gymnasium
from pettingzoo import AECEnv
from pettingzoo.utils import BaseParallelWrapper, BaseWrapper

from playfield.face import OneGameFace
from playfield.files import check_writable
from playfield.replay.file import Location, replay_path
from playfield.replay.tape import Tape

_in_use: "weakref.WeakValueDictionary[Path, _Recorder]" = weakref.WeakValueDictionary()


def record(env: Any, path: Location) -> Any:
    """Wrap a Gymnasium, PettingZoo parallel or AEC environment. Episodes go to `path`, then `path-2` and so on.

    An episode is saved when it ends, and up to where it stands at the next `reset`, at `close` or when the program
    exits. The wrapper's `paths` lists the files. Other wrappers belong outside this one.
    """
    if not isinstance(env, OneGameFace):
        raise ValueError(
            f"cannot record {env}: it takes one Playfield environment from Gymnasium or PettingZoo, with no wrapper "
            "(use max_steps in place of max_episode_steps)"
        )
    wrapper = _AECRecorder if isinstance(env, AECEnv) else _ParallelRecorder
    return (_GymRecorder if isinstance(env, gymnasium.Env) else wrapper)(env, path)


class _Recorder:
    env: Any

    def __init__(self, env: Any, path: Location) -> None:
        super().__init__(env)  # type: ignore[call-arg]
        self.paths: list[Path] = []
        self._first_path = replay_path(path).absolute()
        self._tape: Tape | None = None
        check_writable(self._first_path)
        if _in_use.setdefault(self._first_path, self) is not self:
            raise ValueError(f"another environment is recording to {self._first_path}: give each a path of its own")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> Any:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is the bare environment: it must not write over these files."""
        return operator.getitem, ([self.env], 0)

    def reset(self, seed: int | None = None, options: Any = None) -> Any:
        path = self._first_path
        if self.paths:
            path = path.with_stem(f"{path.stem}-{len(self.paths) + 1}")
        tape = Tape(self.env, path, seed, options, lambda seed: self.env.reset(seed=seed, options=options))
        if self._tape:
            self._tape.close()
        self._tape = tape
        self.paths.append(path)
        return tape.first

    def step(self, action: Any) -> Any:
        if self._tape is None:
            raise gymnasium.error.ResetNeeded("call reset() first: a recording starts there")
        result = self.env.step(action)
        if action is not None:  # None takes a finished agent out of an AEC game, and plays nothing.
            self._tape.note_step()
        return result

    def get_state(self) -> bytes:
        snapshot = self.env.get_state()
        if self._tape:
            self._tape.note_snapshot(snapshot)
        return snapshot

    def set_state(self, state: bytes, seed: int | None = None) -> None:
        self.env.set_state(state, seed)
        if self._tape:
            self._tape.note_restore()

    def close(self) -> None:
        if _in_use.get(self._first_path) is self:
            del _in_use[self._first_path]
        if self._tape:
            self._tape.close()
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
