"""A command's standard output and error. Whatever happens to them, the command finishes its work."""

import contextlib
import errno
import os
import sys
from collections.abc import Iterator
from typing import Any, TextIO

READER_LEFT = errno.EPIPE, errno.EINVAL  # Windows gives the second for a write to a closed pipe.


class TolerantStream:
    """After a write has failed, the rest goes nowhere. `failure` is the cause, unless the reader just left."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.failure: OSError | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        encoding = self._stream.encoding or "utf-8"
        with self._tolerating():
            self._stream.write(text.encode(encoding, "replace").decode(encoding))
        return len(text)

    def flush(self) -> None:
        with self._tolerating():
            self._stream.flush()

    @contextlib.contextmanager
    def _tolerating(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.failure = None if error.errno in READER_LEFT else error
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())


@contextlib.contextmanager
def tolerant_streams() -> Iterator[None]:
    """Raises OSError at the end if the output was lost, as on a full disk."""
    with open(os.devnull, "w", encoding="utf-8") as nowhere:  # Python has None for a stream that was closed.
        output: Any = TolerantStream(sys.stdout or nowhere)
        errors: Any = TolerantStream(sys.stderr or nowhere)
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(errors):
            try:
                yield
            finally:
                output.flush()
                errors.flush()
    if output.failure:
        raise OSError(f"the work is done, but its output could not be written: {output.failure.strerror}")
