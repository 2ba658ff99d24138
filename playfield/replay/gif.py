"""Write an animated GIF frame by frame, so that a long episode needs no more memory than a short one."""

import contextlib
import os
from collections.abc import Callable, Iterator

import numpy as np
from PIL import GifImagePlugin, Image, ImageChops

from playfield._engine.layout import Array
from playfield._util.files import replacing

_SHORTEST_FRAME_MS = 20  # Browsers slow a GIF down if its frames are shorter.


@contextlib.contextmanager
def gif_writer(path: str | os.PathLike[str], fps: float) -> Iterator[Callable[[Array], None]]:
    """Yield a function that adds an RGB frame. Each frame stores only the rectangle that changed."""
    duration = max(round(100 / fps) * 10, _SHORTEST_FRAME_MS)
    last: Image.Image | None = None
    with replacing(path) as draft, draft.open("wb") as file:

        def add(pixels: Array) -> None:
            nonlocal last
            frame = Image.fromarray(np.ascontiguousarray(pixels))
            if last is None:
                file.writelines(GifImagePlugin.getheader(frame.quantize(), info={"loop": 0})[0])
                box = (0, 0, *frame.size)
            else:
                box = ImageChops.difference(frame, last).getbbox() or (0, 0, 1, 1)
            patch = frame.crop(box).quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
            file.writelines(GifImagePlugin.getdata(patch, box[:2], duration=duration, include_color_table=True))
            last = frame

        yield add
        if last is None:
            raise ValueError(f"cannot write {path}: there is no frame")
        file.write(b";")
