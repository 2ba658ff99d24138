"""How a person plays a game in `playfield play`. A game names its subclass under `CONTROLS` in its `tools`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from playfield.render.interactive import Box


class Controls(ABC):
    """Turns keys and clicks into actions. Each episode gets a new one."""

    steps_per_second: float | None = None  # None: the game waits for the person
    player: int | None = None  # whose fog the picture has

    def __init__(self, game: Any, state: Any) -> None:
        self.game = game
        self.state = state  # a live view

    @abstractmethod
    def help(self) -> list[str]:
        """The lines under the picture: the controls, and what is selected. Their number must not change."""

    @abstractmethod
    def action(self) -> Any:
        """The next action. A game that waits returns None until the person has chosen."""

    def press(self, key: str) -> None:
        pass

    def release(self, key: str) -> None:
        pass

    def click(self, x: float, y: float, right: bool) -> None:
        """A click at this place of the game's picture."""

    def marks(self) -> Sequence[Box]:
        """Parts of the picture to frame, such as the selected cell."""
        return ()

    def feedback(self, info: dict[str, Any]) -> None:
        """The `info` of the step that was just played."""


class OneKeyAStep(Controls):
    """For a game that waits, and in which each action has a key."""

    keys: Mapping[str, int]
    _chosen: int | None = None

    def press(self, key: str) -> None:
        self._chosen = self.keys.get(key)

    def action(self) -> Any:
        chosen, self._chosen = self._chosen, None
        return chosen
