"""The parameters of a pool of maps, for a game's `Config` to inherit."""

import dataclasses
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from playfield._util.params import Params, integer, optional, param, refused

MAP_NUMBERS = 2**31
MAX_MAPS, MAX_CHARACTERS = 10_000, 2**24
# What editors and file managers leave in a folder: hidden files, backups, drafts and thumbnails.
_NOT_A_MAP = re.compile(r"[.~].*|.*~|#.*#|.*\.(bak|backup|old|orig|swp|tmp)|(eh)?thumbs\.db|desktop\.ini|icon\r", re.I)


def _checked_maps(name: str, given: Any) -> dict[str, str]:
    """Each map's text by its name: that of its file, or its place in a list."""
    if isinstance(given, str | os.PathLike):
        given = _read_folder(name, given)
    if not (isinstance(given, Mapping | list | tuple) and 0 < len(given) <= MAX_MAPS):
        raise refused(name, f"a folder, or a list or dict of 1 to {MAX_MAPS:,} maps", given)
    maps = {str(key): text for key, text in (given.items() if isinstance(given, Mapping) else enumerate(given))}
    for key, text in maps.items():
        if not isinstance(text, str):
            raise refused(f"{name}[{key}]", "the text of a map", text)
    if sum(map(len, maps.values())) > MAX_CHARACTERS:
        raise ValueError(f"{name} may hold {MAX_CHARACTERS:,} characters in all")
    return maps


def _read_folder(name: str, given: str | os.PathLike[str]) -> dict[str, str]:
    folder = os.path.expanduser(given)
    if not os.path.isdir(folder):
        raise refused(name, "a folder that exists, or a list of maps", given)
    files = [file for file in os.scandir(folder) if file.is_file() and not _NOT_A_MAP.fullmatch(file.name)]
    if not 0 < len(files) <= MAX_MAPS or sum(file.stat().st_size for file in files) > MAX_CHARACTERS:
        raise ValueError(f"{folder} must hold 1 to {MAX_MAPS:,} maps, of {MAX_CHARACTERS // 2**20} MiB in all")
    maps = {}
    for path in sorted(map(Path, files), key=lambda path: os.path.normcase(path.name)):
        try:
            maps[path.name] = path.read_text("utf-8-sig")
        except UnicodeDecodeError:
            raise ValueError(f"{path} is not UTF-8 text: save it as that, or take it out of the folder") from None
    return maps


@dataclasses.dataclass(frozen=True, kw_only=True)
class MapParams(Params):
    """Each episode draws one of `num_maps` maps, numbered from `first_map`; with 0, any from there on.

    Map n is the one that `reset(seed=n)` gives without a pool, or else the nth of the user's own `maps`.
    """

    num_maps: int | None = param(None, optional(integer(0, MAP_NUMBERS)))
    first_map: int = param(0, integer(0, MAP_NUMBERS - 1))
    maps: dict[str, str] | None = param(None, optional(_checked_maps))

    def __post_init__(self) -> None:
        super().__post_init__()
        there_are = len(self.maps) if self.maps else MAP_NUMBERS
        if self.first_map + (self.num_maps or 1) > there_are:
            raise ValueError(
                f"first_map={self.first_map} with num_maps={self.num_maps} goes past the last map, {there_are - 1:,}"
            )

    @property
    def map_numbers(self) -> range | None:
        """The pool, or None if there is none."""
        if self.num_maps is None and not self.first_map and not self.maps:
            return None
        last = len(self.maps) if self.maps else MAP_NUMBERS
        return range(self.first_map, self.first_map + self.num_maps if self.num_maps else last)


MAP_PARAMETERS = tuple(field.name for field in dataclasses.fields(MapParams))
