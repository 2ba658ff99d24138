"""Reading games in progress: the compiled calls that change none of them."""

import functools
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from playfield._engine.callers import one_caller
from playfield._engine.candidates import CANDIDATES, Candidates
from playfield._engine.compiler import Kernel, compiled_loop, packed
from playfield._engine.game import Game
from playfield._engine.layout import Array
from playfield._engine.loop import RuleTable, StepBuffers, row_loop, seat_loop
from playfield._engine.masks import MaskLayout
from playfield._engine.numba_internals.views import Packed, row
from playfield._engine.outputs import ObservationBuffers
from playfield._engine.parameters import rule_table, write_rules
from playfield._engine.table import Form
from playfield._engine.threads import ThreadPool
from playfield._engine.watching import batch_loop

if TYPE_CHECKING:
    from playfield._engine.batch import Batch


class Games:
    """What a `Batch` and a `View` of it have in common. An encoder is given either."""

    size: int
    game: Game
    states: Any
    io: StepBuffers
    observations: ObservationBuffers
    candidates: Candidates | None = None  # under flat="candidates"
    caller = 0  # the thread that is using it
    _pool: ThreadPool
    _table: RuleTable
    _row_loops: dict[tuple[Kernel, Any], Kernel]

    def require_started(self) -> None:
        pass

    def state(self, index: int = 0) -> Any:
        """A live view of one game's state. A reset that changes parameters may move the state."""
        self.require_started()
        return self._first_state if index == 0 else row(self.states, index)

    def masks(self, index: int | slice) -> Any:
        """The action masks of one game, or of a slice of them."""
        self.require_started()
        if self.candidates:
            return self.candidates.masks(index)
        if self.game.kernels.mask is None:
            raise NotImplementedError(f"{self.game.name} has no action masks: every action is legal")
        layout = self._mask_layout
        return layout.split(self.rows_of(self.game.kernels.mask, layout.width, np.int8)[index])

    def rows_of(self, write: Kernel, width: int, dtype: DTypeLike, seat: int | None = None) -> Array:
        """A new array with a row for each game, which `write(state, rules, out)` fills.

        With `seat`, the kernel is `write(state, rules, seat, out)`.
        """
        self.require_started()
        rows = np.empty((self.size, width), dtype)
        if seat is None:
            self._fill(write, rows)
        else:
            self.fill_for_seat(write, seat, rows)
        return rows

    def fill_for_seat(self, write: Kernel, seat: int, out: Any, games: Array | None = None) -> None:
        """Call `write(state, rules, seat, row(out, game))` for all games, or for these."""
        wanted = np.full(self.size, games is None)
        if games is not None:
            wanted[games] = True
        key = write, getattr(out, "dtype", None)
        if key not in self._row_loops:
            self._row_loops[key] = batch_loop(seat_loop(write), self._pool.alone, seat, wanted, out, self._memory)
        self._run_on_pool(self._row_loops[key], seat, wanted, out)

    def _show_candidates(self, seat: int, batch: "Batch") -> None:
        self.candidates = Candidates(self, seat, batch)
        self.observations.show(self.candidates.select)

    def run_loop(self, loop: Kernel, *arguments: Any) -> None:
        """Run `loop(share, *arguments, memory)` on the batch's threads. Its arguments must keep their types."""
        if (loop, None) not in self._row_loops:
            self._row_loops[loop, None] = compiled_loop(loop, self._pool.alone, *arguments, self._memory)
        self._run_on_pool(self._row_loops[loop, None], *arguments)

    def _fill(self, write: Kernel, rows: Array) -> None:
        key = write, rows.dtype
        if (loop := self._row_loops.get(key)) is None:
            loop = self._row_loops[key] = batch_loop(row_loop(write), self._pool.alone, rows, self._memory)
        if self.size == 1:
            loop(self._pool.alone, rows, self._memory)
        else:
            self._run_on_pool(loop, rows)

    @one_caller
    def _run_on_pool(self, loop: Kernel, *arguments: Any) -> None:
        self._pool.run(loop, *arguments, self._memory)

    @functools.cached_property
    def _first_state(self) -> Any:
        return row(self.states, 0)

    @functools.cached_property
    def _memory(self) -> Packed:
        return packed((self.io, self.states, self._table))

    @functools.cached_property
    def _mask_layout(self) -> MaskLayout:
        return self.game.mask_layout()


class View(Games):
    """The games of `source` as one of their seats would have them in an environment of its own. Nothing is copied."""

    def __init__(self, source: "Batch", seat: int, form: Form) -> None:
        flat = form in ("vector", CANDIDATES) or form
        self._seen = functools.lru_cache(64)(lambda game: game.view_for(seat, flat))
        self.game, self.seat = self._seen(source.game)
        self.size, self.states, self.io, self._pool = source.size, source.states, source.io, source._pool
        self._table, self._row_loops = rule_table(self.game, self.size if source._table.stride else 1), {}
        space = self.game.of_seat(self.seat, self.game.observation_space)
        self.observations = ObservationBuffers(space, self.game.observation_class, self.size, form == "vector")
        if form == CANDIDATES:
            self._show_candidates(self.seat, source)

    def follow(self, games: Mapping[int, Game]) -> None:
        """These places have new parameters."""
        for index, game in games.items():
            write_rules(self._table, index, self._seen(game)[0])

    def look(self) -> Any:
        """The seat's observation buffers."""
        buffers = self.observations.allocate()
        self.fill_for_seat(self.game.kernels.observe, self.seat, buffers)
        return buffers
