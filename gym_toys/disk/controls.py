"""The keys of `playfield play`."""

from playfield.render import OneKeyAStep

_KEYS = {"space": 0, "0": 0, "1": 1, "2": 2, "3": 3}


class DiskControls(OneKeyAStep):
    keys = _KEYS

    def help(self) -> list[str]:
        return ["0 or space: wait     1, 2, 3: lift"]
