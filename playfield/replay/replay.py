"""A recorded episode, and what can be done with it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from gymnasium.envs.registration import load_env_creator

from playfield._engine.registry import import_games, offered
from playfield.replay.export import export
from playfield.replay.format import SUFFIX, Location, ReplayData
from playfield.replay.playback import Playback
from playfield.replay.viewer import watch


class Replay(ReplayData):
    """One episode. `Replay.load(path)` reads it."""

    @classmethod
    def load(cls, name: Location, params: Mapping[str, Any] | None = None) -> Self:
        """Read a `.replay`, or a file of another program that a game has a reader for. `params` replace stored ones."""
        path = Path(name)
        if path.suffix.lower() != SUFFIX:
            import_games()
            for suffix, reader in offered("READERS"):
                if path.suffix.lower() == suffix:
                    read: Any = load_env_creator(reader)
                    return read(path, dict(params or {}))
        return super().load(name, params)

    def verify(self) -> None:
        """Play the episode again without a window. A ValueError names the first step that comes out differently."""
        with Playback(self) as playback:
            playback.seek(len(self.actions))

    def play(self) -> None:
        """Watch the episode in a window."""
        watch(self)

    def export(self, path: Location, player: int | None = None) -> None:
        """Write a .gif, an .mp4 or an .html page: of the whole game, or as one player saw it."""
        export(self, Path(path), player)
