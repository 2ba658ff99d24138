"""Games in progress: their memory, and the compiled calls over it. Every API class holds one `Batch`."""

import functools
import secrets
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Protocol, Self

import numpy as np
from gymnasium.error import ResetNeeded

from playfield._engine import limits
from playfield._engine.callers import one_caller
from playfield._engine.compiler import Kernel, compiled_loop
from playfield._engine.game import NO_SETUP, Game, Kernels
from playfield._engine.games import Games, View
from playfield._engine.infos import Infos, InfosWithMasks
from playfield._engine.layout import MAP, NO_LIMIT, Array, Layout, copy_by_name
from playfield._engine.loop import COLUMN, NO_REPORT, Operation, RuleTable, StepBuffers, step_loop
from playfield._engine.maps import NO_NUMBER, next_in_series
from playfield._engine.notes import Note
from playfield._engine.outputs import ObservationBuffers
from playfield._engine.parameters import GameParameters, rule_table, write_rules
from playfield._engine.seating import Seating, split_memories, with_memories
from playfield._engine.seeds import seeded
from playfield._engine.states import StateCodec
from playfield._engine.table import Form
from playfield._engine.threads import ThreadPool
from playfield._util.attributes import settle
from playfield._util.params import checked_seed, flag, integer, optional


class Recorder(Protocol):
    """Follows one episode of a batch of one game."""

    def annotate(self, seat: int, note: Note) -> None: ...
    def note_step(self) -> None: ...
    def note_snapshot(self, snapshot: bytes) -> None: ...
    def note_restore(self) -> None: ...
    def close(self) -> None: ...


class Batch(Games):
    """`size` games of one `Game`. With `autoreset`, the step after a game's end starts its next episode.

    A game's subclass may extend `step` and `close`, and override the hooks at the end.
    """

    step_leaves_states: ClassVar[bool] = False  # whether a subclass's `step` changes no state, which makes it quicker
    _bytes: Array
    _layout: Layout

    def __init__(
        self,
        game: Game,
        size: int = 1,
        copy: bool = True,
        num_threads: int | None = 1,
        autoreset: bool = False,
        max_episode_steps: int | None = None,
        vector: bool = False,
        mask_in_info: bool | None = None,
    ) -> None:
        self.size = size = integer(1, limits.MAX_GAMES)("num_envs", size)
        self._pool = ThreadPool(num_threads, size)
        self.settings: dict[str, Any] = {
            "copy": flag("copy", copy),
            "num_threads": self._pool.num_threads,
            "autoreset": autoreset,
            "max_episode_steps": optional(integer(1, NO_LIMIT))("max_episode_steps", max_episode_steps),
            "vector": vector,
            "mask_in_info": game.mask_in_info if mask_in_info is None else flag("mask_in_info", mask_in_info),
        }
        if mask_in_info and not game.kernels.mask:
            raise ValueError(f"mask_in_info must be False: in {game.name} every action is legal")
        self.started, self.caller = False, 0
        self.recorders: list[Recorder] = []
        self.operations = np.full(size, Operation.SKIP, np.uint8)  # what the next step does with each game
        self._build(game)

    # Playing

    @one_caller
    def reset(
        self,
        seeds: Sequence[int | None],
        options: Mapping[str, Any] | None = None,
        chosen: Array | None = None,
        params: Mapping[str, Any] | None = None,
    ) -> Any:
        """Start all games or the `chosen`, with changed `params` if any, and return every game's observation buffers.

        A game without a seed goes on with its random stream, or on its first episode takes `first_seed`.
        """
        if chosen is None or chosen.all():
            chosen = np.ones(self.size, np.bool_)
        else:
            self.require_started()
        setup = self.game.setup(options or {})
        if not self.started:
            seeds = [self.first_seed() if seed is None else seed for seed in seeds]
        checked = {i: checked_seed(seed) for i, seed in enumerate(seeds) if seed is not None and chosen[i]}
        if params:
            self.change_params(dict.fromkeys(np.flatnonzero(chosen).tolist(), params))
        self._end_recordings()
        for i, seed in checked.items():
            self.states.rng[i] = seeded(seed)
        buffers = self._start(chosen, Operation.OBSERVE, setup, self.observations.allocate(), checked)
        self.operations[chosen] = Operation.STEP
        self.started = True
        return buffers

    def step(self) -> Any:
        """Play the actions that `actions` has read. Returns the observation buffers; the rest is in `io`."""
        if not self.started:
            self.require_started()
        if self._asks:
            self.seating.ask()
        buffers = self.observations.allocate()
        if self.size == 1 and not (self.recorders or self.io.autoreset):
            self._loop(self._pool.alone, self.operations, NO_SETUP, buffers, NO_REPORT, self._memory)
            return buffers
        if self.parameters.pending:
            self._adopt(self.parameters.take_due(self.operations == Operation.RESET))
        resetting = self.operations == Operation.RESET.value if self._asks or self.game.map_source else None
        starting = np.flatnonzero(resetting).tolist() if self.game.map_source else ()  # type: ignore[arg-type]
        try:
            if starting:
                self._start_on_maps(starting, NO_SETUP, buffers, {})
                self.operations[starting] = Operation.SKIP
            self._play(self.operations, NO_SETUP, buffers, self.infos.new_report())
            for recorder in self.recorders:
                recorder.note_step()
        except BaseException:  # Ctrl-C may have come between the step and its record.
            for recorder in self.recorders:
                recorder.note_step()
            raise
        finally:
            if starting:
                self.operations[self.operations == Operation.SKIP] = Operation.STEP
        if self._asks and resetting is not None:
            self.seating.begin(resetting)
        return buffers

    def annotate(self, seat: int, note: Note) -> None:
        for recorder in self.recorders:
            recorder.annotate(seat, note)

    def restart(self, chosen: Array, buffers: Any) -> None:
        """Start the next episode of the `chosen` games, over their rows of `buffers`."""
        self._start(chosen, Operation.SKIP, NO_SETUP, buffers, {})

    @one_caller
    def look(self) -> Any:
        """The observation buffers of the games as they stand."""
        self.require_started()
        return self._run(np.full(self.size, Operation.OBSERVE), NO_SETUP, self.observations.allocate())

    def view(self, seat: int, form: Form) -> View:
        """The games as a seat sees them in this form. A reset that changes parameters may replace the view."""
        if (seat, form) not in self._views:
            self._views[seat, form] = View(self, seat, form)
            self._views[seat, form].follow(self.parameters.own)
        return self._views[seat, form]

    @property
    def form(self) -> Form:
        """What the caller gave as `flat`."""
        return "vector" if self.settings["vector"] else self.game.config.flat

    def require_started(self) -> None:
        if not self.started:
            raise ResetNeeded("call reset() first: no game has been started")

    def close(self) -> None:
        self._pool.close()
        self.seating.close()
        self._end_recordings()

    # Randomness

    def first_seed(self) -> int:
        """What stands in for the seed of a first reset that has none: the game's default, or one from the system."""
        default = self.game.map_source and self.game.map_source.seed
        return secrets.randbits(63) if default is None else int(default)

    def stream(self) -> list[int]:
        """All that the first game's next unseeded reset follows from: four words, and two more for a series of maps."""
        series = () if self._maps is None else divmod(int(self._maps["series"][0]), 2**32)
        return [*self.states.rng[0].tolist(), *series]

    def set_stream(self, words: Sequence[int]) -> None:
        self.states.rng[0] = words[:4]
        if self._maps is not None and words[4:]:
            self._maps["series"][0] = words[4] * 2**32 + words[5]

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

    def replace_game(self, game: Game) -> None:
        """Play another `Game` of this kind, whose spaces may differ. The random streams go on. A reset must follow."""
        self._end_recordings()
        self.seating.close()
        streams = self.states.rng
        self._build(game)
        self.states.rng[:] = streams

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

    # Snapshots and pickles

    @one_caller
    def save(self, index: int = 0) -> bytes:
        self.require_started()
        return with_memories(self.encode_state(index), self.seating.memories(index) if self._asks else {})

    @one_caller
    def load(self, snapshots: Sequence[Any], seeds: Sequence[int | None]) -> None:
        """Restore every game, or none if a snapshot is refused. A seed replaces that game's random stream."""
        first = not self.started
        own, memories = zip(*map(split_memories, snapshots), strict=True)
        self._load(own, seeds)
        if self._asks:
            self.seating.resume(memories, first)
        self.on_restore(first)
        for recorder in self.recorders:
            recorder.note_restore()

    def to_pickle(self) -> dict[str, Any]:
        """Plain data, and the user's own objects."""
        parameters = self.parameters
        stored = {
            id(game): game.to_pickle() for game in (self.game, *parameters.own.values(), *parameters.pending.values())
        }
        return {
            "game": stored[id(self.game)],
            "own": {index: stored[id(game)] for index, game in parameters.own.items()},
            "pending": {index: stored[id(game)] for index, game in parameters.pending.items()},
            "size": self.size,
            "settings": self.settings,
            "snapshots": [self.encode_state(i) for i in range(self.size)] if self.started else None,
            "extra": self.extra_state(),
        }

    @classmethod
    def from_pickle(cls, game_class: type[Game], stored: dict[str, Any]) -> Self:
        batch = cls(game_class.from_pickle(stored["game"]), stored["size"], **stored["settings"])
        distinct = {id(each): each for key in ("own", "pending") for each in stored[key].values()}
        games = {key: game_class.from_pickle(each) for key, each in distinct.items()}
        own, pending = ({i: games[id(each)] for i, each in stored[key].items()} for key in ("own", "pending"))
        if games and batch.size > 1:
            batch._make_room(games)
        batch._adopt(own)
        batch.seating.prepare(pending.values())
        batch.parameters.schedule(pending)
        batch.set_extra_state(stored["extra"])
        if stored["snapshots"]:
            batch._load(stored["snapshots"], ())
        return batch

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_pickle, (type(self.game), self.to_pickle())

    def __setstate__(self, state: Any) -> None:
        """A pickle of version 1 holds snapshots, or snapshots and `extra_state`."""
        snapshots, extra = state if isinstance(state, tuple) else (state, None)
        self.set_extra_state(extra)
        if snapshots:
            self._load(snapshots, ())

    # Hooks for a game's subclass

    def make_infos(self) -> Infos:
        """Called whenever `states` is new."""
        views = self.game.info(self.states)
        if self._maps is not None and self.game.map_source and self.game.map_source.pool:
            more = {"map": self._maps["number"]}
            views = views | ({agent: views.get(agent, {}) | more for agent in self.game.agents} or more)
        if self.settings["mask_in_info"] and self.game.kernels.mask:
            return InfosWithMasks(views, self.game, self.size, functools.partial(self._fill, self.game.kernels.mask))
        return Infos(views, self.size)

    def on_reset(self, started: Array) -> None:
        """These games have just begun an episode, by `reset` or `restart`. An autoreset is part of `step`."""

    def on_restore(self, first: bool) -> None:
        """`set_state` has replaced every game. `first`: none had been started before."""

    def extra_state(self) -> Any:
        """What a copy or a pickle needs besides the snapshots."""
        return self.seating.kept()

    def set_extra_state(self, extra: Any) -> None:
        if self._asks:
            self.seating.restore_kept(extra or {})

    def encode_state(self, index: int) -> bytes:
        return self._codec(index).encode(self._bytes[index, self._layout.saved])

    def decode_state(self, index: int, snapshot: Any) -> Any:
        """Check a snapshot, and return what `restore_state` takes. It must change nothing."""
        return self._codec(index).decode(snapshot)

    def restore_state(self, index: int, decoded: Any) -> None:
        self._bytes[index, self._layout.saved] = decoded

    # Memory

    def _build(self, game: Game) -> None:
        size, settings, seats = self.size, self.settings, len(game.agents) or 1
        # The caller holds a step's observations while the next are made. A reset within the step adds a third set.
        copies = 1 + settings["copy"] + (not settings["autoreset"])
        self.bytes_for_each_game = limits.bytes_for_each_game(game, copies, settings["vector"])
        limits.require_room(size, self.bytes_for_each_game)
        self.game, self.parameters = game, GameParameters(game, size)
        space: Any = game.observation_space
        self.observations = ObservationBuffers(
            space[game.agents[0]] if game.agents else space, game.observation_class, seats * size, settings["vector"]
        )
        # Once glibc has freed a block of this size, it stops returning each step's observations to the system.
        np.empty(min(self.observations.nbytes, 2**25 - 2**16), np.uint8)
        if not settings["copy"]:
            buffers = self.observations.allocate()
            self.observations.allocate = lambda: buffers
        self.actions = game.action_reader(size)
        payouts = np.zeros((size, game.seat_count if game.pays_opponents else seats))
        self.io = StepBuffers(
            episodes=NO_SETUP,
            words=NO_SETUP,
            columns=np.zeros(0, COLUMN),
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
        self._places_by_kernels: dict[Kernels, Array] = {}  # empty while all games have those of `game`
        self._allocate(game.layout, rule_table(game))
        self.seating = Seating(self)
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
        for name in ("_first_state", "_memory", "_loop", "_mask_layout"):
            vars(self).pop(name, None)
        self.infos, words = self.make_infos(), memory.view(np.int64)
        final = self.step_leaves_states or type(self).step is Batch.step
        self.io = self.io._replace(words=words, columns=self.infos.columns_in(words) if final else self.io.columns)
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

    def _codec(self, index: int) -> StateCodec:
        game = self.parameters.current(index)
        return self._codecs.get(game) or self._codecs.setdefault(game, StateCodec(game, self._layout))

    def _load(self, snapshots: Sequence[Any], seeds: Sequence[int | None]) -> None:
        decoded = [self.decode_state(i, snapshot) for i, snapshot in enumerate(snapshots)]
        checked = {i: checked_seed(seed) for i, seed in enumerate(seeds) if seed is not None}
        for i, each in enumerate(decoded):
            self.restore_state(i, each)
        for i, seed in checked.items():
            self.states.rng[i] = seeded(seed)
            if self._maps is not None:
                self._maps["series"][i] = next_in_series(seed)
        self.operations.fill(Operation.STEP.value)
        if self.io.autoreset:
            clock = self.states.clock
            over = clock["terminated"] | clock["truncated"] | (clock["steps"] >= self.io.outer_limit)
            self.operations[over] = Operation.RESET
        self.started = True

    def _end_recordings(self) -> None:
        while self.recorders:
            self.recorders.pop().close()

    # The compiled calls

    def _start(self, chosen: Array, others: Operation, setup: Array, buffers: Any, seeds: Mapping[int, int]) -> Any:
        if self.parameters.pending:
            self._adopt(self.parameters.take_due(chosen))
        if self.game.map_source:
            self._start_on_maps(np.flatnonzero(chosen).tolist(), setup, buffers, seeds)
        self._run(np.where(chosen, Operation.SKIP if self.game.map_source else Operation.RESET, others), setup, buffers)
        if self._asks:
            self.seating.begin(chosen)
        self.on_reset(chosen)
        return buffers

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
        self.infos.report = NO_REPORT
        self._play(operations.astype(np.uint8), setup, buffers, NO_REPORT)
        return buffers

    def _play(self, operations: Array, setup: Array, buffers: Any, report: Array) -> None:
        """Games with unlike opponents may have unlike steps, since each compiles only the scripts that it seats."""
        if not self._places_by_kernels:
            return self._pool.run(self._loop, operations, setup, buffers, report, self._memory)
        for kernels, places in self._places_by_kernels.items():
            if (own := operations * places).any():  # The others are skipped.
                self._pool.run(self._loop_of(kernels), own, setup, buffers, report, self._memory)
                operations[places] = own[places]

    def _loop_of(self, kernels: Kernels) -> Kernel:
        if kernels not in self._step_loops:
            run = step_loop(kernels.start, kernels.play, kernels.idle, kernels.observe)
            examples = self._pool.alone, self.operations, NO_SETUP, self.observations.allocate(), NO_REPORT
            self._step_loops[kernels] = compiled_loop(run, *examples, self._memory)
        return self._step_loops[kernels]

    @functools.cached_property
    def _loop(self) -> Kernel:
        return self._loop_of(self.game.kernels)
