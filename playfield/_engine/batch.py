"""Games in progress: playing, storing and restoring them. Every API class holds one `Batch`."""

import secrets
from collections.abc import Mapping, Sequence
from typing import Any, Protocol, Self

import numpy as np
from gymnasium.error import ResetNeeded

from playfield._engine import limits
from playfield._engine.callers import one_caller
from playfield._engine.game import NO_SETUP, Game
from playfield._engine.layout import NO_LIMIT, Array
from playfield._engine.loop import NO_REPORT, Operation
from playfield._engine.maps import next_in_series
from playfield._engine.memory import BatchMemory
from playfield._engine.notes import Note
from playfield._engine.seating import split_memories, with_memories
from playfield._engine.seeds import seeded
from playfield._engine.states import StateCodec
from playfield._engine.threads import ThreadPool
from playfield._util.params import checked_seed, flag, integer, optional, refused


class Recorder(Protocol):
    """Follows one episode of a batch of one game."""

    def annotate(self, seat: int, note: Note) -> None: ...
    def note_step(self) -> None: ...
    def note_snapshot(self, snapshot: bytes) -> None: ...
    def note_restore(self) -> None: ...
    def close(self) -> None: ...


class Batch(BatchMemory):
    """`size` games of one `Game`. With `autoreset`, the step after a game's end starts its next episode.

    A game's subclass may extend `step` and `close`, and override the hooks at the end.
    """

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
        candidates: bool = False,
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
            "candidates": candidates,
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
        self.changes += 1
        buffers = self.observations.allocate()
        if self._alone and not self.recorders:
            loop, share, memory = self._call or self._prepare_call()
            loop(share, self.operations, NO_SETUP, buffers, NO_REPORT, memory)
            return buffers
        if self.parameters.pending:
            self._adopt(self.parameters.take_due(self.operations == Operation.RESET))
        resetting = self.operations == Operation.RESET.value if self._asks or self.game.map_source else None
        starting = np.flatnonzero(resetting).tolist() if self.game.map_source else ()  # type: ignore[arg-type]
        try:
            if starting:
                self._start_on_maps(starting, NO_SETUP, buffers, {})
                self.operations[starting] = Operation.SKIP
            self._play(self.operations, NO_SETUP, buffers)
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

    def replace_game(self, game: Game) -> None:
        """Play another `Game` of this kind, whose spaces may differ. The random streams go on. A reset must follow."""
        self._end_recordings()
        self.seating.close()
        streams = self.states.rng
        self._build(game)
        self.states.rng[:] = streams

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

    # Forks

    @one_caller
    def fork_from(self, source: "Batch", index: int, seat: int | None, seed: int | None) -> None:
        """Every game becomes one of `source`, as far as `seat` has seen it, or all of it. A seed redraws the future."""
        origins, targets = np.full(self.size, index), np.arange(self.size)
        first, self.started = not self.started, True
        self.changes += 1
        self.copy_states(source, origins, targets)
        self.operations.fill(Operation.STEP.value)
        self.seating.copy_memories(source.seating if seat is None else None, origins, targets)
        if seed is not None:
            self._redraw(seed, seat)
            if seat is None:
                self.seating.resume((), first=False)
        self.on_restore(first)

    @one_caller
    def copy_games(self, source: Any, target: Any) -> tuple[Array, Array]:
        """See `GameVectorEnv.copy_games`. Returns both as checked arrays of one length."""
        self.require_started()
        origins, targets = _places("source", source, self.size), _places("target", target, self.size)
        if np.ndim(source) == 0:
            origins = origins.repeat(len(targets))
        if len(origins) != len(targets):
            raise ValueError(f"source has {len(origins)} games and target {len(targets)}: they must be as long")
        if np.bincount(targets, minlength=1).max() > 1:
            raise refused("target", "games that differ from each other", target)
        pairs = zip(origins.tolist(), targets.tolist(), strict=True) if self.parameters.own else ()
        if any(self.game_at(origin) is not self.game_at(place) for origin, place in pairs):
            raise ValueError("a game cannot be copied to a place that has been given other parameters")
        self.changes += 1
        self.copy_states(self, origins, targets)
        self.operations[targets] = self.operations[origins]
        self.seating.copy_memories(self.seating, origins, targets)
        return origins, targets

    # Hooks for a game's subclass

    @property
    def steps_in_python(self) -> bool:
        """Whether `step` adds anything to the compiled step. If so, a playout must call it."""
        return type(self).step is not Batch.step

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

    # Inner parts

    def _codec(self, index: int) -> StateCodec:
        game = self.parameters.current(index)
        return self._codecs.get(game) or self._codecs.setdefault(game, StateCodec(game, self._layout))

    def _load(self, snapshots: Sequence[Any], seeds: Sequence[int | None]) -> None:
        decoded = [self.decode_state(i, snapshot) for i, snapshot in enumerate(snapshots)]
        checked = {i: checked_seed(seed) for i, seed in enumerate(seeds) if seed is not None}
        self.changes += 1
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

    def _start(self, chosen: Array, others: Operation, setup: Array, buffers: Any, seeds: Mapping[int, int]) -> Any:
        if self.parameters.pending:
            self._adopt(self.parameters.take_due(chosen))
        if self.game.map_source:
            self._start_on_maps(np.flatnonzero(chosen).tolist(), setup, buffers, seeds)
        self._run(np.where(chosen, Operation.SKIP if self.game.map_source else Operation.RESET, others), setup, buffers)
        if self._asks:
            self.seating.begin(chosen)
        if self.candidates:
            self.candidates.illegal[chosen] = False
        return buffers


def _places(name: str, given: Any, size: int) -> Array:
    places = np.atleast_1d(given)
    if places.ndim != 1 or (
        places.size and not (places.dtype.kind in "iu" and 0 <= places.min() <= places.max() < size)
    ):
        raise refused(name, f"integers from 0 to {size - 1}", given)
    return places.astype(np.int64)
