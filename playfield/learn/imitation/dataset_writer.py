"""Writes a Minari dataset in a process of its own, because HDF5 crashes the one in which a write fails.

That process runs this file as a script, so the file imports nothing of Playfield.
"""

import contextlib
import os
import pickle
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import IO, Any

Fields = dict[str, Any]  # keyword arguments for Minari


class DatasetWriter(contextlib.ExitStack):
    """`root` is a draft of Minari's folder. If this process is killed, the writer outlives it and deletes the draft."""

    def __init__(self, root: Path) -> None:
        super().__init__()
        self._root = root
        self._errors = self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-W", "ignore", __file__],
            stdin=subprocess.PIPE,
            stderr=self._errors,
            bufsize=0,
            env=os.environ | {"MINARI_DATASETS_PATH": str(root)},
            start_new_session=True,
        )
        self.enter_context(self._process)
        self.callback(self._process.kill)

    def create(self, spec: str | None, **fields: Any) -> None:
        """`spec` is the JSON of the environment's, and `fields` are for `create_dataset_from_buffers`."""
        self._send((spec, fields))

    def add(self, episodes: list[Fields]) -> None:
        self._send(episodes)

    def finish(self) -> None:
        self._send(None)
        if self._process.wait():
            raise self._failure()

    def _send(self, message: object) -> None:
        try:
            with open(self._process.stdin.fileno(), "wb", closefd=False) as pipe:  # type: ignore[union-attr]
                pickle.dump(message, pipe)
        except OSError:  # The writer has ended.
            raise self._failure() from None

    def _failure(self) -> OSError:
        status = self._process.wait()
        self._errors.seek(0)
        said = self._errors.read().decode(errors="replace").strip()
        causes = re.findall(r"error message = '(.*?)'", said) or said.splitlines() or [f"exit status {status}"]
        return OSError(f"cannot write the dataset in {self._root.parent}: {causes[-1]}")


def _write(messages: IO[bytes]) -> None:
    import minari
    from minari.data_collector import EpisodeBuffer

    spec, fields = pickle.load(messages)
    dataset = minari.create_dataset_from_buffers(buffer=[], **fields)
    if spec:  # Given the spec itself, Minari would make the environment.
        dataset.storage.update_metadata({"env_spec": spec})
    while (episodes := pickle.load(messages)) is not None:
        dataset.update_dataset_from_buffer([EpisodeBuffer(**episode) for episode in episodes])


if __name__ == "__main__":
    try:
        _write(sys.stdin.buffer)
    except (EOFError, pickle.UnpicklingError):
        shutil.rmtree(os.environ["MINARI_DATASETS_PATH"])
