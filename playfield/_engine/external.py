"""A batch whose games are stepped from Python, such as an emulator's. It keeps the rest of `Batch`."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from playfield._engine.batch import Batch
from playfield._engine.compiler import Kernel, compiled_loop
from playfield._engine.layout import Array
from playfield._engine.loop import Operation
from playfield._engine.numba_internals import relax
from playfield._engine.sharing import ThreadShare, begin, end, games

_SKIP, _OBSERVE, _RESET, _STEP = map(int, Operation)


def _end_and_hang_back(share: ThreadShare) -> None:
    """The leader posts a job while it holds the GIL. A thread that asks for the GIL then has to sleep, so it waits."""
    end(share)
    for _ in range(share.spins // 16 if share.member else 0):
        relax()


class ExternalBatch(Batch, ABC):
    """The hooks take the place of a game's kernels, and may run on several threads, each on its own games.

    The engine keeps `rng` and `clock`. A subclass also overrides `state` and the three `_state` hooks of `Batch`.
    """

    @abstractmethod
    def start_game(self, index: int) -> None:
        """Begin an episode."""

    @abstractmethod
    def play_game(self, index: int, action: Any) -> tuple[float, bool]:
        """One step, from the game's row of actions. Returns the reward, and whether the game has ended."""

    @abstractmethod
    def idle_game(self, index: int) -> None:
        """Clear the report on the last step. It is called before each reset and step, also one after the end."""

    @abstractmethod
    def observe_game(self, index: int, buffers: Any) -> None:
        """Write the game's row of the observation buffers."""

    @cached_property
    def _memory(self) -> Any:
        """Once a step has left the processor's caches cold, a memoryview is faster to index than an array."""
        io, clock = self.io, self.states.clock
        columns = [clock[field] for field in ("steps", "terminated", "truncated")]
        columns += [io.rewards[:, 0], io.terminated, io.truncated, io.steps_played, self._table.max_steps]
        return [row.data for row in io.actions], *(each.data for each in columns)

    def _loop(self, share: ThreadShare, operations: Array, setup: Array, buffers: Any, memory: Any) -> None:  # type: ignore[override]
        """What `step_loop` does for a compiled game."""
        actions, steps, terminated, truncated, rewards, told_terminated, told_truncated, played, max_steps = memory
        to_do, io = operations.data, self.io
        for i in self._games_of(share) if len(share.flags) > 1 else range(share.size):
            operation = to_do[i]
            if operation == _SKIP:
                continue
            if operation != _OBSERVE:
                rewards[i] = 0.0
                self.idle_game(i)
                if operation == _RESET:
                    self.start_game(i)
                    steps[i], terminated[i], truncated[i] = 0, False, False
                elif not (terminated[i] or truncated[i]):
                    rewards[i], terminated[i] = self.play_game(i, actions[i])
                    steps[i] += 1
                    truncated[i] = steps[i] >= max_steps[i * self._table.stride] and not terminated[i]
                    if i == 0:
                        played[0] += 1
                told_terminated[i] = terminated[i]
                told_truncated[i] = truncated[i] or steps[i] >= io.outer_limit
                to_do[i] = _RESET if io.autoreset and (terminated[i] or told_truncated[i]) else _STEP
            self.observe_game(i, buffers)

    def _games_of(self, share: ThreadShare) -> Iterator[int]:
        for turn in range(begin(share)):
            yield from games(share, turn)
        self._end(share)

    @cached_property
    def _end(self) -> Kernel:
        return compiled_loop(_end_and_hang_back, self._pool.alone)
