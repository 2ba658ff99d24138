"""The parameters of a Game Boy environment."""

import base64
import dataclasses
import os
from typing import Any

from playfield.kernels import NO_LIMIT
from playfield.plugin import Params, flag, integer, one_of, optional, param, refused
from pyboyenv.rule_file import parse_rules
from pyboyenv.rules import Rule


def _path(name: str, value: Any) -> str:
    if not isinstance(value, str | os.PathLike):
        raise refused(name, "the path of a file", value)
    return os.path.abspath(os.path.expanduser(value))


def _state(name: str, value: Any) -> str | bytes:
    if isinstance(value, dict) and isinstance(value.get("base64"), str):  # as `GameBoy.params` writes bytes
        return base64.b64decode(value["base64"])
    return bytes(value) if isinstance(value, bytes | bytearray) else _path(name, value)


@dataclasses.dataclass(frozen=True)
class Config(Params):
    game: str | None = param(None, optional(_path))
    rules: tuple[Rule, ...] | None = param(None, optional(parse_rules))
    initial_state: str | bytes | None = param(None, optional(_state))
    frame_skip: int = param(1, integer(1, 3600))
    noop_max: int = param(0, integer(0, 3600))
    max_steps: int | None = param(None, optional(integer(1, NO_LIMIT)))
    observation: str = param("rgb", one_of("rgb", "gray", "ram"))
    actions: str = param("events", one_of("events", "buttons"))
    flat: bool = param(False, flag)
    info: str = param("events", one_of("events", "arrays"))
