"""An episode in words, figures and key events, for the replay page."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from playfield.render import Mark, Move, Story
from pyboyenv.console import BUTTONS
from pyboyenv.state import State

_FRAMES_A_SECOND = 60
_QUIET_FRAMES = 30  # A rule that fires again within this many is part of the same event.


class GameBoyStory(Story):
    state: State

    def __init__(self, game: Any, state: State) -> None:
        super().__init__(game, state)
        self.fps = _FRAMES_A_SECOND / game.config.frame_skip
        self._last_fired: dict[str, int] = {}  # by a rule's label, the step

    def parameters(self) -> dict[str, Any]:
        """A page gets passed around, so it names the files without their folders."""
        changed = dict(super().parameters())
        for name in changed.keys() & {"game", "initial_state"}:
            changed[name] = Path(changed[name]).name if isinstance(changed[name], str) else "given"
        return changed | {"rules": [rule.name for rule in self.game.config.rules]}

    def tell(self, action: list[Any], info: Mapping[str, Any]) -> Iterator[Move | Mark]:
        held = [name.capitalize() for bit, name in enumerate(BUTTONS) if self.state.console.held >> bit & 1]
        words = f"hold {' + '.join(held)}" if held else "no button"
        labels = list(dict.fromkeys(label for label, _ in info["events"]))
        yield Move(0, f"{words} ({', '.join(labels)})" if labels else words)
        step, quiet = int(self.state.clock.steps), max(_QUIET_FRAMES // self.game.config.frame_skip, 1)
        for label in labels:
            if label not in self._last_fired or step - self._last_fired[label] > quiet:
                yield Mark(label)
            self._last_fired[label] = step
