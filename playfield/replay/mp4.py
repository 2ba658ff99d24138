"""Write an MP4 through ffmpeg."""

import itertools
import signal
import subprocess
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

from playfield._engine.layout import Array
from playfield._util.files import replacing
from playfield._util.streams import READER_LEFT


def write_mp4(path: Path, frames: Iterator[Array], fps: float) -> None:
    """imageio-ffmpeg only supplies the program: its own writer does not tell when ffmpeg has failed."""
    try:
        from imageio_ffmpeg import get_ffmpeg_exe
    except ImportError:
        raise ValueError("writing an MP4 needs one more package: pip install imageio-ffmpeg") from None
    first = next(frames)
    height, width = first.shape[:2]
    source = f"-f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {Fraction(fps).limit_denominator()} -i -"
    target = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2 -pix_fmt yuv420p -crf 15"  # H.264 needs even sides.
    with replacing(path) as draft:
        command = [get_ffmpeg_exe(), *f"-y -xerror -v error {source} {target}".split(), str(draft.absolute())]
        ffmpeg = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE)
        assert ffmpeg.stdin
        try:
            for frame in itertools.chain([first], frames):
                ffmpeg.stdin.write(frame.tobytes())
        except BaseException as error:
            if getattr(error, "errno", None) not in READER_LEFT:  # Otherwise ffmpeg has given up, and says why below.
                ffmpeg.kill()
                raise
        finally:
            errors = ffmpeg.communicate()[1].decode(errors="replace").splitlines()
        if errors or ffmpeg.returncode:  # Older versions exit with 0 after failing to write the end of the file.
            status = ffmpeg.returncode
            cause = signal.strsignal(-status) if status < 0 else f"ffmpeg ended with status {status}"
            raise OSError(f"cannot write {path}: {errors[0].rpartition(': ')[2] if errors else cause}")
