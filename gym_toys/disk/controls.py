"""The keys of `playfield play`."""

from playfield.controls import Controls

_KEYS = {"space": 0, "0": 0, "1": 1, "2": 2, "3": 3}


class DiskControls(Controls):
    _chosen: int | None = None

    def help(self) -> list[str]:
        return ["0 or space: wait     1, 2, 3: lift"]

    def press(self, key: str) -> None:
        self._chosen = _KEYS.get(key)

    def action(self) -> int | None:
        chosen, self._chosen = self._chosen, None
        return chosen
