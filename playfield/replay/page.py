"""Write episodes as one HTML page that plays them with no server and no network."""

import json
import os
import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from playfield._engine.layout import Array
from playfield._util.files import replacing
from playfield._util.params import integer, number
from playfield.replay.format import ReplayData
from playfield.replay.narration import Narration
from playfield.replay.playback import Playback
from playfield.replay.template import filled
from playfield.replay.tracks import Atlas, Track, as_base64, png

FORMAT_VERSION = 2


class PageEpisode(NamedTuple):
    """Any frames. Frame i shows the game after step i, so frame 0 is the start.

    `captions` and `marks` are read after the last frame, so the generator of the frames may fill them as it goes.
    """

    label: str
    frames: Iterable[Array]  # (height, width, 3) bytes, of one size; each is read once and not kept
    captions: Sequence[str] | None = None  # by step; steps past its end have none
    marks: Mapping[int, str] | None = None  # steps to point out on the slider


class ReplayEpisode(NamedTuple):
    """A replay, with all that its game tells of it."""

    label: str
    replay: ReplayData
    player: int | None = None  # only this player's view, in place of the whole board and every player's


def write_page(
    path: str | os.PathLike[str],
    title: str,
    episodes: Iterable[PageEpisode | ReplayEpisode],
    fps: float,
    notes: Iterable[str | Array] = (),
    intro: str = "",
    opens_on: int = 0,
) -> None:
    """Write the player. `intro` goes above it, and `notes` below: a string as fixed-width text, pixels as a picture.

    `opens_on` is the index of the episode that is shown first; -1 is the last.
    """
    fps = number(0.01, 1000)("fps", fps)
    with replacing(path) as draft:
        atlas = Atlas()
        packed = [_told(each, atlas) if isinstance(each, ReplayEpisode) else _shown(each, atlas) for each in episodes]
        if not packed:
            raise ValueError(f"cannot write {path}: there is no episode")
        data = {
            "version": FORMAT_VERSION,
            "title": title,
            "intro": intro,
            "fps": fps,
            "opensOn": integer(-len(packed), len(packed) - 1)("opens_on", opens_on) % len(packed),
            **atlas.packed(),
            "episodes": packed,
            "notes": [
                {"text": note} if isinstance(note, str) else {"png": png(note, "a note that is no string")}
                for note in notes
            ],
        }
        draft.write_text(filled("page.html", data), "utf-8")


def _shown(episode: PageEpisode, atlas: Atlas) -> dict[str, Any]:
    track = Track(atlas, episode.label)
    for frame in episode.frames:
        track.add_picture(frame)
    view = {"player": None, **track.packed()}
    captions = [] if episode.captions is None else [str(caption) for caption in episode.captions]
    if len(captions) > track.count:
        raise ValueError(f"the episode {episode.label!r} has {len(captions)} captions for {track.count} frames")
    step = integer(0, track.count - 1)
    return {
        "label": str(episode.label),
        "frames": track.count,
        "views": [view],
        "captions": captions,
        "marks": sorted((step("a mark's step", at), str(text)) for at, text in (episode.marks or {}).items()),
    }


def _told(episode: ReplayEpisode, atlas: Atlas) -> dict[str, Any]:
    with Playback(episode.replay) as playback:
        chosen, narration = playback.checked_player(episode.player), Narration(playback)
        players = [None, *range(len(playback.game.fogged_players))] if chosen is None else [chosen]
        tracks = {player: Track(atlas, episode.label) for player in players}
        for _ in playback.each_step():
            narration.note()
            for player, track in tracks.items():
                if (grid := playback.story.grid(player)) is None:
                    track.add_picture(playback.picture(player))
                else:
                    track.add_grid(grid, playback.story)
        return {
            "label": str(episode.label),
            "frames": playback.length + 1,
            "views": [{"player": player, **track.packed()} for player, track in tracks.items()],
            "captions": [],
            "marks": list(narration.marks.items()),
            "story": as_base64(zlib.compress(json.dumps(narration.data()).encode())),
        }
