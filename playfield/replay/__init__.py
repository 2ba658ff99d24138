"""Record, verify, watch and export episodes. `docs/replays.md` is the manual."""

from playfield.replay.page import PageEpisode, write_page
from playfield.replay.recording import EpisodeRecording
from playfield.replay.replay import Replay
from playfield.replay.wrappers import record

__all__ = ["EpisodeRecording", "PageEpisode", "Replay", "record", "write_page"]
