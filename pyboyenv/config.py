"""The parameters of a Game Boy environment."""

import base64
import dataclasses
import os
from collections.abc import Callable, Mapping
from typing import Any

from playfield.kernels import NO_LIMIT
from playfield.plugin import Params, flag, integer, number, one_of, optional, param, refused, sequence
from pyboyenv.addresses import Value, checked_name, unsigned
from pyboyenv.buttons import Actions, checked_actions
from pyboyenv.rule_file import MAX_VALUES, parse_rules, parse_values
from pyboyenv.rules import Rule

Start = str | bytes
RewardFn = Callable[[dict[str, int], dict[str, int], Callable[..., int]], float]  # (before, after, read_memory)
VIEW = ("observation", "flat", "downscale", "frame_stack", "observed_values")  # They shape the observation.
_MOST_STARTS, _MOST_DICE = 256, 64


def checked_path(name: str, value: Any) -> str:
    if not isinstance(value, str | os.PathLike):
        raise refused(name, "the path of a file", value)
    return os.path.abspath(os.path.expanduser(value))


def _start(name: str, value: Any) -> Start:
    if isinstance(value, dict) and isinstance(value.get("base64"), str):  # as `GameBoy.params` writes bytes
        return base64.b64decode(value["base64"])
    return bytes(value) if isinstance(value, bytes | bytearray) else checked_path(name, value)


def _starts(name: str, value: Any) -> Start | tuple[Start, ...]:
    return (sequence(_start, 1, _MOST_STARTS) if isinstance(value, list | tuple) else _start)(name, value)


def _downscale(name: str, value: Any) -> int:
    if integer(1, 16)(name, value) not in (1, 2, 4, 8, 16):
        raise refused(name, "1, 2, 4, 8 or 16, which divide the screen's 144 rows and 160 columns", value)
    return int(value)


def _ram_address(name: str, value: Any) -> int:
    address = unsigned(0xFFFF)(name, value)
    if not (0xC000 <= address < 0xE000 or 0xFF80 <= address < 0xFFFF):
        raise refused(name, "an address from 0xC000 to 0xDFFF or from 0xFF80 to 0xFFFE", value)
    return address


def _function(name: str, value: Any) -> RewardFn:
    if not callable(value):
        raise refused(name, "a function of (before, after, read_memory)", value)
    return value


@dataclasses.dataclass(frozen=True)
class Config(Params):
    game: str | None = param(None, optional(checked_path))
    rules: tuple[Rule, ...] | None = param(None, optional(parse_rules))
    initial_state: Start | tuple[Start, ...] | None = param(None, optional(_starts))
    frame_skip: int = param(1, integer(1, 3600))
    noop_max: int = param(0, integer(0, 3600))
    max_steps: int | None = param(None, optional(integer(1, NO_LIMIT)))
    observation: str = param("rgb", one_of("rgb", "gray", "ram", "tiles"))
    actions: Actions = param("events", checked_actions)
    flat: bool = param(False, flag)
    info: str | None = param(None, optional(one_of("events", "arrays")))
    values: tuple[Value, ...] = param((), parse_values)
    symbols: str | None = param(None, optional(checked_path))
    reward_fn: RewardFn | None = param(None, optional(_function))
    downscale: int | None = param(None, optional(_downscale))
    frame_stack: int = param(1, integer(1, 16))
    observed_values: tuple[str, ...] = param((), sequence(checked_name, 0, MAX_VALUES))
    hold_frames: int | None = param(None, optional(integer(1, 3600)))
    repeat_action_probability: float = param(0.0, number(0, 1))
    save_file: str | None = param(None, optional(checked_path))
    clock_runs: bool = param(False, flag)
    dice: tuple[int, ...] = param((), sequence(_ram_address, 0, _MOST_DICE))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.downscale is not None and self.observation not in ("rgb", "gray"):
            raise ValueError('downscale needs observation="rgb" or "gray"')
        if self.hold_frames is not None and self.actions == "events":
            raise ValueError('hold_frames needs other actions than "events", whose buttons stay down until released')
        if self.hold_frames is not None and self.hold_frames > self.frame_skip:
            raise refused("hold_frames", f"at most frame_skip, which is {self.frame_skip}", self.hold_frames)
        if self.save_file and self.initial_state is not None:
            raise ValueError("save_file and initial_state exclude each other: a state holds the cartridge's memory")

    @classmethod
    def stored_params(cls, stored: Mapping[str, Any]) -> dict[str, Any]:
        """Before 0.3.0 a flat game listed its events too."""
        return {"info": "events", **stored}

    @property
    def lists_events(self) -> bool:
        return self.info == "events" if self.info else not self.flat

    @property
    def starts(self) -> tuple[Start, ...]:
        given = self.initial_state
        return given if isinstance(given, tuple) else () if given is None else (given,)

    @property
    def block(self) -> int:
        """The side of the square of pixels that one element of the observation stands for."""
        return self.downscale or (4 if self.flat else 1)
