"""One episode while it is being recorded."""

import warnings
import weakref
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from pettingzoo import ParallelEnv

from playfield._engine.notes import Note
from playfield._util.files import check_writable
from playfield._util.params import checked_seed, refused
from playfield.replay.checksum import as_json, chained, short
from playfield.replay.format import MAX_BYTES, Location, ReplayData, compact, is_note, replay_path


class EpisodeRecording:
    """Follows an environment's batch from a reset on.

    It is saved when the game ends, and as far as it got at the next reset, at `close`, or when the environment is gone.
    """

    def __init__(
        self,
        env: Any,
        path: Location,
        seed: int | None,
        options: Any,
        reset: Callable[[int | None], Any],
        players: Sequence[str] = (),
    ) -> None:
        """`reset(seed)` resets `env`; what it returns is kept in `first`."""
        path = replay_path(path).absolute()
        check_writable(path)
        header = _registered_as(env) | {"players": list(players)}
        try:
            header["options"] = as_json(options or {})
        except (TypeError, ValueError, RecursionError):
            raise ValueError("the options of reset must be plain data to be recorded") from None
        seed = env.next_seed() if seed is None else checked_seed(seed)
        header["stream"] = env.batch.stream() if seed is None else None
        self.first = reset(seed)
        header |= as_json({"seed": seed, "params": env.game.params(), "identity": env.game.identity()})
        header["opponents"] = list(env.game.opponent_names())
        batch = env.batch
        self._batch: Any = weakref.proxy(batch)
        start = _Step([], [], chained(batch, None), len(compact(header)) + 1024, batch.io.steps_played.item())
        self._draft = _Draft(path, header, start)
        self._marks: dict[int, int] = {}  # the hash of each snapshot of this episode, and its step
        self._following = True
        self._notes: list[list[Any]] = []  # on the next step
        self.close = weakref.finalize(self, self._draft.close)
        batch.recorders.append(self)

    def annotate(self, seat: int, note: Note) -> None:
        """Keep what the player in this seat says of its next move, in place of what it has said before."""
        try:
            options = [[_as_stored(move), _rounded(share)] for move, share in note.options]
            value = None if note.value is None else _rounded(note.value)
            stored = [len(self._draft.steps) - 1, seat, value, options, note.text]
        except (AttributeError, TypeError, ValueError):
            stored = []
        if not is_note(stored):
            raise refused("a note", "a Note of a finite number, pairs of a move and its share, and a string", note)
        self._notes = [*(each for each in self._notes if each[1] != seat), stored]

    def note_step(self) -> None:
        """Add the step that was just played, unless none was, or it is there already."""
        batch, draft = self._batch, self._draft
        last, played = draft.steps[-1], batch.io.steps_played.item()
        if self._following and self.close.alive and played != last.played:
            action, notes = batch.actions.rows[0].tolist(), self._notes
            self._notes = []
            size = last.size + len(compact(action)) + 5 + (len(compact(notes)) if notes else 0)
            if size > MAX_BYTES:
                warnings.warn(f"{draft.path} is full, and ends after {len(draft.steps) - 1:,} steps", stacklevel=4)
            else:
                draft.steps.append(_Step(action, notes, chained(batch, last.crc), size, played))
            if size > MAX_BYTES or batch.io.terminated[0] or batch.io.truncated[0]:
                self._following = False
                draft.save()

    def note_snapshot(self, snapshot: bytes) -> None:
        if self._following:
            self._marks[hash(snapshot)] = len(self._draft.steps)

    def note_restore(self) -> None:
        """Wind back to a snapshot of this episode. Any other position is a detour, which is not recorded."""
        length, steps = self._marks.get(hash(self._batch.save())), self._draft.steps
        self._following, self._draft.detour = length is not None, length is None
        self._notes = []
        if length is not None:
            self._marks = {key: mark for key, mark in self._marks.items() if mark <= length}
            steps[length - 1 :] = [steps[length - 1]._replace(played=self._batch.io.steps_played.item())]
            self._draft.saved = False


class _Step(NamedTuple):
    """The reset or a step. It is added in one piece, so Ctrl-C cannot leave half of it."""

    action: list[float]
    notes: list[list[Any]]
    crc: int  # the running checksum
    size: int  # the bytes of JSON so far
    played: int  # the batch's count of steps


class _Draft:
    """What will be written. It stands apart so that it can be saved when its recording is collected."""

    def __init__(self, path: Path, header: dict[str, Any], start: _Step) -> None:
        self.path, self._header, self.steps = path, header, [start]
        self.saved = self.detour = False

    def save(self) -> None:
        actions, checksums = [step.action for step in self.steps[1:]], "".join(short(step.crc) for step in self.steps)
        notes = [note for step in self.steps for note in step.notes]
        ReplayData(**self._header, actions=actions, checksums=checksums, notes=notes).save(self.path)
        self.saved = True

    def close(self) -> None:
        if not self.saved:
            self.save()
            if self.detour:
                left = len(self.steps) - 1
                warnings.warn(f"{self.path} ends at step {left:,}, where set_state left the episode", stacklevel=4)


def _as_stored(move: Any) -> Any:
    return move if isinstance(move, str) else np.ravel(move).tolist()


def _rounded(number: float) -> float:
    return float(f"{number:.4g}")


def _registered_as(env: Any) -> dict[str, Any]:
    if not isinstance(env, gymnasium.Env):
        return {"api": "parallel" if isinstance(env, ParallelEnv) else "aec", "env_id": env.metadata["name"]}
    # Any ID of this class will do where it was not made by ID, since the replay holds every parameter.
    entry_point = f"{type(env).__module__}:{type(env).__name__}"
    spec = env.spec or next((s for s in gymnasium.registry.values() if s.entry_point == entry_point), None)
    if spec is None:
        raise ValueError(f"{entry_point} is not registered, so a replay could not name it")
    return {"api": "gymnasium", "env_id": spec.id}
