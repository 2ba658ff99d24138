"""Open a written page in real Chromium."""

import base64
import contextlib
import io
import os
import shutil

import numpy as np
import pytest
from PIL import Image

PHONE = {"viewport": {"width": 390, "height": 844}, "device_scale_factor": 2, "has_touch": True, "is_mobile": True}
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextlib.contextmanager
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=FLAGS)
        yield browser
        browser.close()


@contextlib.contextmanager
def player(browser, path, ready="#play:enabled", **context):
    """The loaded player. It must raise no error and ask for nothing but the pages of its folder."""
    page, faults = browser.new_page(offline=True, **context), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    is_own = lambda request: request.is_navigation_request() and request.url.startswith(path.parent.as_uri())  # noqa: E731
    page.on("request", lambda request: is_own(request) or faults.append(request.url))
    page.goto(path.as_uri())
    page.wait_for_selector(ready)
    yield page
    page.close()
    assert not faults


def rows_of(page, table):
    """The text of each cell of a table's body."""
    return page.locator(f"{table} tbody tr").evaluate_all("rows => rows.map(r => [...r.cells].map(c => c.textContent))")


def cell_of(page, row, column, columns):
    """The pixels of one cell of a grid."""
    pixels = screen(page)
    side = pixels.shape[1] // columns
    return pixels[row * side : (row + 1) * side, column * side : (column + 1) * side]


def marked(page, kind="made"):
    """The top row, the left column, the height and the width of each move that is framed on the board."""
    frames = page.locator(f"#overlay .{kind} rect:first-child")
    return frames.evaluate_all(
        "all => all.map(each => ['y', 'x', 'height', 'width'].map(name => +each.getAttribute(name)))"
    )


def screen(page):
    """The pixels that the player shows."""
    url = page.locator("#screen").evaluate("canvas => canvas.toDataURL()")
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).convert("RGB"))
