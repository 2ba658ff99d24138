"""The parameters of the gridworld."""

import dataclasses

from gym_alttp_gridworld.maps import STANDARD, checked_map
from playfield.plugin import Params, flag, integer, number, optional, param

_MOST_STEPS = 10**9


@dataclasses.dataclass(frozen=True)
class Config(Params):
    bow_step: int | None = param(100, optional(integer(0, _MOST_STEPS)))
    kill_probability: float = param(0.5, number(0, 1))
    max_steps: int = param(200, integer(1, _MOST_STEPS))
    flat: bool = param(False, flag)

    # One reward for each `state.Event`, under its name.
    reward_off_grid: float = param(-1.0, number())
    reward_move: float = param(-0.1, number())
    reward_deliver: float = param(-0.1, number())
    reward_machine_watched: float = param(-100.0, number())
    reward_machine_unwatched: float = param(-0.1, number())
    reward_heart: float = param(1.0, number())
    reward_blocked: float = param(-0.1, number())
    reward_ice: float = param(-0.1, number())
    reward_kill: float = param(-0.1, number())
    reward_failed_kill: float = param(-10.0, number())
    reward_miss: float = param(-1.0, number())

    light_kill_probability: float = param(1.0, number(0, 1))
    bow_spread: int = param(0, integer(0, _MOST_STEPS))  # the bow comes up to this many steps after `bow_step`
    notice_probability: float = param(1.0, number(0, 1))
    leave_probability: float = param(0.0, number(0, 1))  # after each step, that the shopkeeper goes away
    return_probability: float = param(0.1, number(0, 1))  # and that he comes back
    away_visible: bool = param(False, flag)
    map: str = param(STANDARD, checked_map)
