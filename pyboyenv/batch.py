"""A batch of emulators."""

from functools import cached_property
from typing import Any

import numpy as np

from playfield.envs import ExternalBatch, Infos
from playfield.kernels import Array, below
from playfield.plugin import integer
from pyboyenv import observe
from pyboyenv.console import Console
from pyboyenv.game import GameBoy
from pyboyenv.interrupts import dropped, raise_dropped
from pyboyenv.referee import Event, Referee
from pyboyenv.rules import Rule
from pyboyenv.state import Saved, State, pack, unpack

MAX_EMULATORS = 1024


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


class Tallies(Events):
    """`info` in fixed shapes: how often each rule fired in the step, and what it paid."""

    def __init__(self, size: int, batch: "Emulators") -> None:
        super().__init__(size)
        self._referees = batch._referees

    def _infos(self) -> Infos:
        fired, paid = np.array([each.counts for each in self._referees]), np.array([r.paid for r in self._referees])
        return Infos({"fired": fired, "paid": paid}, len(fired))

    def single(self) -> dict[str, Any]:
        return self._infos().single()

    def batch(self, present: Array | None = None) -> dict[str, Any]:
        return self._infos().batch(present)


class Emulators(ExternalBatch):
    game: GameBoy
    infos: Events

    def __init__(self, game: GameBoy, size: int = 1, *arguments: Any, **named: Any) -> None:
        self._referees: list[Referee] = []
        super().__init__(game, integer(1, MAX_EMULATORS)("num_envs", size), *arguments, **named)
        self._consoles = [Console(game.rom) for _ in range(self.size)]
        self._referees += [Referee(console.memory, game.config.rules) for console in self._consoles]

    def add_rule(self, rule: Rule) -> None:
        for game in {self.game, *self.parameters.own.values(), *self.parameters.pending.values()}:
            game.add_rule(rule)  # type: ignore[attr-defined]
        for referee in self._referees:
            referee.add([rule])

    def require_started(self) -> None:
        """A Game Boy needs no reset before its first step."""
        if not self.started:
            self.reset([None] * self.size)

    def state(self, index: int = 0) -> State:
        self.require_started()
        return State(self.states.rng[index], self.states.clock[index], self._consoles[index], self._referees[index])

    def make_infos(self) -> Events:
        return Events(self.size) if self.game.config.info == "events" else Tallies(self.size, self)

    def encode_state(self, index: int) -> bytes:
        rng, clock, console, referee = self.state(index)
        counters = tuple(rng.tolist()), int(clock.steps), bool(clock.truncated)
        return pack(self.game.rom, Saved(console.save(), *counters, referee.ending, referee.notes()))

    def decode_state(self, index: int, snapshot: Any) -> Saved:
        return unpack(self.game.rom, snapshot, self.game.start)

    def restore_state(self, index: int, decoded: Saved) -> None:
        self._consoles[index].load(decoded.machine)
        self._referees[index].begin(decoded.ending, decoded.notes)
        self.states.rng[index] = decoded.rng
        self.states.clock[index] = decoded.steps, decoded.ending is not None, decoded.truncated
        self.idle_game(index)

    def idle_game(self, index: int) -> None:
        self.infos.lists[index] = []
        if self.game.config.info == "arrays":
            self._referees[index].counts[:] = self._referees[index].paid[:] = 0

    def start_game(self, index: int) -> None:
        game: Any = self.game_at(index)
        console = self._consoles[index]
        console.load(game.start)
        if game.config.noop_max:
            console.tick(below(self.states.rng[index], game.config.noop_max + 1), True, False)
        self._referees[index].begin()

    def play_game(self, index: int, action: Any) -> tuple[float, bool]:
        console, referee, events = self._consoles[index], self._referees[index], self.infos.lists[index]
        game: Any = self.parameters.own.get(index, self.game)
        kept, pressed = game.controls[action[0]]
        if (buttons := console.held & kept | pressed) != console.held:
            console.hold(buttons)
        reward = 0.0
        for _ in range(game.config.frame_skip - 1):
            console.tick(1, False, False)
            reward += referee.judge(events)
            if referee.ending is not None:
                console.tick(1, True, False)  # That frame was not drawn, so the last picture takes one more.
                return reward, True
        console.tick(1, True, False)
        return reward + referee.judge(events), referee.ending is not None

    def observe_game(self, index: int, buffers: Array) -> None:
        self._observe(self._consoles[index], buffers, index)
        if dropped:
            raise_dropped()

    @cached_property
    def _observe(self) -> observe.Observer:
        return observe.observer(self.game.config, self._consoles[0], self.observations.allocate())
