"""The keys of `playfield play`."""

from gym_alttp_gridworld.text import last_step
from playfield.controls import Controls

_KEYS = ("left", "right", "up", "down", "a", "d", "w", "s")  # in the order of the actions


class LinkControls(Controls):
    _chosen: int | None = None

    def help(self) -> list[str]:
        return ["Arrows: move or activate     W A S D: shoot", last_step(self.state).capitalize()]

    def press(self, key: str) -> None:
        self._chosen = _KEYS.index(key) if key in _KEYS else None

    def action(self) -> int | None:
        chosen, self._chosen = self._chosen, None
        return chosen
