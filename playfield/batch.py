"""Games in progress: their memory, and the compiled calls over it. Every API face holds one `Batch`."""

import difflib
import secrets
import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded

from playfield.game import NO_SETUP, Game
from playfield.kernels import loop
from playfield.kernels.arrays import row
from playfield.kernels.jit import compiled
from playfield.kernels.loop import Desk, Kernel, Order
from playfield.kernels.packing import Packed, packed
from playfield.kernels.rng import seeded
from playfield.layout import NO_LIMIT, Array
from playfield.outputs import Infos, Observations
from playfield.params import checked_seed, flag, integer, optional, refused
from playfield.snapshots import Sealer
from playfield.threads import Crew

MAX_GAMES = 2**20
MAX_BYTES = 16 * 2**30


class Batch:
    """`size` games of one `Game`. With `autoreset`, the step after a game's end starts its next episode."""

    def __init__(
        self,
        game: Game,
        size: int = 1,
        copy: bool = True,
        num_threads: int | None = 1,
        autoreset: bool = False,
        max_episode_steps: int | None = None,
    ) -> None:
        self._arguments = (game, size, copy, num_threads, autoreset, max_episode_steps)
        self.game = game
        self.size = size = integer(1, MAX_GAMES)("num_envs", size)
        seats = len(game.agents) or 1
        space: Any = game.observation_space
        self.observations = Observations(
            space[game.agents[0]] if game.agents else space, game.observation_class, seats * size
        )
        needed = self.observations.nbytes + size * game.layout.dtype.itemsize
        if needed > MAX_BYTES:
            raise ValueError(f"num_envs={size} needs {needed / 2**30:.0f} GiB; the limit is {MAX_BYTES // 2**30} GiB")
        # Once glibc has freed a block of this size, it stops returning each step's observations to the system.
        np.empty(min(self.observations.nbytes, 2**25 - 2**16), np.uint8)
        self._bytes, self.states = game.layout.allocate(size)
        self.actions = game.action_reader(size)
        self.infos = Infos(game.info(self.states), size)
        self.desk = Desk(
            episodes=self._bytes[:, game.layout.episode],
            actions=self.actions.rows,
            rewards=np.zeros((size, seats)),
            terminated=np.zeros(size, np.bool_),
            truncated=np.zeros(size, np.bool_),
            max_steps=game.max_steps or NO_LIMIT,
            outer_limit=optional(integer(1, NO_LIMIT))("max_episode_steps", max_episode_steps) or NO_LIMIT,
            autoreset=autoreset,
        )
        self.orders = np.full(size, Order.SKIP, np.uint8)  # what the next step does with each game
        self.started = False
        self._rulebook = type(game.rules)(*(np.array([part], part.dtype) for part in game.rules))
        self._crew = Crew(num_threads, size)
        if not flag("copy", copy):
            buffers = self.observations.allocate()
            self.observations.allocate = lambda: buffers

    def reset(
        self, seeds: Sequence[int | None], options: Mapping[str, Any] | None = None, chosen: Array | None = None
    ) -> Any:
        """Start all games or the `chosen`, and return every game's observation buffers.

        A game without a seed goes on with its random stream, or on its first episode takes a seed from the system.
        """
        if not (options is None or isinstance(options, Mapping)):
            raise refused("options", "a dict", options)
        if chosen is None or chosen.all():
            chosen = np.ones(self.size, np.bool_)
        else:
            self.require_started()
        _warn_of_misspelt(options or {}, (*self.game.reset_options, "reset_mask"))
        setup = self.game.setup(options or {})
        if not self.started:
            seeds = [secrets.randbits(128) if seed is None else seed for seed in seeds]
        checked = {i: checked_seed(seed) for i, seed in enumerate(seeds) if seed is not None and chosen[i]}
        for i, seed in checked.items():
            self.states.rng[i] = seeded(seed)
        buffers = self._run(np.where(chosen, Order.START, Order.LOOK), setup, self.observations.allocate())
        self.orders[chosen] = Order.PLAY
        self.started = True
        return buffers

    def step(self) -> Any:
        """Play the actions that `actions` has read. Returns the observation buffers; the rest is on `desk`."""
        if not self.started:
            self.require_started()
        buffers = self.observations.allocate()
        if self.size == 1:
            self._loop(self._crew.alone, self.orders, NO_SETUP, buffers, self._table)
        else:
            self._crew.run(self._loop, self.orders, NO_SETUP, buffers, self._table)
        return buffers

    def restart(self, chosen: Array, buffers: Any) -> None:
        """Start the next episode of the `chosen` games, over their rows of `buffers`."""
        self._run(np.where(chosen, Order.START, Order.SKIP), NO_SETUP, buffers)

    def look(self) -> Any:
        """The observation buffers of the games as they stand."""
        self.require_started()
        return self._run(np.full(self.size, Order.LOOK), NO_SETUP, self.observations.allocate())

    def masks(self, index: int | slice) -> Any:
        """The action masks of one game, or of a slice of them."""
        self.require_started()
        layout, run = self._masker
        rows = np.empty((self.size, layout.width), np.int8)
        if self.size == 1:
            run(self._crew.alone, rows, self._table)
        else:
            self._crew.run(run, rows, self._table)
        return layout.split(rows[index])

    def state(self, index: int = 0) -> Any:
        """A live view of one game's state."""
        self.require_started()
        return row(self.states, index)

    def save(self, index: int = 0) -> bytes:
        self.require_started()
        return self._sealer.seal(self._bytes[index, self.game.layout.saved])

    def load(self, snapshots: Sequence[Any], seeds: Sequence[int | None]) -> None:
        """Restore every game, or none if a snapshot is refused. A seed replaces that game's random stream."""
        payloads = [self._open(snapshot) for snapshot in snapshots]
        streams = {i: seeded(checked_seed(seed)) for i, seed in enumerate(seeds) if seed is not None}
        for i, payload in enumerate(payloads):
            self._bytes[i, self.game.layout.saved] = payload
        for i, stream in streams.items():
            self.states.rng[i] = stream
        self.orders.fill(Order.PLAY.value)
        if self.desk.autoreset:
            clock = self.states.clock
            over = clock["terminated"] | clock["truncated"] | (clock["steps"] >= self.desk.outer_limit)
            self.orders[over] = Order.START
        self.started = True

    def require_started(self) -> None:
        if not self.started:
            raise ResetNeeded("call reset() first: no game has been started")

    def close(self) -> None:
        self._crew.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments, [self.save(i) for i in range(self.size)] if self.started else None

    def __setstate__(self, snapshots: list[bytes]) -> None:
        self.load(snapshots, ())

    def _run(self, orders: Array, setup: Array, buffers: Any) -> Any:
        setup = np.ascontiguousarray(setup, np.int64).ravel()
        self._crew.run(self._loop, orders.astype(np.uint8), setup, buffers, self._table)
        return buffers

    def _open(self, snapshot: Any) -> Array:
        payload = np.frombuffer(self._sealer.open(snapshot), np.uint8)
        trial, states, check = self._trial
        if len(payload) == len(trial):
            trial[:] = payload
            if check(states, self._rulebook, self.desk.max_steps):
                return payload
        raise ValueError(f"the snapshot holds a position that {self.game.name} cannot reach")

    @cached_property
    def _table(self) -> Packed:
        return packed((self.desk, self.states, self._rulebook))

    @cached_property
    def _loop(self) -> Kernel:
        kernels = self.game.kernels
        run = loop.step_loop(kernels.start, kernels.play, kernels.idle, kernels.observe)
        buffers = self.observations.allocate()
        return compiled(run, self._crew.alone, self.orders, NO_SETUP, buffers, self._table)

    @cached_property
    def _masker(self) -> tuple[Any, Kernel]:
        if self.game.kernels.mask is None:
            raise NotImplementedError(f"{self.game.name} has no action masks: every action is legal")
        run = loop.mask_loop(self.game.kernels.mask)
        return self.game.mask_layout(), compiled(run, self._crew.alone, np.empty((1, 1), np.int8), self._table)

    @cached_property
    def _sealer(self) -> Sealer:
        return Sealer(self.game.name, self.game.state_version, self.game.identity())

    @cached_property
    def _trial(self) -> tuple[Array, Any, Kernel]:
        """A spare game, in which a snapshot is checked before it replaces a real one."""
        memory, states = self.game.layout.allocate(1)
        check = compiled(loop.soundness_check(self.game.kernels.is_sound), states, self._rulebook, 0)
        return memory[0, self.game.layout.saved], states, check


def _warn_of_misspelt(options: Mapping[str, Any], known: Sequence[str]) -> None:
    """Wrappers and PettingZoo's tests pass options of their own, so an unknown one cannot be refused."""
    for name in options:
        if name not in known and (near := difflib.get_close_matches(str(name).lower()[:200], known, 1)):
            warnings.warn(f"reset ignores the option {name!r}; did you mean {near[0]!r}?", stacklevel=4)
