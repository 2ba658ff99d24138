"""One page that lists a folder's replays, the worst first."""

import math
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

from playfield._util.files import write_text
from playfield._util.params import integer
from playfield.replay.format import SUFFIX, Location
from playfield.replay.playback import Playback
from playfield.replay.progress import with_progress
from playfield.replay.replay import Replay
from playfield.replay.template import filled

FORMAT, VERSION = "playfield-index", 1
_ORDER = ("loss", "draw", "win", None, "unfinished", "unreadable")


def write_index(folder: Location, pages: int = 0, params: Mapping[str, Any] | None = None) -> Path:
    """Play each replay of the folder, and write `index.html` there. Returns its path.

    The first `pages` episodes of the list are exported too, unless they have been. `params` are as in `Replay.load`.
    """
    folder, pages = Path(folder), integer(0, 10**9)("pages", pages)
    index = folder / "index.html"
    files = sorted(path for path in folder.iterdir() if path.suffix.lower() == SUFFIX and path.name[0] != ".")
    if not files:
        raise ValueError(f"{folder} holds no {SUFFIX} file")
    if index.exists() and FORMAT.encode() not in index.read_bytes():
        raise ValueError(f"{index} is not an index of replays, so it is left as it is")
    rows = {path: _row(path, params) for path in with_progress(files, "Reading", "replays")}
    files.sort(key=lambda path: (rows[path]["rank"], rows[path].get("total") or 0))
    for path in with_progress(files[:pages], "Exporting", "pages"):
        if rows[path]["result"] != "unreadable" and not _has_page(path):
            Replay.load(path, params).export(_page_of(path))
    listed = [rows[path] | {"link": quote(bytes(_page_of(Path(path.name)))) * _has_page(path)} for path in files]
    data = {"format": FORMAT, "version": VERSION, "title": folder.resolve().name, "episodes": listed}
    write_text(index, filled("index.html", data))
    return index


def _row(path: Path, params: Mapping[str, Any] | None) -> dict[str, Any]:
    try:
        row = _score(Replay.load(path, params))
    except (ValueError, OSError) as error:
        row = {"result": "unreadable", "ending": str(error)}
    command = shlex.join(["playfield", "replay", f"./{path.name}", "--export", f"./{_page_of(path).name}"])
    return row | {"file": path.name, "command": command, "rank": _ORDER.index(row["result"])}


def _score(replay: Replay) -> dict[str, Any]:
    """How it went for the first seat, as `playfield eval` counts it."""
    with Playback(replay) as playback:
        playback.seek(playback.length)
        outcome = playback.game.outcome(playback.batch.state(), 0) if playback.is_over else None
        total = float(playback.returns[0])
    return {
        "id": replay.env_id,
        "players": " v ".join(replay.players),
        "seed": "" if replay.seed is None else str(replay.seed),
        "result": outcome.result if outcome else "unfinished",
        "ending": outcome.reason if outcome else "",
        "total": total if math.isfinite(total) and replay.api != "aec" else None,  # There, one seat is paid for all.
        "steps": len(replay.actions),
    }


def _page_of(replay: Path) -> Path:
    return replay.with_suffix(".html") if replay.stem.lower() != "index" else replay.with_suffix(".replay.html")


def _has_page(replay: Path) -> bool:
    """A page that is older than its replay shows another episode."""
    page = _page_of(replay)
    return page.exists() and page.stat().st_mtime >= replay.stat().st_mtime
