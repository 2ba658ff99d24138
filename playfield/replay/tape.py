"""One episode while it is being recorded."""

import secrets
import warnings
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium
from pettingzoo import ParallelEnv

from playfield.files import check_writable
from playfield.params import checked_seed
from playfield.replay.checksum import as_json, chained, short
from playfield.replay.file import MAX_BYTES, Replay


class Tape:
    """It is saved when the game ends, and as far as it got at `close` or once nothing refers to it."""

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
        if seed is not None:
            seed = checked_seed(seed)
        elif isinstance(env, gymnasium.Env):
            seed = env._next_seed()  # type: ignore[attr-defined]
        elif not env.batch.started:
            seed = secrets.randbits(63)
        header["stream"] = env.batch.states.rng[0].tolist() if seed is None else None
        self.first = reset(seed)
        header |= as_json({"seed": seed, "params": env.game.params(), "identity": env.game.identity()})
        self._batch, self._reel = env.batch, _Reel(path, header, chained(env.batch, None))
        self._marks: dict[int, int] = {}  # the hash of each snapshot of this episode, and its step
        self._following = True
        self.close = weakref.finalize(self, self._reel.close)

    def note_step(self) -> None:
        batch, reel = self._batch, self._reel
        if self._following and self.close.alive:
            fitted = reel.add(batch.actions.rows[0].tolist(), chained(batch, reel.steps[-1][1]))
            if not fitted or batch.desk.terminated[0] or batch.desk.truncated[0]:
                self._following = False
                reel.save()

    def note_snapshot(self, snapshot: bytes) -> None:
        if self._following:
            self._marks[hash(snapshot)] = len(self._reel.steps)

    def note_restore(self) -> None:
        """Wind back to a snapshot of this episode. Any other position is a detour, which is not recorded."""
        length = self._marks.get(hash(self._batch.save()))
        self._following, self._reel.detour = length is not None, length is None
        if length is not None:
            self._marks = {key: mark for key, mark in self._marks.items() if mark <= length}
            del self._reel.steps[length:]
            self._reel.saved = False


class _Reel:
    """What is written. It is apart from the tape so that it can be saved when the tape is collected."""

    def __init__(self, path: Path, header: dict[str, Any], crc: int) -> None:
        self._path, self._header = path, header
        # For the reset and each step: its action, the running checksum, and the bytes of JSON so far.
        self.steps: list[tuple[list[float], int, int]] = [([], crc, len(repr(header)) + 1024)]
        self.saved = self.detour = False

    def add(self, row: list[float], crc: int) -> bool:
        size = self.steps[-1][2] + len(repr(row)) - len(row) + 6
        if size > MAX_BYTES:
            warnings.warn(f"{self._path} is full, and ends after {len(self.steps) - 1:,} steps", stacklevel=4)
            return False
        self.steps.append((row, crc, size))  # In one piece, so that Ctrl-C cannot leave half a step.
        return True

    def save(self) -> None:
        checksums = "".join(short(crc) for _, crc, _ in self.steps)
        Replay(**self._header, actions=[row for row, _, _ in self.steps[1:]], checksums=checksums).save(self._path)
        self.saved = True

    def close(self) -> None:
        if not self.saved:
            self.save()
            if self.detour:
                left = len(self.steps) - 1
                warnings.warn(f"{self._path} ends at step {left:,}, where set_state left the episode", stacklevel=4)


def _registered_as(env: Any) -> dict[str, Any]:
    if not isinstance(env, gymnasium.Env):
        return {"api": "parallel" if isinstance(env, ParallelEnv) else "aec", "env_id": env.metadata["name"]}
    # Any ID of this class will do where it was not made by ID, since the replay holds every parameter.
    entry_point = f"{type(env).__module__}:{type(env).__name__}"
    spec = env.spec or next((s for s in gymnasium.registry.values() if s.entry_point == entry_point), None)
    if spec is None:
        raise ValueError(f"{entry_point} is not registered, so a replay could not name it")
    return {"api": "gymnasium", "env_id": spec.id}
