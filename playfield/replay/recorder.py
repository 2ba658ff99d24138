"""Wrappers that save each episode of a Playfield environment as a replay."""

import secrets
import warnings
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium
from pettingzoo import AECEnv, ParallelEnv
from pettingzoo.utils import BaseParallelWrapper, BaseWrapper

from playfield.face import OneGameFace
from playfield.files import check_writable
from playfield.replay.checksum import as_json, chained, short
from playfield.replay.file import MAX_BYTES, Location, Replay, replay_path


def record(env: Any, path: Location) -> Any:
    """Wrap a Gymnasium, PettingZoo parallel or AEC environment. Episodes go to `path`, then `path-2` and so on.

    An episode is saved when it ends, and up to where it stands at the next `reset`, at `close` or when the program
    exits. The wrapper's `paths` lists the files. Other wrappers belong outside this one.
    """
    if not isinstance(env, OneGameFace):
        raise ValueError(f"record takes one Playfield environment, with no wrapper around it, not {env}")
    wrapper = _AECRecorder if isinstance(env, AECEnv) else _ParallelRecorder
    return (_GymRecorder if isinstance(env, gymnasium.Env) else wrapper)(env, path)


class Tape:
    """One episode, from its reset on. It is saved when the game ends, at `save`, or once nothing refers to it."""

    def __init__(
        self, env: Any, path: Path, seed: int | None, options: Any, reset: Callable[[int | None], Any]
    ) -> None:
        """`reset(seed)` resets `env`; what it returns is kept in `first`."""
        check_writable(path)
        header = _registered_as(env)
        try:
            header["options"] = as_json(options or {})
        except (TypeError, ValueError, RecursionError):
            raise ValueError("the options of reset must be plain data to be recorded") from None
        if seed is None and not env.batch.started:
            seed = secrets.randbits(63)
        header["stream"] = env.batch.states.rng[0].tolist() if seed is None else None
        self.first = reset(seed)
        header |= as_json({"seed": seed, "params": env.game.params(), "identity": env.game.identity()})
        self._batch, self._crc = env.batch, chained(env.batch, None)
        self._steps: list[tuple[list[float], str]] = []
        self._room = MAX_BYTES - len(repr(header)) - 1024
        self.save = weakref.finalize(self, _save, path, header, short(self._crc), self._steps)

    def note_step(self) -> None:
        if not self.save.alive:
            return
        batch = self._batch
        row, self._crc = batch.actions.rows[0].tolist(), chained(batch, self._crc)
        self._room -= len(repr(row)) - len(row) + 6
        if self._room < 0:
            warnings.warn(f"the replay is full, and ends after {len(self._steps):,} steps", stacklevel=3)
        else:
            self._steps.append((row, short(self._crc)))  # In one piece, so that Ctrl-C cannot leave half a step.
        if self._room < 0 or batch.desk.terminated[0] or batch.desk.truncated[0]:
            self.save()


def _save(path: Path, header: dict[str, Any], first: str, steps: list[tuple[list[float], str]]) -> None:
    checksums = first + "".join(checksum for _, checksum in steps)
    Replay(**header, actions=[row for row, _ in steps], checksums=checksums).save(path)


def _registered_as(env: Any) -> dict[str, Any]:
    if not isinstance(env, gymnasium.Env):
        return {"api": "parallel" if isinstance(env, ParallelEnv) else "aec", "env_id": env.metadata["name"]}
    # Any ID of this class will do where it was not made by ID, since the replay holds every parameter.
    entry_point = f"{type(env).__module__}:{type(env).__name__}"
    spec = env.spec or next((s for s in gymnasium.registry.values() if s.entry_point == entry_point), None)
    if spec is None:
        raise ValueError(f"{entry_point} is not registered, so a replay could not name it")
    return {"api": "gymnasium", "env_id": spec.id}


class _Recorder:
    env: Any

    def __init__(self, env: Any, path: Location) -> None:
        super().__init__(env)  # type: ignore[call-arg]
        self.paths: list[Path] = []
        self._first_path = replay_path(path).absolute()
        self._tape: Tape | None = None
        check_writable(self._first_path)

    def reset(self, seed: int | None = None, options: Any = None) -> Any:
        path = self._first_path
        if self.paths:
            path = path.with_stem(f"{path.stem}-{len(self.paths) + 1}")
        tape = Tape(self.env, path, seed, options, lambda seed: self.env.reset(seed=seed, options=options))
        if self._tape:
            self._tape.save()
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

    def close(self) -> None:
        if self._tape:
            self._tape.save()
        self.env.close()


class _GymRecorder(_Recorder, gymnasium.Wrapper[Any, Any, Any, Any]):
    def __getattr__(self, name: str) -> Any:
        """`make` returns a bare environment, so programs call `action_masks` and the like on it directly."""
        if name.startswith("_") or name == "env":
            raise AttributeError(name)
        return getattr(self.env, name)


class _ParallelRecorder(_Recorder, BaseParallelWrapper):
    pass


class _AECRecorder(_Recorder, BaseWrapper):
    pass
