"""The memory of a batch, the parameters of each of its games, and the compiled step over both."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from playfield._engine import limits
from playfield._engine.callers import one_caller
from playfield._engine.candidates import CANDIDATES, Candidates
from playfield._engine.compiler import Kernel, compiled_loop
from playfield._engine.fork_loops import KEEP, copy_rows, imagining
from playfield._engine.game import NO_SETUP, Game, Kernels
from playfield._engine.games import Games, View
from playfield._engine.infos import Infos, InfosWithMasks
from playfield._engine.layout import MAP, NO_LIMIT, Array, Layout, copy_by_name
from playfield._engine.loop import NO_COLUMNS, NO_REPORT, Operation, RuleTable, StepBuffers, step_loop
from playfield._engine.maps import NO_NUMBER
from playfield._engine.numba_internals.views import Packed
from playfield._engine.outputs import ObservationBuffers
from playfield._engine.parameters import GameParameters, rule_table, write_rules
from playfield._engine.seating import Seating
from playfield._engine.seeds import seeded, streams
from playfield._engine.sharing import ThreadShare, new_flags
from playfield._engine.states import StateCodec
from playfield._engine.table import Form
from playfield._engine.watching import batch_loop
from playfield._util.attributes import settle

if TYPE_CHECKING:
    from playfield._engine.batch import Batch


class BatchMemory(Games):
    """The lower half of a `Batch`."""

    settings: dict[str, Any]
    operations: Array
    changes = 0  # rises whenever a state may have changed, so that candidates are worked out once for each
    _bytes: Array
    _layout: Layout
    _call: tuple[Kernel, ThreadShare, Packed] | None

    def view(self, seat: int, form: Form) -> View:
        """The games as a seat sees them in this form. A reset that changes parameters may replace the view."""
        if (seat, form) not in self._views:
            self._views[seat, form] = View(cast("Batch", self), seat, form)
            self._views[seat, form].follow(self.parameters.own)
        return self._views[seat, form]

    @property
    def form(self) -> Form:
        """What the caller gave as `flat`."""
        return CANDIDATES if self.candidates else "vector" if self.settings["vector"] else self.game.config.flat

    @property
    def front(self) -> Game | Candidates:
        """What has the caller's spaces, its empty action and its random ones."""
        return self.candidates or self.game

    def make_infos(self) -> Infos:
        """Called whenever `states` is new."""
        views = self.game.info(self.states)
        if self._maps is not None and self.game.map_source and self.game.map_source.pool:
            more = {"map": self._maps["number"]}
            views = views | ({agent: views.get(agent, {}) | more for agent in self.game.agents} or more)
        if candidates := self.candidates:
            views = views | {"illegal_choice": candidates.illegal}
            if self.settings["mask_in_info"]:
                layout = candidates.mask_layout()
                return InfosWithMasks(views, layout, (), self.size, lambda rows: np.copyto(rows, candidates.masks()))
        if self.settings["mask_in_info"] and self.game.kernels.mask:
            write = functools.partial(self._fill, self.game.kernels.mask)
            return InfosWithMasks(views, self.game.mask_layout(), self.game.agents, self.size, write)
        return Infos(views, self.size)

    # Parameters

    def game_at(self, index: int) -> Game:
        """`game`, unless the parameters of this place have been changed."""
        return self.parameters.current(index)

    @one_caller
    def change_params(self, changes: Mapping[int, Mapping[str, Any]]) -> None:
        """Give these places new parameters from their next resets on: all of them, or none if one is refused."""
        games = self.parameters.prepare(changes)
        self.seating.prepare(set(games.values()))
        if games and self.size > 1:
            self._make_room(games)
        self.parameters.schedule(games)

    def refit(self, change: Callable[[Any], None]) -> None:
        """Let `change` alter the `rules` and `layout` of each `Game` alike, in place. The games in progress go on."""
        games = {self.game, *self.parameters.own.values(), *self.parameters.pending.values()}
        for game in games:
            change(game)
        layout: Any = self.game.layout
        for game in games if self.size > 1 else ():
            layout = layout.with_room_for(game.layout)
        self._allocate(layout, rule_table(self.game, self.size if self._table.stride else 1), keep=True)
        self._adopt(dict(self.parameters.own))

    # Copies

    @property
    def has_unlike_kernels(self) -> bool:
        return bool(self._places_by_kernels)

    def copy_states(self, source: "BatchMemory", origins: Array, targets: Array) -> None:
        """A hook: the games `origins` of `source` take the places `targets`. Of another batch, they are all one."""
        words, read = self._saved_words(self._bytes), np.full(self.size, KEEP)
        read[targets] = origins
        if source is not self:
            rows = source._bytes[origins[0] : origins[0] + 1]
            if source._layout.dtype != self._layout.dtype:
                theirs, rows = rows.view(source._layout.dtype), self._layout.allocate(1)[0]
                copy_by_name(theirs, rows.view(self._layout.dtype))
            return self._pool.run(_row_copier(), np.minimum(read, 0), self._saved_words(rows), words)
        read[targets[origins == targets]] = KEEP
        if not (read[origins] != KEEP).any():
            return self._pool.run(_row_copier(), read, words, words)
        aside = np.full(self.size, KEEP)  # Some sources are about to be overwritten, so all are set aside first.
        aside[origins] = origins
        self._pool.run(_row_copier(), aside, words, self._spare_words)
        self._pool.run(_row_copier(), read, self._spare_words, words)

    def _saved_words(self, rows: Array) -> Array:
        return rows[:, self._layout.saved].view(np.uint64)

    @functools.cached_property
    def _spare_words(self) -> Array:
        return np.empty_like(self._saved_words(self._bytes), order="C")

    def _redraw(self, seed: int, seat: int | None) -> None:
        """Give each game a future of its own, and with a `seat`, redraw what that seat has not seen."""
        words = streams(seed, self.size)
        self.states.rng[:] = words[:, :4]
        if self._maps is not None:
            self._maps["series"] = words[:, 4:].view(np.uint64)[:, 0]
        if seat is not None and self.game.kernels.imagine:
            self.fill_for_seat(imagining(self.game.kernels.imagine), seat, self.io.payouts)

    # Memory

    def _build(self, game: Game) -> None:
        size, settings, seats = self.size, self.settings, len(game.agents) or 1
        # The caller holds a step's observations while the next are made. A reset within the step adds a third set.
        copies = 1 + settings["copy"] + (not settings["autoreset"])
        self.bytes_for_each_game = limits.bytes_for_each_game(game, copies, settings["vector"])
        limits.require_room(size, self.bytes_for_each_game)
        self.game, self.parameters = game, GameParameters(game, size)
        space = game.of_seat(0, game.observation_space)
        self.observations = ObservationBuffers(space, game.observation_class, size, settings["vector"], game.agents)
        # Once glibc has freed a block of this size, it stops returning each step's observations to the system.
        np.empty(min(self.observations.nbytes, 2**25 - 2**16), np.uint8)
        if not settings["copy"]:
            self.observations.reuse()
        elif size == 1 and not settings["autoreset"]:
            self.observations.copy_if_quicker()
        self.actions = game.action_reader(size)
        payouts = np.zeros((size, game.seat_count if game.pays_opponents else seats))
        self.io = StepBuffers(
            episodes=NO_SETUP,
            actions=self.actions.rows,
            rewards=payouts[:, :seats],
            payouts=payouts,
            terminated=np.zeros(size, np.bool_),
            truncated=np.zeros(size, np.bool_),
            steps_played=np.zeros(1, np.int64),
            observing=np.ones(1, np.bool_),
            outer_limit=settings["max_episode_steps"] or NO_LIMIT,
            autoreset=settings["autoreset"],
        )
        # What the caller is paid. A subclass may put its own here; `io` keeps the game's, which a replay can check.
        self.rewards = self.io.rewards
        self.terminated: Any = self.io.terminated.data  # One value is quicker to read from these than from an array.
        self.truncated: Any = self.io.truncated.data
        self._places_by_kernels: dict[Kernels, Array] = {}  # empty while all games have those of `game`
        if settings["candidates"]:
            self._show_candidates(0, cast("Batch", self))
            self.io.observing[0] = False
        self._allocate(game.layout, rule_table(game))
        self.seating = Seating(cast("Batch", self))
        self._asks = bool(self.seating)

    def _allocate(self, layout: Layout, table: RuleTable, keep: bool = False) -> None:
        memory, self.states = layout.allocate(self.size)
        if keep:
            copy_by_name(self._bytes.view(self._layout.dtype), memory.view(layout.dtype))
        self._bytes, self._layout, self._table = memory, layout, table
        self._maps = layout.view(memory, MAP) if MAP in layout.fields else None
        self.io = self.io._replace(episodes=memory[:, layout.episode], actions=self.actions.rows)
        self._codecs: dict[Game, StateCodec] = {}
        self._row_loops = {}
        self._step_loops: dict[Kernels, Kernel] = {}
        self._views: dict[tuple[int, Form], View] = {}
        for name in ("_first_state", "_memory", "_mask_layout", "_spare_words"):
            vars(self).pop(name, None)
        self.infos = self.make_infos()
        # Python that is added to a step may change the states after it, and a game alone is read more quickly in place.
        self._alone, self._call = self.size == 1 and not self.io.autoreset, None
        self._reports = not self._alone and not cast("Batch", self).steps_in_python
        columns = self.infos.columns_in(memory.view(np.int64)) if self._reports else NO_COLUMNS
        self.io = self.io._replace(columns=columns)
        vars(self).pop("_memory", None)  # `make_infos` may have packed it without them.
        settle(self)

    def _make_room(self, games: Mapping[int, Game]) -> None:
        """Give each game its own row of rules, and states as large as any of these needs."""
        layout: Any = self._layout
        actions = self.actions
        for game in set(games.values()):
            layout = layout.with_room_for(game.layout)
            if game.outsiders:  # The rows need columns for the opponents' moves.
                self.actions = max(self.actions, game.action_reader(self.size), key=lambda reader: reader.rows.size)
        if layout is not self._layout or actions is not self.actions or not self._table.stride:
            more = layout.dtype.itemsize + sum(part.nbytes for part in self.game.rules)
            limits.require_room(self.size, self.bytes_for_each_game + more, " with parameters for each game")
            self._allocate(layout, self._table if self._table.stride else rule_table(self.game, self.size), keep=True)

    def _adopt(self, games: dict[int, Game]) -> None:
        if not games:
            return
        if self.size == 1:
            self.game = self.parameters.shared = games[0]
            self.actions = self.game.action_reader(1)
            self._allocate(self.game.layout, rule_table(self.game), keep=True)
        else:
            self.parameters.own |= games
            self._codecs.clear()
            for index, game in games.items():
                write_rules(self._table, index, game)
            for view in self._views.values():
                view.follow(games)
            if self._places_by_kernels or any(game.kernels != self.game.kernels for game in games.values()):
                self._sort_by_kernels(games)
        self.seating.adopt(games, self.parameters.pending.values())
        self._asks = bool(self.seating)

    def _sort_by_kernels(self, games: dict[int, Game]) -> None:
        found = self._places_by_kernels or {self.game.kernels: np.ones(self.size, np.bool_)}
        for places in found.values():
            places[list(games)] = False
        for index, game in games.items():
            found.setdefault(game.kernels, np.zeros(self.size, np.bool_))[index] = True
        self._places_by_kernels = {kernels: places for kernels, places in found.items() if places.any()}

    # The compiled calls

    def _start_on_maps(self, places: Sequence[int], setup: Array, buffers: Any, seeds: Mapping[int, int]) -> None:
        """A map is drawn from a stream of its own, which is lent to `start`. A `setup` of the caller's goes first."""
        rng, kept = self.states.rng, self._maps
        sources: list[Any] = [self.game_at(i).map_source for i in places]
        choices = {
            i: source.choose(0 if kept is None else int(kept["series"][i]), seeds.get(i))
            for i, source in zip(places, sources, strict=True)
        }
        lent = [i for i in places if choices[i].seed is not None and not len(setup)]
        streams, calls = rng[lent], dict[int, tuple[Array, Array]]()
        for i, choice in choices.items():
            own = setup if len(setup) or choice.setup is None else choice.setup
            calls.setdefault(id(own), (own, np.zeros(self.size, np.uint8)))[1][i] = Operation.RESET
        try:
            for i in lent:
                rng[i] = seeded(choices[i].seed)
            for own, operations in calls.values():
                self._run(operations, own, buffers)
        finally:
            rng[lent] = streams
            for i, choice in choices.items() if kept is not None else ():
                kept[i] = choice.series, NO_NUMBER if len(setup) else choice.number  # type: ignore[index]

    def _run(self, operations: Array, setup: Array, buffers: Any) -> Any:
        setup = np.ascontiguousarray(setup, np.int64).ravel()
        self.changes += 1
        self._play(operations.astype(np.uint8), setup, buffers)
        return buffers

    def _play(self, operations: Array, setup: Array, buffers: Any) -> None:
        """Games with unlike opponents may have unlike steps, since each compiles only the scripts that it seats."""
        report = self.infos.new_report() if self._reports else NO_REPORT
        if not self._places_by_kernels:
            loop, _, memory = self._call or self._prepare_call()
            return self._pool.run(loop, operations, setup, buffers, report, memory)
        for kernels, places in self._places_by_kernels.items():
            if (own := operations * places).any() or not operations.any():  # The others are skipped.
                self._pool.run(self._loop_of(kernels), own, setup, buffers, report, self._memory)
                operations[places] = own[places]

    def _loop_of(self, kernels: Kernels) -> Kernel:
        if kernels not in self._step_loops:
            run = step_loop(kernels.start, kernels.play, kernels.idle, kernels.observe)
            examples = self._pool.alone, self.operations, NO_SETUP, self.observations.allocate(), NO_REPORT
            self._step_loops[kernels] = batch_loop(run, *examples, self._memory)
        return self._step_loops[kernels]

    def _prepare_call(self) -> tuple[Kernel, ThreadShare, Packed]:
        """What every step needs. CPython reads a cached property several times slower than `_call`."""
        self._call = self._loop_of(self.game.kernels), self._pool.alone, self._memory
        return self._call


@functools.cache
def _row_copier() -> Kernel:
    words = np.zeros((1, 1), np.uint64)
    return compiled_loop(copy_rows, ThreadShare(new_flags(1), 1), np.zeros(1, np.int64), words, words)
