"""Lines to and from an outside bot's process. No call waits past its deadline, whatever the bot does."""

import contextlib
import json
import os
import selectors
import socket
import subprocess
import sys
import time
import weakref
from pathlib import Path
from typing import NamedTuple

from gym_generals.competition import supervisor
from gym_generals.competition.supervisor import Ending

GRACE = 3.0  # seconds in which a bot may exit by itself, once its input is closed
_LONGEST = 1000  # bytes of a line
_GLANCE = 0.05  # seconds between looks at whether the process lives


class Launch(NamedTuple):
    command: str  # for the shell
    folder: Path


class BotProcess:
    def __init__(self, launch: Launch, most_bytes: int) -> None:
        watched, lifeline = socket.socketpair()
        with watched:
            self._process = subprocess.Popen(
                [sys.executable, "-P", supervisor.__file__, launch.command, str(watched.fileno()), str(most_bytes)],
                cwd=launch.folder,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                pass_fds=[watched.fileno()],
                start_new_session=True,  # Ctrl-C is for the game, which then closes the bot.
            )
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        os.set_blocking(self._input.fileno(), False)
        self._unsent, self._unread, self._is_mute = bytearray(), bytearray(), False
        self._finalizer = weakref.finalize(self, _kill, self._process, lifeline)
        self._ending = Ending("", "")

    @property
    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def send(self, text: str) -> None:
        """What the bot does not take at once is written while `line` waits."""
        self._unsent += text.encode("ascii")
        self._write()

    def line(self, deadline: float) -> bytes | None:
        """The bot's next line, or None if it has none by then. One that is far too long comes back empty."""
        while (end := self._unread.find(b"\n")) < 0:
            del self._unread[_LONGEST + 1 :]
            left = deadline - time.monotonic()
            heard = self._exchange(min(max(left, 0), _GLANCE))
            if (left <= 0 and b"\n" not in self._unread) or (not heard and self.has_ended):
                return None
        line = bytes(self._unread[:end])
        del self._unread[: end + 1]
        return line if end <= _LONGEST else b""

    def kill(self) -> Ending:
        self._ending = self._finalizer() or self._ending
        return self._ending

    def close(self) -> None:
        try:
            self._input.close()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(GRACE)
        finally:
            self.kill()

    def _exchange(self, seconds: float) -> bool:
        """Wait until something can be written or read, and do that. Returns whether anything was read."""
        with selectors.PollSelector() as selector:
            if self._unsent:
                selector.register(self._input, selectors.EVENT_WRITE)
            if not self._is_mute:
                selector.register(self._output, selectors.EVENT_READ)
            ready = [key.fileobj for key, _ in selector.select(seconds)]
        if self._input in ready:
            self._write()
        chunk = self._output.read(2**16) if self._output in ready else None
        self._is_mute |= chunk == b""
        self._unread += chunk or b""
        return bool(chunk)

    def _write(self) -> None:
        try:
            del self._unsent[: self._input.write(self._unsent[: 2**16]) or 0]
        except BrokenPipeError:
            self._unsent.clear()


def _kill(process: "subprocess.Popen[bytes]", lifeline: socket.socket) -> Ending:
    """The supervisor ends the bot when its lifeline is shut, and then says how it went."""
    with process, lifeline:
        with contextlib.suppress(OSError):
            lifeline.shutdown(socket.SHUT_WR)  # To close it is not enough, since a forked child of ours may hold it.
        try:
            process.wait(5)
            return Ending(*json.loads(lifeline.recv(2**16, socket.MSG_DONTWAIT)))
        except (subprocess.TimeoutExpired, OSError, ValueError):
            process.kill()
            return Ending("its supervisor was killed or got stuck", "")
