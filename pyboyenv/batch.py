"""A batch of emulators. It takes the place of the engine's compiled loop, and keeps the rest of `Batch`."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from playfield.batch import Batch
from playfield.kernels.jit import compiled
from playfield.kernels.loop import Desk, Kernel, Order
from playfield.kernels.machine import relax
from playfield.kernels.rng import below, seeded
from playfield.kernels.shift import Shift, begin, end, games
from playfield.layout import Array
from playfield.outputs import Infos
from playfield.params import checked_seed, integer
from playfield.snapshots import Sealer
from pyboyenv import observe
from pyboyenv.console import Console
from pyboyenv.game import GameBoy
from pyboyenv.interrupts import dropped, raise_dropped
from pyboyenv.referee import Event, Referee
from pyboyenv.rules import Rule
from pyboyenv.state import SEALER, Saved, State, pack, unpack

MAX_EMULATORS = 1024
_SKIP, _LOOK, _START, _PLAY = map(int, (Order.SKIP, Order.LOOK, Order.START, Order.PLAY))


def _end_and_hang_back(shift: Shift) -> None:
    """The leader posts a job while it holds the GIL. A thread that asks for the GIL then has to sleep, so it waits."""
    end(shift)
    for _ in range(shift.patience // 16 if shift.member else 0):
        relax()


class Events(Infos):
    """`info`, which holds lists and so cannot be a view into the states."""

    def __init__(self, size: int) -> None:
        self.lists: list[list[Event]] = [[] for _ in range(size)]  # Each step makes new ones.

    def single(self) -> dict[str, Any]:
        return {"events": self.lists[0]}

    def batch(self, present: Array | None = None) -> dict[str, Any]:
        events = np.fromiter(self.lists, object, len(self.lists))
        if present is None:
            return {"events": events, "_events": np.ones(len(events), np.bool_)}
        events[~present] = None
        return {"events": events, "_events": present.copy()}


class Emulators(Batch):
    game: GameBoy
    infos: Events

    def __init__(self, game: GameBoy, size: int = 1, *arguments: Any, **named: Any) -> None:
        super().__init__(game, integer(1, MAX_EMULATORS)("num_envs", size), *arguments, **named)
        self.infos = Events(self.size)
        self._consoles = [Console(game.rom) for _ in range(self.size)]
        self._referees = [Referee(console.memory, game.config.rules) for console in self._consoles]
        # A frame leaves the processor's caches cold, and then a memoryview is faster to index than an array.
        clock, desk = self.states.clock, self.desk
        columns = desk.actions[:, 0], desk.rewards[:, 0], desk.terminated, desk.truncated
        self._clock: list[Any] = [clock[field].data for field in ("steps", "terminated", "truncated")]
        self._desk: list[Any] = [each.data for each in columns]

    def add_rule(self, rule: Rule) -> None:
        self.game.add_rule(rule)
        for referee in self._referees:
            referee.add([rule])

    def require_started(self) -> None:
        """A Game Boy needs no reset before its first step."""
        if not self.started:
            self.reset([None] * self.size)

    def state(self, index: int = 0) -> State:
        self.require_started()
        return State(self.states.rng[index], self.states.clock[index], self._consoles[index], self._referees[index])

    def save(self, index: int = 0) -> bytes:
        rng, clock, console, referee = self.state(index)
        counters = tuple(rng.tolist()), int(clock.steps), bool(clock.truncated)
        return pack(self.game.rom, Saved(console.save(), *counters, referee.ending, referee.notes()))

    def load(self, snapshots: Sequence[Any], seeds: Sequence[int | None]) -> None:
        opened = [unpack(self.game.rom, snapshot, self.game.start) for snapshot in snapshots]
        streams = {i: seeded(checked_seed(seed)) for i, seed in enumerate(seeds) if seed is not None}
        for i, saved in enumerate(opened):
            self._consoles[i].load(saved.machine)
            self._referees[i].begin(saved.ending, saved.notes)
            self.states.rng[i] = streams.get(i, saved.rng)
            self.states.clock[i] = saved.steps, saved.ending is not None, saved.truncated
            self.infos.lists[i] = []
            over = saved.ending is not None or saved.truncated or saved.steps >= self.desk.outer_limit
            self.orders[i] = _START if over and self.desk.autoreset else _PLAY
        self.started = True

    @property
    def _sealer(self) -> Sealer:
        return SEALER

    @cached_property
    def _table(self) -> Any:
        return self.desk

    @cached_property
    def _observe(self) -> observe.Observer:
        return observe.observer(self.game.config, self._consoles[0], self.observations.allocate())

    def _loop(self, shift: Shift, orders: Array, setup: Array, buffers: Array, desk: Desk) -> None:  # type: ignore[override]
        """What `playfield.kernels.loop.step_loop` does for a compiled game."""
        (steps, terminated, truncated), to_do = self._clock, orders.data
        actions, rewards, told_terminated, told_truncated = self._desk
        shared = len(shift.board) > 1
        for i in self._my_games(shift) if shared else range(shift.size):
            order = to_do[i]
            if order == _SKIP:
                continue
            if order != _LOOK:
                self.infos.lists[i], rewards[i] = [], 0.0
                if order == _START:
                    self._start(i)
                elif not (terminated[i] or truncated[i]):
                    rewards[i] = self._play(i, actions[i])
                    steps[i] += 1
                    terminated[i] = self._referees[i].ending is not None
                    truncated[i] = steps[i] >= desk.max_steps and not terminated[i]
                told_terminated[i] = terminated[i]
                told_truncated[i] = truncated[i] or steps[i] >= desk.outer_limit
                to_do[i] = _START if desk.autoreset and (terminated[i] or told_truncated[i]) else _PLAY
            self._observe(self._consoles[i], buffers, i)
        if dropped:
            raise_dropped()

    def _my_games(self, shift: Shift) -> Iterator[int]:
        for turn in range(begin(shift)):
            yield from games(shift, turn)
        self._end(shift)

    @cached_property
    def _end(self) -> Kernel:
        return compiled(_end_and_hang_back, self._crew.alone)

    def _start(self, i: int) -> None:
        console, noop_max = self._consoles[i], self.game.config.noop_max
        console.load(self.game.start)
        if noop_max:
            console.tick(below(self.states.rng[i], noop_max + 1), True, False)
        self._referees[i].begin()
        self.states.clock[i] = 0, False, False

    def _play(self, i: int, action: int) -> float:
        console, referee, events = self._consoles[i], self._referees[i], self.infos.lists[i]
        kept, pressed = self.game.controls[action]
        if (buttons := console.held & kept | pressed) != console.held:
            console.hold(buttons)
        reward = 0.0
        for _ in range(self.game.config.frame_skip - 1):
            console.tick(1, False, False)
            reward += referee.judge(events)
            if referee.ending is not None:
                console.tick(1, True, False)  # That frame was not drawn, so the last picture takes one more.
                return reward
        console.tick(1, True, False)
        return reward + referee.judge(events)
