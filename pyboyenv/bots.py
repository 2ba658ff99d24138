"""A scripted player for Star Catch. It reads the game's memory."""

from typing import Any

from pyboyenv.buttons import BUTTONS

_BASKET_X, _LEVEL, _THINGS = 0xC004, 0xC005, slice(0xC010, 0xC01C)
_WORTH = {1: 1.0, 2: 5.0, 3: -20.0}  # of a star, a gem and a rock
_CATCH_Y, _REACH, _SPEED, _RIGHTMOST = 125, 15, 2, 136
_LEFT, _RIGHT = (1 << BUTTONS.index(name) for name in ("left", "right"))


def catcher(memory: Any) -> int:
    """The buttons to hold: it heads for the place where it would catch the most, the soonest."""
    basket, fall, cells = memory[_BASKET_X], 1 + memory[_LEVEL] / 4, memory[_THINGS]
    things = [(_WORTH[kind], x, y) for kind, x, y in zip(*[iter(cells)] * 3, strict=True) if kind in _WORTH]

    def merit(goal: int) -> float:
        total = -abs(goal - basket) / 1e4
        for worth, x, y in things:
            frames = max(_CATCH_Y - y, 1) / fall
            place = min(max(goal, basket - _SPEED * frames), basket + _SPEED * frames)
            if abs(x - 8 - place) <= _REACH + (6 if worth < 0 else -4):
                total += worth / (frames + 10)
        return total

    goal = max((basket, *range(0, _RIGHTMOST + 1, 4)), key=merit)
    return _LEFT if goal < basket else _RIGHT if goal > basket else 0
