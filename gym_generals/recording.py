"""The reset option `replay_file`."""

import os
from collections.abc import Mapping
from typing import Any

from playfield.face import OneGameFace
from playfield.params import refused
from playfield.vector import GameVectorEnv


class RecordsOnRequest(OneGameFace):
    """Saves the episode of a `reset(options={"replay_file": name})`, however it ends."""

    _tape: Any = None

    def reset(self, seed: int | None = None, options: Any = None) -> Any:
        face: Any = super()
        name, earlier = _replay_file(options), self._tape
        if name is None:
            first, self._tape = face.reset(seed=seed, options=options), None
        else:
            from playfield.replay.file import replay_path
            from playfield.replay.tape import Tape

            rest = {key: value for key, value in options.items() if key != "replay_file"}
            path = replay_path(name).absolute()
            self._tape = Tape(self, path, seed, rest, lambda seed: face.reset(seed=seed, options=rest))
            first = self._tape.first
        if earlier:
            earlier.close()
        return first

    def step(self, action: Any) -> Any:
        result = super().step(action)  # type: ignore[misc]
        if self._tape:
            self._tape.note_step()
        return result

    def get_state(self) -> bytes:
        snapshot = super().get_state()
        if self._tape:
            self._tape.note_snapshot(snapshot)
        return snapshot

    def set_state(self, state: bytes, seed: int | None = None) -> None:
        super().set_state(state, seed)
        if self._tape:
            self._tape.note_restore()

    def close(self) -> None:
        if self._tape:
            self._tape.close()
        super().close()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_tape": None}  # A copy must not write over the file.


class CannotRecord(GameVectorEnv):
    def reset(self, *, seed: Any = None, options: Any = None) -> Any:
        if _replay_file(options) is not None:
            raise ValueError("replay_file records one game, so a batch does not take it")
        return super().reset(seed=seed, options=options)


def _replay_file(options: Any) -> Any:
    name = options.get("replay_file") if isinstance(options, Mapping) else None
    if not (name is None or (name and isinstance(name, str | os.PathLike))):
        raise refused("replay_file", "the name of a file", name)
    return name
