"""Write episodes as one HTML page that plays them with no server and no network.

Frames are cut into small square tiles. The page holds each distinct tile once, and for each frame the places whose
tile changed, so it shows every pixel exactly and grows with the action, not with the number of frames.
"""

import base64
import io
import json
import os
import zlib
from collections.abc import Iterable, Mapping, Sequence
from importlib import resources
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from playfield._engine.layout import Array
from playfield._util.files import replacing
from playfield._util.params import integer, number

FORMAT_VERSION = 1
_TILE = 8  # pixels a side; a row of a tile is then a whole number of 64-bit words


class PageEpisode(NamedTuple):
    """Frame i shows the game after step i, so frame 0 is the start.

    `captions` and `marks` are read after the last frame, so the generator of the frames may fill them as it goes.
    """

    label: str
    frames: Iterable[Array]  # (height, width, 3) bytes, of one size; each is read once and not kept
    captions: Sequence[str] | None = None  # by step; steps past its end have none
    marks: Mapping[int, str] | None = None  # steps to point out on the slider


def write_page(
    path: str | os.PathLike[str],
    title: str,
    episodes: Iterable[PageEpisode],
    fps: float,
    notes: Iterable[str | Array] = (),
) -> None:
    """Write the player. `notes` go below it: a string as fixed-width text, RGB pixels as a picture."""
    fps = number(0.01, 1000)("fps", fps)
    with replacing(path) as draft:
        tiles = _Tiles()
        packed = [_pack_episode(episode, tiles) for episode in episodes]
        if not packed:
            raise ValueError(f"cannot write {path}: there is no episode")
        data = {
            "version": FORMAT_VERSION,
            "title": title,
            "fps": fps,
            "tileSize": _TILE,
            "tiles": _base64(tiles.compressed()),
            "episodes": packed,
            "notes": [{"text": note} if isinstance(note, str) else {"png": _png(note)} for note in notes],
        }
        template = resources.files("playfield.replay").joinpath("page.html").read_text("utf-8")
        # Without a "<", no text can end the script element that holds it.
        draft.write_text(template.replace("{{data}}", json.dumps(data).replace("<", "\\u003c")), "utf-8")


class _Tiles:
    """The distinct tiles of a page, numbered in order of appearance."""

    def __init__(self) -> None:
        self._numbers: dict[bytes, int] = {}

    def number(self, tiles: Array) -> list[int]:
        numbers = self._numbers
        return [numbers.setdefault(tile.tobytes(), len(numbers)) for tile in tiles]

    def compressed(self) -> bytes:
        packer = zlib.compressobj()
        return b"".join([*map(packer.compress, self._numbers), packer.flush()])


def _pack_episode(episode: PageEpisode, tiles: _Tiles) -> dict[str, Any]:
    """`changes` holds, for each frame: a count, that many places, and their tiles; each list as differences."""
    packer, changes = zlib.compressobj(), []
    last: Array | None = None
    size, count = (0, 0), 0
    for frame in episode.frames:
        pixels = _checked(frame, f"frame {count} of {episode.label!r}")
        if count and pixels.shape[:2] != size:
            raise ValueError(f"frame {count} of {episode.label!r} has the size {pixels.shape[:2]}, not {size}")
        size, grid = pixels.shape[:2], _cut(pixels)
        changed = np.ones(grid.shape[::2], np.bool_) if last is None else _differing(grid, last)
        numbers = tiles.number(grid.swapaxes(1, 2)[changed])
        record = [len(numbers)], np.diff(np.flatnonzero(changed), prepend=0), np.diff(numbers, prepend=0)
        changes.append(packer.compress(np.concatenate(record).astype("<i4").tobytes()))
        last, count = grid, count + 1
    if not count:
        raise ValueError(f"the episode {episode.label!r} has no frame")
    captions = [] if episode.captions is None else [str(caption) for caption in episode.captions]
    if len(captions) > count:
        raise ValueError(f"the episode {episode.label!r} has {len(captions)} captions for {count} frames")
    step = integer(0, count - 1)
    return {
        "label": str(episode.label),
        "height": size[0],
        "width": size[1],
        "frames": count,
        "changes": _base64(b"".join([*changes, packer.flush()])),
        "captions": captions,
        "marks": sorted((step("a mark's step", at), str(text)) for at, text in (episode.marks or {}).items()),
    }


def _checked(picture: Any, name: str) -> Array:
    pixels = np.asarray(picture)
    if pixels.dtype != np.uint8 or pixels.ndim != 3 or pixels.shape[2] != 3 or not pixels.size:
        raise ValueError(f"{name} must be uint8 in the shape (height, width, 3), not {pixels.dtype} {pixels.shape}")
    return pixels


def _cut(pixels: Array) -> Array:
    """A copy, padded to whole tiles, with the axes: tile row, line, tile column, words of that line."""
    height, width = pixels.shape[:2]
    rows, columns = -(-height // _TILE), -(-width // _TILE)
    padded = np.zeros((rows * _TILE, columns * _TILE, 3), np.uint8)
    padded[:height, :width] = pixels
    return padded.reshape(rows, _TILE, columns, -1).view(np.uint64)


def _differing(grid: Array, last: Array) -> Array:
    return np.asarray((grid != last).any(axis=1).any(axis=2))


def _png(picture: Any) -> str:
    file = io.BytesIO()
    Image.fromarray(_checked(picture, "a note that is no string")).save(file, "PNG")
    return _base64(file.getvalue())


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode("ascii")
