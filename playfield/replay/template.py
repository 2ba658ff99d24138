"""Make one self-contained HTML file from a template in `web` and its data."""

import json
import re
from importlib import resources
from typing import Any


def filled(name: str, data: Any) -> str:
    """`{{data}}` in the template becomes JSON, and `{{file.js}}` that file."""

    def part(match: re.Match[str]) -> str:
        # Without a "<", no text can end the script element that holds it.
        return json.dumps(data).replace("<", "\\u003c") if match[1] == "data" else _read(match[1])

    return re.sub(r"\{\{([\w.]+)\}\}", part, _read(name))


def _read(name: str) -> str:
    return resources.files("playfield.replay").joinpath("web", name).read_text("utf-8")
