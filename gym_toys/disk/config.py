"""The parameters of DiskRaising."""

import dataclasses

from playfield.plugin import Params, flag, integer, param


@dataclasses.dataclass(frozen=True)
class Config(Params):
    max_steps: int = param(1000, integer(1, 10**9))
    flat: bool = param(False, flag)  # The spaces are flat either way.
