"""A compiled game's state, to and from a snapshot. An earlier version is migrated, and every state is checked."""

from functools import cached_property
from typing import Any

import numpy as np

from playfield._engine.compiler import Kernel, compiled_loop
from playfield._engine.game import Game
from playfield._engine.layout import MAP, Array, Layout, copy_by_name
from playfield._engine.loop import soundness_check
from playfield._engine.parameters import rule_table
from playfield._engine.snapshots import SnapshotCodec


class StateCodec:
    """`layout` is that of the batch's memory, which has more room than the game's if another game there needs it."""

    def __init__(self, game: Game, layout: Layout) -> None:
        self._game, self._roomier = game, None if layout.fields == game.layout.fields else layout
        identity = game.identity() | ({"a series of maps": True} if MAP in layout.fields else {})
        self._codec = SnapshotCodec(game.name, game.state_version, identity)

    def encode(self, saved: Array) -> bytes:
        return self._codec.encode(self._moved(saved, self._roomier, self._game.layout) if self._roomier else saved)

    def decode(self, snapshot: Any) -> Array:
        """The bytes for the batch's memory. They are tried in a spare game, so a refusal changes nothing."""
        game, (spare, arguments, is_sound) = self._game, self._spare
        version, payload = self._codec.decode(snapshot)
        saved = np.frombuffer(payload, np.uint8)
        stored = game.layout if version == game.state_version else game.earlier_layout(version)
        if len(saved) == stored.saved.stop:
            if version < game.state_version:
                saved = self._moved(saved, stored, game.layout, version)
            spare[:] = saved
            if is_sound(*arguments):
                return self._moved(saved, game.layout, self._roomier) if self._roomier else saved
        raise ValueError(f"the snapshot holds a position that {game.name} cannot reach")

    def _moved(self, saved: Array, source: Layout, target: Layout, version: int | None = None) -> Array:
        old, new = source.allocate(1)[0], target.allocate(1)[0]
        old[0, source.saved] = saved
        copy_by_name(old.view(source.dtype), new.view(target.dtype))
        if version:
            self._game.migrate(source.first_state(old), target.first_state(new), version)
        return new[0, target.saved]

    @cached_property
    def _spare(self) -> tuple[Array, tuple[Any, ...], Kernel]:
        memory, states = self._game.layout.allocate(1)
        arguments = states, rule_table(self._game)
        check = compiled_loop(soundness_check(self._game.kernels.is_sound), *arguments)
        return memory[0, self._game.layout.saved], arguments, check
