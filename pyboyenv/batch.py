"""A batch of emulators: what needs Python around the compiled step."""

import functools
import math
import numbers
from collections.abc import Callable
from typing import Any

import numpy as np

from playfield.envs import Batch, Infos, Operation, one_caller
from playfield.kernels import Array, row
from playfield.plugin import integer, refused
from pyboyenv import play, referee
from pyboyenv.game import GameBoy
from pyboyenv.observe import stack_frame
from pyboyenv.pyboy_internals import Console, set_clock
from pyboyenv.rules import DONE, NEW, Rule
from pyboyenv.saving_internals import save
from pyboyenv.snapshots import Saved, pack, unpack
from pyboyenv.state import MAX_VISITS, Ending, LiveGame
from pyboyenv.watchdog import watched

MAX_EMULATORS = 1024

Event = list[Any]  # [label, value]


class InfosWithEvents(Infos):
    """Adds `events`, which holds lists and so cannot be a view into the states."""

    def __init__(self, views: dict[str, Any], size: int, events: Callable[[int], list[Event]]) -> None:
        super().__init__(views, size)
        self._size, self._events = size, events

    def single(self) -> dict[str, Any]:
        return {"events": self._events(0), **super().single()}

    def batch(self, present: Array | None = None) -> dict[str, Any]:
        events = np.fromiter(map(self._events, range(self._size)), object, self._size)
        if present is not None:
            events[~present] = None
        marks = np.ones(self._size, np.bool_) if present is None else present.copy()
        return {"events": events, "_events": marks, **super().batch(present)}


class Emulators(Batch):
    game: GameBoy

    def __init__(self, game: GameBoy, size: int = 1, *arguments: Any, **named: Any) -> None:
        super().__init__(game, integer(1, MAX_EMULATORS)("num_envs", size), *arguments, **named)
        self.consoles = [Console(game.rom) for _ in range(self.size)]
        self.states.machine["board"] = [console.board for console in self.consoles]
        self.states.segments[:] = [console.segments for console in self.consoles]
        self._restored_endings: dict[int, str] = {}

    reset, restart = watched(Batch.reset), watched(Batch.restart)

    def step(self) -> Any:
        if not self.started:
            self.require_started()
        if self.game.config.reward_fn is None:
            return self._step()
        clock = self.states.clock
        playing = np.flatnonzero((self.operations == Operation.STEP) & ~clock["terminated"] & ~clock["truncated"])
        before = {index: self._values(index) for index in playing.tolist()}
        buffers = self._step()
        self.rewards = self.io.rewards.copy()
        for index, values in before.items():
            read = functools.partial(self.game.memory.read, self.consoles[index])
            reward = self.game.config.reward_fn(values, self._values(index), read)
            if not (isinstance(reward, numbers.Real | np.bool_) and math.isfinite(reward)):
                raise refused("the result of reward_fn", "a finite number", reward)
            self.rewards[index, 0] += reward
        return buffers

    _step = watched(Batch.step)

    def require_started(self) -> None:
        """A Game Boy needs no reset before its first step."""
        if not self.started:
            self.reset([None] * self.size)

    def state(self, index: int = 0) -> LiveGame:
        self.require_started()
        ending = functools.partial(self._ending, index)
        return LiveGame(self.states.rng[index], self.states.clock[index], self.consoles[index], ending)

    @one_caller
    def add_rule(self, rule: Rule) -> None:
        known = len(self.game.rules.numbers), len(self.game.rules.rules)
        self.refit(lambda game: game.add_rule(rule))
        for index in range(self.size if self.started else 0):
            referee.begin(row(self.states, index), self.game.rules, *known)

    @one_caller
    def write_memory(self, games: list[int], address: Any, value: Any, **how: Any) -> None:
        """No rule takes it for a change. A recording cannot hold it, and so stops as after a foreign snapshot."""
        self.require_started()
        self.game.memory.write([self.consoles[index] for index in games], address, value, **how)
        for index in games:
            referee.read_numbers(row(self.states, index), self.game.rules)
        for recorder in self.recorders:
            recorder.note_restore()

    # Info

    def make_infos(self) -> Infos:
        views = self.game.info(self.states)
        if not self.game.config.lists_events:
            return Infos(views, self.size)
        self._event_counts = self.states.report["events"]
        return InfosWithEvents(views, self.size, self._events)

    def _events(self, index: int) -> list[Event]:
        count, rules, events = self._event_counts.item(index), self.game.config.rules, []
        for cause, amount in self.states.events[index, :count].tolist() if count else ():
            if cause < 0:
                events.append([self._label(index, cause), DONE])
            else:
                rule = rules[cause]
                events.append([rule.name, rule.value * amount if rule.scaled else rule.value])
        return events

    def _values(self, index: int) -> dict[str, int]:
        return {name: view.item(index) for name, view in self.game.named_values(self.states).items()}

    def _ending(self, index: int) -> str | None:
        cause = int(self.states.progress[index].ending)
        return None if cause == Ending.NONE else self._label(index, cause)

    def _label(self, index: int, cause: int) -> str:
        if cause == Ending.LOCKED_UP:
            return f"illegal opcode at 0x{self.consoles[index].program_counter:04X}"
        if cause == Ending.TOO_MANY_VISITS:
            return f"the limit of {MAX_VISITS:,} visits"
        return self._restored_endings[index] if cause == Ending.RESTORED else self.game.config.rules[cause].name

    # Snapshots

    def encode_state(self, index: int) -> bytes:
        state, notes = row(self.states, index), {}
        for key, place, rule in self._remembering():
            reading, visits = state.readings[rule.first_number], rule.visit_row
            notes[key] = [int(max(reading.best, reading.now)), bool(state.spent[place])]
            notes[key] += [state.visited[visits, : state.visits[visits]].tolist()] if visits >= 0 else []
        counters = state.rng.tolist(), int(state.clock.steps), bool(state.clock.truncated), self._ending(index)
        frames = (self.game.view, state.frames.tobytes()) if len(state.frames) > 1 else (None, b"")
        return pack(self.game.rom, Saved(save(self.consoles[index]), *counters, notes, *frames))

    def decode_state(self, index: int, snapshot: Any) -> tuple[Saved, Array]:
        saved = unpack(self.game.rom, snapshot)
        try:
            return saved, self.game.loader.image(saved.machine)
        except ValueError as error:
            raise ValueError(f"PyBoy cannot load the machine in the snapshot: {error}") from None

    def restore_state(self, index: int, decoded: tuple[Saved, Array]) -> None:
        (saved, image), state, rules = decoded, row(self.states, index), self.game_at(index).rules
        self.consoles[index].set_image(image)
        set_clock(state.machine.board, rules.settings.clock_runs)
        self.states.rng[index] = saved.rng
        self.states.clock[index] = saved.steps, saved.ending is not None, saved.truncated
        state.progress.ending = Ending.NONE if saved.ending is None else Ending.RESTORED
        self._restored_endings[index] = saved.ending or ""
        play.idle(state, rules)
        referee.begin(state, rules, 0, 0)
        for key, place, rule in self._remembering():
            if note := (saved.notes or {}).get(key):
                state.readings[rule.first_number].best, state.spent[place], *visited = note
                for places in visited if rule.visit_row >= 0 else ():
                    state.visited[rule.visit_row, : len(places)] = list(places)
                    state.visits[rule.visit_row] = len(places)
        if saved.view == self.game.view and len(saved.frames) == state.frames.nbytes:
            state.frames.ravel()[:] = np.frombuffer(saved.frames, state.frames.dtype)
        elif len(state.frames) > 1:
            state.progress.frames_due = len(state.frames)
            stack_frame(state, rules, state.frames[0].copy())

    def copy_states(self, source: Any, origins: Array, targets: Array) -> None:
        """The machines lie outside the batch's memory, so they go by way of snapshots."""
        decoded = {game: self.decode_state(0, source.encode_state(game)) for game in set(origins.tolist())}
        for origin, target in zip(origins.tolist(), targets.tolist(), strict=True):
            self.restore_state(target, decoded[origin])

    def _remembering(self) -> list[tuple[str, int, Any]]:
        """The rules that remember what memory does not show, each under a key that no other is likely to have."""
        return [
            (f"{place}:{rule.checksum}", place, self.game.rules.rules[place])
            for place, rule in enumerate(self.game.config.rules)
            if rule.new_max or rule.once or rule.type == NEW
        ]
