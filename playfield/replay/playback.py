"""Play a replay again, to any step, checking each on the way."""

from fnmatch import fnmatchcase
from typing import Any, Self

import gymnasium
import numpy as np
import pettingzoo
from gymnasium.envs.registration import load_env_creator

from playfield._engine.layout import Array
from playfield._engine.registry import import_games, is_installed_game, offered
from playfield.envs.base import OneGameEnvBase
from playfield.render.story import Story
from playfield.replay.checksum import as_json, chained, short
from playfield.replay.format import ReplayData

_LANDMARKS, _LANDMARK_BYTES = 256, 2**27  # at most about this many snapshots are kept for seeking back


class Diverged(ValueError):
    """The game did not go as it was recorded."""


class Playback:
    def __init__(self, replay: ReplayData) -> None:
        self.replay, self.length = replay, len(replay.actions)
        env_class = _env_class(replay)
        self.game = env_class.game_class.from_params(replay.params)
        identity = as_json(self.game.identity())
        for name in sorted(identity.keys() | replay.identity.keys()):
            if identity.get(name) != replay.identity.get(name):
                raise ValueError(f"the replay was recorded with another {name}: {str(replay.identity.get(name))[:80]}")
        self.batch = env_class.batch_class(self.game)
        self.batch.reset((replay.seed or 0,), replay.options)
        if replay.stream is not None:
            self.batch.set_stream(replay.stream)
            self.batch.reset((None,), replay.options)
        self.story = _story_class(replay.env_id)(self.game, self.batch.state())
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
        self.batch.close()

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

    def caption(self) -> str:
        state, names = self.batch.state(), self.game.agents
        scores = [f"{name} {total:.3f}".strip() for name, total in zip(names or [""], self.returns, strict=False)]
        text = f"step {self.step} of {self.length}, return {', '.join(scores)}"
        if self.replay.api == "aec":  # There, the rewards of all players pass through one seat.
            text = f"turn {self.step} of {self.length}"
        over = state.clock.terminated or state.clock.truncated
        return f"{text}; {self.game.outcome(state, 0).reason}" if over else text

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
        if short(self._crc) != self.replay.checksums[4 * self.step : 4 * self.step + 4]:
            raise Diverged(f"the replay diverges at step {self.step}: it was edited, or the game has changed")
        if self.step == len(self._landmarks) * self._spacing:
            self._landmarks.append((self.batch.save(), self._crc, self.returns))


def _story_class(env_id: str) -> type[Story]:
    names = [name for pattern, name in offered("STORIES") if fnmatchcase(env_id, pattern)]
    return load_env_creator(names[0]) if names else Story  # type: ignore[return-value]


def _env_class(replay: ReplayData) -> type[OneGameEnvBase]:
    """The class comes from the registry and from one of our games: a replay cannot name code to import."""
    import_games()
    registries: dict[str, Any] = {
        "gymnasium": gymnasium.registry,
        "parallel": pettingzoo.parallel_registry,
        "aec": pettingzoo.aec_registry,
    }
    entry_point = getattr(registries[replay.api].get(replay.env_id), "entry_point", None)
    if not (isinstance(entry_point, str) and is_installed_game(entry_point.partition(":")[0])):
        raise ValueError(f"the replay is of {replay.env_id[:80]!r}, which is not an installed Playfield game")
    return load_env_creator(entry_point)  # type: ignore[return-value]
