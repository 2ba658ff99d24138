"""An episode in words, figures and key events, for the replay page."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from playfield.kernels import Array
from playfield.render import Mark, Move, Story
from pyboyenv.buttons import BUTTONS
from pyboyenv.state import LiveGame

_FRAMES_A_SECOND = 60
_QUIET_FRAMES = 30  # A rule that fires again within this many is part of the same event.


class GameBoyStory(Story):
    state: LiveGame

    def __init__(self, game: Any, state: LiveGame) -> None:
        super().__init__(game, state)
        self.fps = _FRAMES_A_SECOND / game.config.frame_skip
        self._last_fired: dict[str, int] = {}  # by a rule's label, the step

    def parameters(self) -> dict[str, Any]:
        """A page gets passed around, so it names the files without their folders."""
        changed = {name: value for name, value in super().parameters().items() if name not in ("values", "reward_fn")}
        for name in changed.keys() & {"game", "initial_state", "symbols", "save_file"}:
            changed[name] = Path(changed[name]).name if isinstance(changed[name], str) else "given"
        return changed | {"rules": [rule.name for rule in self.game.config.rules]}

    def picture(self, player: int | None) -> Array:
        return self.state.console.screen[:, :, :3]

    def tell(self, action: list[Any], info: Mapping[str, Any]) -> Iterator[Move | Mark]:
        held = [name.capitalize() for bit, name in enumerate(BUTTONS) if self.state.console.held >> bit & 1]
        words = f"hold {' + '.join(held)}" if held else "no button"
        counts = zip(self.game.config.rules, info.get("fired", ()), strict=False)
        fired = [label for label, _ in info.get("events", ())] + [rule.name for rule, count in counts if count]
        labels = list(dict.fromkeys(fired))
        yield Move(0, f"{words} ({', '.join(labels)})" if labels else words)
        step, quiet = int(self.state.clock.steps), max(_QUIET_FRAMES // self.game.config.frame_skip, 1)
        for label in labels:
            if label not in self._last_fired or step - self._last_fired[label] > quiet:
                yield Mark(label, label)
            self._last_fired[label] = step
