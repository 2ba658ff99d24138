"""The API classes of the Game Boy."""

from collections.abc import Iterator
from typing import Any

from playfield.envs import EnvBase, GameEnv, GameVectorEnv
from pyboyenv.batch import Emulators
from pyboyenv.game import GameBoy
from pyboyenv.rules import DONE, parse_rule


class ClassicInfo(dict[str, Any]):
    """A mapping for wrappers, which a loop, `len` and an index see as the list of events."""

    def __iter__(self) -> Iterator[Any]:
        return iter(self["events"])

    def __len__(self) -> int:
        return len(self["events"])

    def __getitem__(self, key: Any) -> Any:
        return self["events"][key] if isinstance(key, int | slice) else super().__getitem__(key)

    def copy(self) -> "ClassicInfo":
        return ClassicInfo(self.items())


class _GameBoyEnvBase(EnvBase):
    game_class = GameBoy
    batch_class = Emulators
    metadata = {"render_modes": ["human", "rgb_array"], "render_fps": 60}  # noqa: RUF012
    batch: Emulators

    def bind(self) -> None:
        super().bind()
        self.metadata["render_fps"] = max(round(60 / self.game.config.frame_skip), 1)

    def set_reward_rule(self, address: int, type: str, value: float, label: str | None = None, **more: Any) -> None:
        """Pay `value` on each frame on which the rule fires, from now on.

        `more` says how to read the number (size, order, bcd, mask, bank) and when to pay (scaled, new_max, once).
        """
        self.batch.add_rule(parse_rule(dict(address=address, type=type, value=value, label=label, **more)))

    def set_done_rule(self, address: int, type: str, label: str | None = None, **more: Any) -> None:
        """End the episode when the rule fires, from now on. `more` says how to read the number."""
        if "value" in more:
            raise ValueError("a done rule has no value: to pay at the end, add a reward rule with the same condition")
        self.batch.add_rule(parse_rule(dict(address=address, type=type, value=DONE, label=label, **more)))


class GameBoyEnv(_GameBoyEnvBase, GameEnv):
    def four_value_info(self, info: dict[str, Any]) -> dict[str, Any]:
        return ClassicInfo(info) if "events" in info else info


class GameBoyVectorEnv(_GameBoyEnvBase, GameVectorEnv):
    """Emulators on threads: PyBoy releases the GIL while it plays a frame."""
