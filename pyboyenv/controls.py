"""The keyboard as a Game Boy's buttons."""

from typing import Any

from playfield.render import Controls
from pyboyenv.buttons import BUTTONS

_KEYS = {name: name for name in BUTTONS[:4]}
_KEYS |= {"x": "a", "z": "b", "return": "start", "left shift": "select", "right shift": "select"}
_BITS = {key: 1 << BUTTONS.index(button) for key, button in _KEYS.items()}


class Joypad(Controls):
    steps_per_second = 60  # frames: with `frame_skip`, most of them pass without an action

    def __init__(self, game: Any, state: Any) -> None:
        super().__init__(game, state)
        self._down = self._frames = 0
        self._tapped = 0  # An action changes one button, so a short tap may have to wait for its turn.

    def help(self) -> list[str]:
        return ["arrows: steer     X: A     Z: B     Return: Start     Shift: Select"]

    def press(self, key: str) -> None:
        self._down |= _BITS.get(key, 0)
        self._tapped |= _BITS.get(key, 0)

    def release(self, key: str) -> None:
        self._down &= ~_BITS.get(key, 0)

    def action(self) -> Any:
        self._frames += 1
        if self._frames % self.game.config.frame_skip:
            return None
        if self.game.config.actions in ("events", "buttons") and (waiting := self._tapped & ~self.state.console.held):
            self._tapped = waiting & waiting - 1
            return (waiting & -waiting).bit_length() - 1  # In both sets, action i presses button i.
        wanted, self._tapped = self._down | self._tapped, 0
        return self.game.action_towards(self.state, wanted)
