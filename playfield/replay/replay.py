"""A recorded episode, and what can be done with it."""

from pathlib import Path

from playfield.replay.export import export
from playfield.replay.format import Location, ReplayData
from playfield.replay.playback import Playback
from playfield.replay.viewer import watch


class Replay(ReplayData):
    """One episode. `Replay.load(path)` reads it."""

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
