"""The API classes of the Game Boy."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from playfield.envs import EnvBase, GameEnv, GameVectorEnv
from playfield.kernels import Array
from playfield.plugin import integer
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

    def set_reward_rule(self, address: Any, type: str, value: float, label: str | None = None, **more: Any) -> None:
        """Pay `value` on each frame on which the rule fires, from now on.

        `more` says how to read the number (size, order, bcd, mask, bank, count_bits) and when to pay (scaled,
        new_max, once, when).
        """
        self._add_rule(dict(address=address, type=type, value=value, label=label, **more))

    def set_done_rule(self, address: Any, type: str, label: str | None = None, **more: Any) -> None:
        """End the episode when the rule fires, from now on. `more` says how to read the number."""
        if "value" in more:
            raise ValueError("a done rule has no value: to pay at the end, add a reward rule with the same condition")
        self._add_rule(dict(address=address, type=type, value=DONE, label=label, **more))

    def _add_rule(self, keys: dict[str, Any]) -> None:
        self.batch.add_rule(parse_rule(keys, self.batch.game.names))


class GameBoyEnv(_GameBoyEnvBase, GameEnv):
    def read_memory(self, address: Any, **how: Any) -> int:
        """A number, at an address and with keywords such as a rule takes."""
        return self.batch.game.memory.read(self.batch.state().console, address, **how)

    def read_bytes(self, address: Any, count: int, **how: Any) -> bytes:
        return self.batch.game.memory.read_bytes(self.batch.state().console, address, count, **how)

    def write_memory(self, address: Any, value: int | bytes, **how: Any) -> None:
        """Write a number as `read_memory` would read it, or bytes as they are. No rule takes it for a change."""
        self.batch.write_memory([0], address, value, **how)

    def four_value_info(self, info: dict[str, Any]) -> dict[str, Any]:
        return ClassicInfo(info) if "events" in info else info


class GameBoyVectorEnv(_GameBoyEnvBase, GameVectorEnv):
    def read_memory(self, address: Any, **how: Any) -> Array:
        """The number in each game."""
        consoles = (self.batch.state(game).console for game in range(self.num_envs))
        return np.array([self.batch.game.memory.read(console, address, **how) for console in consoles])

    def read_bytes(self, address: Any, count: int, **how: Any) -> list[bytes]:
        consoles = (self.batch.state(game).console for game in range(self.num_envs))
        return [self.batch.game.memory.read_bytes(console, address, count, **how) for console in consoles]

    def write_memory(self, address: Any, value: int | bytes, index: int | None = None, **how: Any) -> None:
        """Write to every game, or to the one with this `index`."""
        games = range(self.num_envs) if index is None else [integer(0, self.num_envs - 1)("index", index)]
        self.batch.write_memory(list(games), address, value, **how)
