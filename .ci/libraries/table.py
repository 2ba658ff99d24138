"""What docs/libraries.md says: the rows of its table, and the code under each heading."""

import ast
import re
from pathlib import Path
from typing import Any, NamedTuple

PAGE = (Path(__file__).resolve().parents[2] / "docs/libraries.md").read_text("utf-8")


class Row(NamedTuple):
    library: str  # its name on PyPI
    heading: str  # the anchor of its section
    versions: list[str]
    entry: str
    params: dict[str, Any]
    games: str


def _rows() -> list[Row]:
    """A row whose first cell is empty is of the library above it."""
    table = PAGE.split("| Library | Through | Parameters | On |\n")[1].split("\n\n")[0]
    rows: list[Row] = []
    for line in table.splitlines()[1:]:
        first, entry, params, games = (cell.strip() for cell in line.split("|")[1:-1])
        if first:
            name, heading, versions = re.fullmatch(r"\[(.+)\]\(#(.+)\) (.+)", first).groups()  # type: ignore[union-attr]
        given = {key: ast.literal_eval(value) for key, value in re.findall(r"`(\w+)=(.+?)`", params)}
        rows.append(Row(name.lower(), heading, versions.split(", "), entry, given, games))
    return rows


ROWS = _rows()
SAMPLES = {
    section.partition("\n")[0].lower().replace(" ", "-"): "\n".join(re.findall(r"(?ms)^```python\n(.*?)^```", section))
    for section in PAGE.split("\n## ")
}
