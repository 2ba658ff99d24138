"""Replays, played again in the flat form: what datasets are written from, and what `--clone` imitates."""

import contextlib
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from playfield._engine.actions import action_in
from playfield._engine.batch import Batch
from playfield._engine.game import Game
from playfield._engine.layout import Array
from playfield._engine.registry import offered
from playfield.players.importing import imported
from playfield.players.seated_game import SeatedGame
from playfield.replay import Replay
from playfield.replay.format import SUFFIX
from playfield.replay.playback import Playback


def replays_in(folder: Path, params: Mapping[str, Any], refusals: list[str]) -> Iterator[tuple[Path, Replay]]:
    """A folder's replays, ours or in a format that a game reads. One that cannot be read adds to `refusals`."""
    foreign = {suffix for suffix, _ in offered("READERS")}
    paths = sorted(path for path in folder.iterdir() if path.suffix.lower() in {SUFFIX, *foreign})
    if not paths:
        raise ValueError(f"{folder} holds no replays")
    shared = {suffix: {"flat": True} for suffix in foreign}
    sharers = dict(offered("SHARED_PARAMS"))  # of the parameters under which games of all sizes have the same spaces
    for suffix, name in sharers.items():
        if alike := [path for path in paths if sharers.get(path.suffix.lower()) == name]:
            shared[suffix] |= imported(name, "function")(alike)
    for path in paths:
        try:
            replay = Replay.load(path, {**shared.get(path.suffix.lower(), {}), **params})
            if not replay.checksums:  # Ours are checked as they are played.
                replay.verify()
        except ValueError as error:
            refusals.append(f"{path.name}: {error}")
        else:
            yield path, replay


class Demonstration(contextlib.ExitStack):
    """`batch` holds the replay's game, flat, as it stands before each of `steps` and after the last."""

    def __init__(self, replay: Replay, after: "Demonstration | None" = None) -> None:
        """The one that it comes `after` lends its games if they have the same parameters, which may hold many maps."""
        if replay.api == "aec":
            raise ValueError("it is a replay of turns, and a dataset needs whole rounds")
        super().__init__()
        self.replay = replay
        alike = after if after and _game_named(after.replay) == _game_named(replay) else None
        playback = self.enter_context(Playback(replay, alike._playback.game if alike else None))
        self._playback: Playback = playback
        self.batch: Batch = playback.batch
        if not playback.game.config.flat:
            flat = alike.game if alike else playback.game.with_params({"flat": True})
            self.batch = type(playback.batch)(flat)
            self.callback(self.batch.close)
        self.game: Game = self.batch.game
        self._buffers: Any = None
        self.seats = range(len(self.game.agents) or 1)
        self._follow()

    def steps(self) -> Iterator[dict[int, Array]]:
        """Yields the action of each seat that is still in the game, and then plays them."""
        playback, recorded = self._playback, self._playback.game
        for row in playback.replay.actions:
            actions = action_in(recorded.action_space, np.array(row))
            playing = [seat for seat in self.seats if not self.game.is_out(self.batch.state(), seat)]
            yield {seat: self._flat(seat, recorded.of_seat(seat, actions)) for seat in playing}
            playback.seek(playback.step + 1)
            self._follow()

    def observation(self, seat: int) -> Any:
        """As a batch of one."""
        if self._buffers is None:
            self._buffers = self.batch.look()
        return self.batch.observations.select(self._buffers, slice(seat, seat + 1))

    def reward(self, seat: int) -> float:
        """For the step that was played last."""
        return float(self._playback.batch.io.rewards[0, seat])

    def _follow(self) -> None:
        self._buffers = None
        if self.batch is not self._playback.batch:
            self.batch.load([self._playback.batch.save()], ())

    def _flat(self, seat: int, action: Any) -> Array:
        recorded, space = self._playback.game, self.game.seat_space(seat)
        if isinstance(recorded, SeatedGame) and not recorded.config.flat:
            move = flat_action(space, recorded.move_of(action, seat))
            action = self.game.actions_of(move.reshape(1, -1), seat)[0]
        return flat_action(space, action)


def _game_named(replay: Replay) -> tuple[object, ...]:
    return replay.env_id, replay.api, replay.params


def flat_action(space: Any, action: Any) -> Array:
    """An action whose numbers are those of the flat one, in that one's shape."""
    numbers = (
        np.concatenate([np.ravel(each) for each in action.values()]) if isinstance(action, dict) else np.ravel(action)
    )
    if numbers.size != math.prod(space.shape):
        raise ValueError("its actions have no flat form: it must be played with flat=True")
    return numbers.reshape(space.shape).astype(space.dtype)
