"""Play a replay again, to any step, checking each on the way."""

import contextlib
from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from playfield._engine.game import Game, Outcome
from playfield._engine.layout import Array
from playfield._util.params import integer
from playfield.players.names import from_a_file
from playfield.replay.checksum import as_json, chained, short
from playfield.replay.format import ReplayData
from playfield.replay.lookup import env_class_of, story_class_of
from playfield.replay.progress import with_progress

_LANDMARKS, _LANDMARK_BYTES = 256, 2**27  # at most about this many snapshots are kept for seeking back


class Diverged(ValueError):
    """The game did not go as it was recorded."""


class Playback:
    def __init__(self, replay: ReplayData, game: Game | None = None) -> None:
        """`game` is that of an earlier playback with the same parameters, which saves making it again."""
        self.replay, self.length = replay, len(replay.actions)
        env_class = env_class_of(replay.api, replay.env_id)
        with from_a_file():
            self.game = game or env_class.game_class.from_params(replay.params)
        identity = as_json(self.game.identity()) if replay.checksums else replay.identity
        for name in sorted(identity.keys() | replay.identity.keys()):
            if identity.get(name) != replay.identity.get(name):
                raise ValueError(f"the replay was recorded with another {name}: {str(replay.identity.get(name))[:80]}")
        self.batch = env_class.batch_class(self.game)
        self._closing = contextlib.ExitStack()
        self._closing.callback(self.batch.close)
        self.batch.reset((replay.seed or 0,), replay.options)
        if replay.stream is not None:
            self.batch.set_stream(replay.stream)
            self.batch.reset((None,), replay.options)
        self.story = story_class_of(replay.env_id)(self.game, self.batch.state())
        self.fps = self.story.fps or env_class.metadata["render_fps"]
        self.step = 0
        self.returns: Array = np.zeros(self.batch.io.rewards.shape[1])
        self._crc = chained(self.batch, None)
        self._spacing = max(32, self.length // min(_LANDMARKS, _LANDMARK_BYTES // len(self.batch.save()) + 1))
        self._landmarks: list[tuple[bytes, int, Array]] = []
        self._arrive()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._closing.close()

    @property
    def is_over(self) -> bool:
        clock = self.batch.state().clock
        return bool(clock.terminated or clock.truncated)

    def checked_player(self, player: int | None) -> int | None:
        if player is None:
            return None
        if not self.game.fogged_players:
            raise ValueError(f"{self.game.name} has no fog, so every player sees the same")
        return integer(0, len(self.game.fogged_players) - 1)("player", player)

    def each_step(self) -> Iterator[int]:
        """Go from the start to the end, for an export."""
        for step in self._closing.enter_context(with_progress(range(self.length + 1), "Drawing", "steps")):
            self.seek(step)
            yield step

    def seek(self, step: int) -> None:
        step = min(max(step, 0), self.length)
        nearest = min(step // self._spacing, len(self._landmarks) - 1)
        if step < self.step or nearest * self._spacing > self.step:
            snapshot, self._crc, self.returns = self._landmarks[nearest]
            self.batch.load((snapshot,), ())
            self.step = nearest * self._spacing
        while self.step < step:
            self._read(self.replay.actions[self.step])
            self.batch.step()
            self.step += 1
            self.returns = self.returns + self.batch.io.rewards[0]
            self._crc = chained(self.batch, self._crc)
            self._arrive()

    def picture(self, player: int | None = None) -> Array:
        return self.game.picture(self.batch.state(), player)

    def outcome(self, player: int) -> Outcome | None:
        """None while the game goes on for that player."""
        ended = self.is_over or self.game.is_out(self.batch.state(), player)
        return self.story.outcome(player) if ended else None

    def caption(self, player: int | None = None) -> str:
        """With the ending of `player`, or else of the caller's first seat."""
        names = self.game.agents or [""]
        totals = [f"{name} {total:.3f}".strip() for name, total in zip(names, self.returns, strict=True)]
        shown = totals if len(totals) <= 2 else [totals[player or 0]]
        text = f"step {self.step} of {self.length}, return {', '.join(shown)}"
        if self.replay.api == "aec":  # There, the rewards of all players pass through one seat.
            text = f"turn {self.step} of {self.length}"
        ending = self.is_over and self.game.outcome(self.batch.state(), 0) if player is None else self.outcome(player)
        if not ending and self.step == self.length:
            return f"{text}; unfinished"
        return f"{text}; {ending}" if ending else text

    def _read(self, row: list[Any]) -> None:
        rows = self.batch.actions.rows
        try:
            if len(row) != rows.shape[1] or not set(map(type, row)) <= {int, type(rows.item(0))}:
                raise ValueError(f"it is not {rows.shape[1]} numbers")
            rows[0] = row
            self.batch.actions.check()
        except (ValueError, OverflowError) as error:
            raise Diverged(f"the replay's action at step {self.step + 1} is damaged: {error}") from None

    def _arrive(self) -> None:
        checksums = self.replay.checksums
        if checksums and short(self._crc) != checksums[4 * self.step : 4 * self.step + 4]:
            raise Diverged(f"the replay diverges at step {self.step}: it was edited, or the game has changed")
        if self.step == len(self._landmarks) * self._spacing:
            self._landmarks.append((self.batch.save(), self._crc, self.returns))
