"""One self-contained HTML file, from a template in `web` and its data."""

import json
import re
from importlib import resources
from pathlib import Path
from typing import Any

from playfield._util.files import write_text

_DATA = re.compile(rb'<script id="data" type="application/json">(\{[^<]*\})</script>')


def write(path: Path, name: str, data: dict[str, Any]) -> None:
    """`{{data}}` in the template becomes JSON, and `{{file.js}}` that file."""

    def part(match: re.Match[str]) -> str:
        # Without a "<", no text can end the script element that holds it.
        return json.dumps(data).replace("<", "\\u003c") if match[1] == "data" else _read(match[1])

    write_text(path, re.sub(r"\{\{([\w.]+)\}\}", part, _read(name)))


def data_in(path: Path) -> dict[str, Any]:
    """What `write` has put into this file; nothing if it is missing, or another's."""
    try:
        found = _DATA.search(path.read_bytes()) if path.is_file() else None
        return json.loads(found[1]) if found else {}
    except (OSError, ValueError):
        return {}


def _read(name: str) -> str:
    return resources.files("playfield.replay").joinpath("web", name).read_text("utf-8")
