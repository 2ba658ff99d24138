"""Write episodes as one HTML page that plays them with no server and no network."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from playfield._engine.layout import Array
from playfield._util.files import check_writable
from playfield._util.params import integer, number
from playfield.replay import template
from playfield.replay.format import ReplayData
from playfield.replay.narration import Narration
from playfield.replay.playback import Playback
from playfield.replay.tracks import Atlas, Track, packed_json, png

FORMAT_VERSION = 3


class PageEpisode(NamedTuple):
    """An episode made of your own frames. Frame i shows the game after step i, so frame 0 is the start.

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
    facts: Mapping[str, str] | None = None  # for the heading, in place of the ID, the seed and the parameters


class PageSection(NamedTuple):
    """A part of a page below the player."""

    heading: str
    text: str = ""
    pictures: Mapping[str, Array] | None = None  # by their alternative texts; shown at half their size
    rows: Sequence[Sequence[str]] = ()  # a table: the first row and the first column are its headings


def write_page(
    path: str | os.PathLike[str],
    title: str,
    episodes: Iterable[PageEpisode | ReplayEpisode],
    fps: float,
    notes: Iterable[str | Array | PageSection] = (),
    intro: str = "",
    opens_on: int = 0,
) -> None:
    """Write the player. `intro` goes above it, and `notes` below: a string as fixed-width text, pixels as a picture.

    `opens_on` is the index of the episode that is shown first; -1 is the last.
    """
    fps = number(0.01, 1000)("fps", fps)
    check_writable(path)
    atlas = Atlas()
    packed = [_told(each, atlas)[0] if isinstance(each, ReplayEpisode) else _shown(each, atlas) for each in episodes]
    if not packed:
        raise ValueError(f"cannot write {path}: there is no episode")
    data = {
        "title": title,
        "intro": intro,
        "fps": fps,
        "opensOn": integer(-len(packed), len(packed) - 1)("opens_on", opens_on) % len(packed),
        "notes": [_note(note) for note in notes],
    }
    template.write(Path(path), "page.html", data | _contents(packed, atlas))


def replay_page(replay: ReplayData, player: int | None = None) -> dict[str, Any]:
    """The data of the page of one replay."""
    atlas = Atlas()
    episode, heading = _told(ReplayEpisode(replay.env_id, replay, player), atlas)
    return heading | _contents([episode], atlas)


def _contents(episodes: list[dict[str, Any]], atlas: Atlas) -> dict[str, Any]:
    return {"version": FORMAT_VERSION, **atlas.packed(), "episodes": episodes}


def _note(note: str | Array | PageSection) -> dict[str, Any]:
    if isinstance(note, PageSection):
        return note._asdict() | {"pictures": [(text, png(each, text)) for text, each in (note.pictures or {}).items()]}
    return {"fixed": note} if isinstance(note, str) else {"png": png(note, "a note that is no string")}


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
        "marks": sorted((step("a mark's step", at), str(text), "", ()) for at, text in (episode.marks or {}).items()),
    }


def _told(episode: ReplayEpisode, atlas: Atlas) -> tuple[dict[str, Any], dict[str, Any]]:
    """The episode, and what a page of it alone says of itself."""
    with Playback(episode.replay) as playback:
        chosen, narration, story = playback.checked_player(episode.player), Narration(playback), playback.story
        players = [None, *range(len(playback.game.fogged_players))] if chosen is None else [chosen]
        tracks = {player: Track(atlas, episode.label) for player in players}
        legend = [(words, atlas.cell_number(story, look)) for words, look in story.legend().items()]
        for _ in playback.each_step():
            narration.note()
            for player, track in tracks.items():
                if (grid := story.grid(player)) is None:
                    track.add_picture(story.picture(player))
                else:
                    track.add_grid(grid, story)
        cast = narration.cast
        facts = cast.facts() if episode.facts is None else episode.facts
        packed = {
            "label": str(episode.label),
            "frames": playback.length + 1,
            "views": [{"player": player, **track.packed()} for player, track in tracks.items()],
            "captions": [],
            "story": packed_json(narration.data() | {"facts": list(facts.items()), "legend": legend}),
            "marks": [(step, words, kind, list(map(int, who))) for step, (words, kind, who) in narration.marks],
        }
        return packed, {"title": cast.title(), "fps": playback.fps, "summary": cast.summary()}
