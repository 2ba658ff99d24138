"""The buttons, and the sets of actions over them. Several buttons are one number, with bit i for `BUTTONS[i]`."""

from typing import Any

from playfield.plugin import one_of, refused, sequence, unknown

BUTTONS = ("up", "down", "left", "right", "a", "b", "select", "start")
_BITS = [1 << button for button in range(8)]
# For each action: the buttons that stay as they are, and the buttons that go down.
_SETS = {
    "events": [*((255, bit) for bit in _BITS), *((255 - bit, 0) for bit in _BITS), (255, 0)],
    "buttons": [*((0, bit) for bit in _BITS), (0, 0)],
    "multibinary": [(0, buttons) for buttons in range(256)],  # by the number whose bits are the action's elements
}

Actions = str | tuple[str, ...]


def checked_actions(name: str, value: Any) -> Actions:
    if not isinstance(value, str):
        return sequence(_combination, 1, 256)(name, value)
    try:
        return one_of(*_SETS)(name, value)
    except ValueError:
        raise refused(name, f"one of {list(_SETS)}, or a list such as ['right', 'right+a', '']", value) from None


def controls(actions: Actions) -> list[tuple[int, int]]:
    if isinstance(actions, str):
        return _SETS[actions]
    return [(0, sum(1 << BUTTONS.index(name) for name in each.split("+") if name)) for each in actions]


def _combination(name: str, text: Any) -> str:
    if not isinstance(text, str):
        raise refused(name, "buttons joined by +, such as 'right+a', or '' for none", text)
    names = [each.strip().lower() for each in text.split("+")] if text.strip() else []
    for each in names:
        if each not in BUTTONS:
            raise ValueError(f"{name} has an {unknown('button', each, BUTTONS)}")
    return "+".join(dict.fromkeys(names))
