"""One seat's episode in words. The text environment and `chat:` players both play through it."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from playfield._engine.notes import Note
from playfield._engine.seats import Seat
from playfield.text.answers import LONGEST_ANSWER, MOST_STEPS, Order, Unplayable, orders_in
from playfield.text.words import Words


class Dialogue:
    """`prompt` tells the player how things stand, and `moves` turns its answer into a move for each step."""

    def __init__(self, words: Words, state: Any) -> None:
        self.words = words
        self.illegal = False  # whether the last answer could not be read or played
        self._faults = Counter[str]()
        self._known = list(words.news(state))
        self._remarks: list[str] = []

    def prompt(self, state: Any, reward: float | None = None) -> str:
        limit = self.words.game.max_steps
        clock = f"Step {state.clock.steps}" + (f" of {limit}." if limit else ".")
        paid = [] if reward is None else [f"Reward for your last answer: {reward:g}."]
        return "\n".join([*paid, *self._remarks, clock, self.words.view(state)])

    def moves(
        self, answer: str, seat: Seat, index: int = 0, faults: Counter[str] | None = None
    ) -> Iterator[Sequence[float]]:
        """Play each move before asking for the next. There is at least one. `faults` counts the answers that fail."""
        seat.batch.annotate(seat.index, Note(text=answer[:LONGEST_ANSWER]))
        state = seat.batch.state(index)
        self.illegal, self._remarks, self._faults = False, [], Counter() if faults is None else faults
        for move in itertools.islice(self._planned(answer, state), MOST_STEPS):
            yield move
            if refusal := self.words.refusal(state):
                self._fail("illegal", f"A command failed: {refusal}.")
            known, self._known = self._known, list(self.words.news(state))
            news = [f"News: {each}." for each in self._known if each not in known]
            self._remarks += news
            if news or self.illegal or state.clock.terminated or state.clock.truncated:
                return

    def _planned(self, answer: str, state: Any) -> Iterator[Sequence[float]]:
        orders = move = None
        try:
            orders = orders_in(answer, self.words.grammar)
            for move in self._ordered(orders, state):
                yield move
        except Unplayable as error:
            what = "A command could not be played" if orders else "Your answer could not be read"
            self._fail("illegal" if orders else "unreadable", f"{what}, which cost a step: {error}.")
        if self.illegal or move is None:
            yield self.words.idle(state)

    def _fail(self, kind: str, remark: str) -> None:
        self.illegal = True
        self._faults[kind] += 1
        self._remarks.append(remark)

    def _ordered(self, orders: list[Order], state: Any) -> Iterator[Sequence[float]]:
        held = None  # what the orders before a + add up to
        for command, values, times, joins in orders:
            moves = (move for _ in range(times) for move in command.play(state, *values))
            for own in itertools.islice(moves, 1 if joins else None):
                move = own if held is None else self.words.joined(state, held, own)
                held = move if joins else None
                if not joins:
                    yield move
