"""A replay as a GIF, an MP4 or a web page."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from playfield._engine.layout import Array
from playfield._util.files import replacing
from playfield._util.params import integer
from playfield.replay.format import ReplayData
from playfield.replay.gif import gif_writer
from playfield.replay.page import PageEpisode, write_page
from playfield.replay.playback import Playback


def export(replay: ReplayData, path: Path, player: int | None) -> None:
    kind = path.suffix.lower()
    if kind not in (".gif", ".mp4", ".html"):
        raise ValueError(f"cannot export to {path}: the name must end in .gif, .mp4 or .html")
    with Playback(replay) as playback:
        if player is not None:
            if not playback.game.fogged_players:
                raise ValueError(f"{playback.game.name} has no fog, so every player sees the same")
            integer(0, len(playback.game.fogged_players) - 1)("player", player)
        frames = (playback.picture(player) for _ in _each_step(playback))
        if kind == ".gif":
            with gif_writer(path, playback.fps) as add:
                for frame in frames:
                    add(frame)
        elif kind == ".mp4":
            _write_mp4(path, frames, playback.fps)
        else:
            captions = [playback.caption() for _ in _each_step(playback)]
            write_page(path, playback.game.name, [PageEpisode(replay.env_id, frames, captions)], playback.fps)


def _each_step(playback: Playback) -> Iterator[None]:
    for step in range(playback.length + 1):
        playback.seek(step)
        yield


def _write_mp4(path: Path, frames: Iterator[Array], fps: float) -> None:
    try:
        from imageio_ffmpeg import write_frames
    except ImportError:
        raise ValueError("writing an MP4 needs one more package: pip install imageio-ffmpeg") from None
    first = next(frames)
    with replacing(path) as draft:
        writer = write_frames(
            str(draft.absolute()), first.shape[1::-1], fps=fps, quality=7, macro_block_size=2, ffmpeg_log_level="error"
        )
        writer.send(None)
        try:
            for frame in itertools.chain([first], frames):
                writer.send(frame.tobytes())
        finally:
            writer.close()
