"""Record, verify, watch and export episodes. `docs/replays.md` is the manual."""

from playfield.replay.file import Replay
from playfield.replay.recorder import record

__all__ = ["Replay", "record"]
