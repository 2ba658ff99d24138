"""One page that lists a folder's replays, and leads to a page for each.

A page holds its own row of the list and a hash of its replay. So it is drawn once, wherever the folder is copied.
"""

import contextlib
import hashlib
import itertools
import math
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

from playfield._util.params import integer
from playfield._util.version import __version__
from playfield.replay import template
from playfield.replay.cast import Cast
from playfield.replay.format import SUFFIX, Location, compact
from playfield.replay.page import replay_page
from playfield.replay.playback import Playback
from playfield.replay.progress import with_progress
from playfield.replay.replay import Replay

FORMAT, VERSION = "playfield-index", 2
PAGES = 1000
_ORDER = ("loss", "draw", "win", None, "unfinished")


def write_index(folder: Location, pages: int = PAGES, params: Mapping[str, Any] | None = None) -> Path:
    """Give each replay of the folder a page beside it, and list them all in `index.html`. Returns the index's path.

    Of more than `pages` replays, only that many of the worst are drawn. `params` are as in `Replay.load`.
    """
    folder, pages = Path(folder), integer(0, 10**9)("pages", pages)
    files = sorted(path for path in folder.iterdir() if path.suffix.lower() == SUFFIX and path.name[0] != ".")
    if not files:
        raise ValueError(f"{folder} holds no {SUFFIX} file")
    index, _ = _place(folder / "index.html", lambda data: data.get("format") == FORMAT)
    entries = [_Entry(path, params, index) for path in files]
    if len(entries) > pages:
        for entry in with_progress([each for each in entries if not each.row], "Reading", "replays"):
            entry.read()
        entries.sort(key=_Entry.rank)
    for entry in with_progress([each for each in entries[:pages] if not each.is_drawn], "Drawing", "pages"):
        entry.draw()
    episodes = {compact(each.row): each.listed() for each in sorted(entries, key=lambda each: each.is_drawn)}
    data = {"format": FORMAT, "version": VERSION, "title": folder.resolve().name, "files": len(files)}
    template.write(index, "index.html", data | {"episodes": list(episodes.values())})
    return index


class _Entry:
    """A replay of the folder. Its `row` is empty until it has been played, here or for an earlier index."""

    def __init__(self, path: Path, params: Mapping[str, Any] | None, index: Path) -> None:
        self._path, self._params, self._index = path, params, index
        self._page, found = self._find_page()
        self.is_drawn = bool(found) and found.get("origin") == self._origin()
        self.row: dict[str, Any] = found["summary"] if self.is_drawn else {}

    def read(self) -> None:
        with self._noting_faults(), Playback(Replay.load(self._path, self._params)) as playback:
            cast = Cast(playback)
            for step in range(playback.length):
                playback.seek(step + 1)
                cast.note_rewards()
            self.row = cast.summary()

    def draw(self) -> None:
        with self._noting_faults():
            data = replay_page(Replay.load(self._path, self._params))
            self.row, self.is_drawn = data["summary"], True
        if self.is_drawn:
            self._page, _ = self._find_page()  # Another replay may have taken the name by now.
            data |= {"replay": self._path.name, "origin": self._origin(), "index": _link(self._index)}
            template.write(self._page, "page.html", data)

    def rank(self) -> tuple[float, ...]:
        """By the caller's seat that did worst: its result, its return, and then the quickest loss or slowest win."""
        seats = [seat for seat in self.row.get("seats", ()) if not seat["isBot"]]
        result, total = min(
            ((_ORDER.index(each["result"]), each["total"] or 0) for each in seats), default=(math.inf, 0)
        )
        return result, total, self.row.get("steps", 0) * (-1 if result else 1)

    def listed(self) -> dict[str, Any]:
        return self.row | {"file": self._path.name, "link": _link(self._page) if self.is_drawn else ""}

    def _origin(self) -> list[str]:
        """All that the page follows from."""
        with self._path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        return [digest, ascii(self._params or {}), self._index.name, __version__]

    def _find_page(self) -> tuple[Path, dict[str, Any]]:
        return _place(self._path.with_suffix(".html"), lambda data: data.get("replay") == self._path.name, self._index)

    @contextlib.contextmanager
    def _noting_faults(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, OSError) as error:
            self.row = {"file": self._path.name, "fault": str(error)}


def _place(
    wanted: Path, is_ours: Callable[[dict[str, Any]], bool], taken: Path | None = None
) -> tuple[Path, dict[str, Any]]:
    """`name.html`, or the first of `name.2.html` and so on that is free or ours; and the data that it holds."""
    path, numbers = wanted, itertools.count(2)
    while not is_ours(data := template.data_in(path)) and (path == taken or os.path.lexists(path)):
        path = wanted.with_suffix(f".{next(numbers)}.html")
    return path, data


def _link(path: Path) -> str:
    return quote(os.fsencode(path.name))
