"""Write an animated GIF frame by frame, so that a long episode needs no more memory than a short one."""

import contextlib
import os
from collections.abc import Callable, Iterator
from typing import BinaryIO

import numpy as np
from PIL import GifImagePlugin, Image, ImageChops

from playfield._engine.layout import Array
from playfield._util.files import replacing

_SHORTEST = 2  # hundredths of a second, a GIF's unit. Browsers slow a GIF down if its frames are shorter.


@contextlib.contextmanager
def gif_writer(path: str | os.PathLike[str], fps: float) -> Iterator[Callable[[Array], None]]:
    """Yield a function that adds an RGB frame. Above 50 frames a second, some are left out to keep time."""
    with replacing(path) as draft, draft.open("wb") as file:
        stream = _GifStream(file, fps)
        yield stream.add
        if not stream.count:
            raise ValueError(f"cannot write {path}: there is no frame")
        stream.finish()


class _GifStream:
    """Each frame stores only the rectangle that changed."""

    def __init__(self, file: BinaryIO, fps: float) -> None:
        self._file, self._fps = file, fps
        self.count = self._elapsed = 0
        self._written: Image.Image | None = None
        self._skipped: Image.Image | None = None

    def add(self, pixels: Array) -> None:
        self.count += 1
        frame, due = Image.fromarray(np.ascontiguousarray(pixels)), round(100 * self.count / self._fps) - self._elapsed
        self._skipped = frame
        if due > 0:
            self._write(frame, max(due, _SHORTEST))

    def finish(self) -> None:
        if self._skipped is not None:
            self._write(self._skipped, _SHORTEST)
        self._file.write(b";")

    def _write(self, frame: Image.Image, duration: int) -> None:
        if self._written is None:
            self._file.writelines(GifImagePlugin.getheader(frame.quantize(), info={"loop": 0})[0])
            box = (0, 0, *frame.size)
        else:
            box = ImageChops.difference(frame, self._written).getbbox() or (0, 0, 1, 1)
        patch = frame.crop(box).quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
        self._file.writelines(GifImagePlugin.getdata(patch, box[:2], duration=10 * duration, include_color_table=True))
        self._written, self._skipped, self._elapsed = frame, None, self._elapsed + duration
