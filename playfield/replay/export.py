"""A replay as a GIF, an MP4 or a web page."""

import contextlib
import errno
from collections.abc import Iterator
from pathlib import Path

from playfield._util.files import check_writable
from playfield.replay import template
from playfield.replay.format import ReplayData
from playfield.replay.gif import gif_writer
from playfield.replay.mp4 import write_mp4
from playfield.replay.page import replay_page
from playfield.replay.playback import Playback


def export(replay: ReplayData, path: Path, player: int | None) -> None:
    kind = path.suffix.lower()
    if kind not in (".gif", ".mp4", ".html"):
        raise ValueError(f"cannot export to {path}: the name must end in .gif, .mp4 or .html")
    with _naming(path):
        if kind == ".html":
            check_writable(path)
            template.write(path, "page.html", replay_page(replay, player))
        else:
            _film(replay, path, player)


def _film(replay: ReplayData, path: Path, player: int | None) -> None:
    with Playback(replay) as playback:
        player = playback.checked_player(player)
        frames = (playback.picture(player) for _ in playback.each_step())
        if path.suffix.lower() == ".mp4":
            write_mp4(path, frames, playback.fps)
        else:
            with gif_writer(path, playback.fps) as add:
                for frame in frames:
                    add(frame)


@contextlib.contextmanager
def _naming(path: Path) -> Iterator[None]:
    """The error of a full disk names no file."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise OSError(f"cannot write {path}: {error.strerror}") from error
        raise
