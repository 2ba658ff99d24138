"""The keys of `playfield play`."""

from gym_alttp_gridworld.text import last_step
from playfield.render import OneKeyAStep

_KEYS = {key: action for action, key in enumerate(("left", "right", "up", "down", "a", "d", "w", "s"))}


class LinkControls(OneKeyAStep):
    keys = _KEYS

    def help(self) -> list[str]:
        return ["Arrows: move or activate     W A S D: shoot", last_step(self.state).capitalize()]
