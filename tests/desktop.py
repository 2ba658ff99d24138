"""A real X server, on which a test runs a program and uses its window as a person would."""

import contextlib
import os
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import Image, ImageGrab
from support import ROOT, environment


def until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "the window did not get there"
        time.sleep(0.05)
    return found


class Program:
    def __init__(self, process, display):
        self.process, self.display = process, display
        until(lambda: self._find_window() and self.screen().std() > 5)
        self.xdotool("windowfocus", "--sync", self.window)

    def _find_window(self):
        assert self.process.poll() is None, self.process.communicate()
        self.window = self.xdotool("search", "--onlyvisible", "--pid", self.process.pid).strip()
        return self.window

    def xdotool(self, *arguments):
        command = ["xdotool", *map(str, arguments)]
        return subprocess.run(command, env=environment(DISPLAY=self.display), capture_output=True, text=True).stdout

    def screen(self):
        place = dict(line.split("=") for line in self.xdotool("getwindowgeometry", "--shell", self.window).split())
        x, y, width, height = (int(place.get(key, 1)) for key in ("X", "Y", "WIDTH", "HEIGHT"))
        return np.asarray(ImageGrab.grab((x, y, x + width, y + height), xdisplay=self.display))

    def keys(self, *names):
        self.xdotool("key", "--delay", 40, *names)

    def click(self, x, y, right=False):
        self.xdotool("mousemove", "--window", self.window, round(x), round(y), "click", 3 if right else 1)

    def wait_for_changes(self, count):
        for _ in range(count):
            before = self.screen()
            until(lambda before=before: not np.array_equal(self.screen(), before))

    def wait_for(self, picture):
        """Until the window shows this picture of the game, at its own size."""
        height, width = picture.shape[:2]

        def is_shown():
            screen = self.screen()
            left = (screen.shape[1] - width) // 2
            return np.array_equal(screen[:height, left : left + width], picture)

        until(is_shown)

    def quit(self, name=None):
        """Close the window and return what was printed. With SCREENSHOTS=folder, its last look is saved there."""
        if name and os.environ.get("SCREENSHOTS"):
            time.sleep(1)
            Image.fromarray(self.screen()).save(os.path.join(os.environ["SCREENSHOTS"], f"{name}.png"))
        self.keys("Escape")
        out, errors = self.process.communicate(timeout=120)
        assert self.process.returncode == 0, errors
        return out


@contextlib.contextmanager
def x_server(screen="1600x1200"):
    """Yields its display."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")) and not os.environ.get("CI"):
        pytest.skip("needs Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{screen}x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield ":" + server.stdout.readline().strip()
        finally:
            server.terminate()


@contextlib.contextmanager
def running(*arguments, screen="1600x1200", **variables):
    """Run Python with these arguments, until its window is there."""
    piped = {"stdout": subprocess.PIPE, "text": True}
    with contextlib.ExitStack() as stack:
        display = stack.enter_context(x_server(screen))
        command, env = [sys.executable, *map(str, arguments)], environment(DISPLAY=display, **variables)
        process = stack.enter_context(subprocess.Popen(command, cwd=ROOT, env=env, stderr=subprocess.PIPE, **piped))
        stack.callback(process.kill)
        yield Program(process, display)
