"""Record, verify, watch and export episodes. `docs/replays.md` is the manual."""

from playfield._engine.notes import Note
from playfield.replay.index import write_index
from playfield.replay.page import PageEpisode, PageSection, ReplayEpisode, write_page
from playfield.replay.playback import Diverged
from playfield.replay.recording import EpisodeRecording
from playfield.replay.replay import Replay
from playfield.replay.wrappers import record

__all__ = [
    "Diverged",
    "EpisodeRecording",
    "Note",
    "PageEpisode",
    "PageSection",
    "Replay",
    "ReplayEpisode",
    "record",
    "write_index",
    "write_page",
]
