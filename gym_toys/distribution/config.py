"""The parameters of DistributionLearning."""

import dataclasses

from playfield.plugin import Params, flag, integer, param


@dataclasses.dataclass(frozen=True)
class Config(Params):
    nclass: int = param(8, integer(2, 100_000))
    discrete: bool = param(False, flag)
    nsample: int = param(100, integer(1, 100_000))
    max_steps: int = param(1000, integer(1, 10**9))
    flat: bool = param(False, flag)
