"""One seat's episode in words. The text environment and `chat:` players both play through it."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from playfield._engine.seats import Seat
from playfield.text.answers import MOST_STEPS, Order, Unplayable, orders_in
from playfield.text.words import Words


class Dialogue:
    """`prompt` tells the player how things stand, and `moves` turns its answer into a move for each step."""

    def __init__(self, words: Words, state: Any) -> None:
        self.words = words
        self.unreadable = self.illegal = False  # of the last answer; an unreadable one is illegal too
        self._known = list(words.news(state))
        self._remarks: list[str] = []

    def prompt(self, state: Any) -> str:
        limit = self.words.game.max_steps
        clock = f"Step {state.clock.steps}" + (f" of {limit}." if limit else ".")
        return "\n".join([*self._remarks, clock, self.words.view(state)])

    def moves(self, answer: str, seat: Seat, index: int = 0) -> Iterator[Sequence[float]]:
        """Play each move before asking for the next. There is at least one."""
        state = seat.batch.state(index)
        self.unreadable, self.illegal, self._remarks = True, False, []
        for move in itertools.islice(self._planned(answer, state), MOST_STEPS):
            yield move
            known, self._known = self._known, list(self.words.news(state))
            news = [f"News: {each}." for each in self._known if each not in known]
            self._remarks += news
            if news or state.clock.terminated or state.clock.truncated:
                return

    def _planned(self, answer: str, state: Any) -> Iterator[Sequence[float]]:
        move = None
        try:
            orders = orders_in(answer, self.words.grammar)
            self.unreadable = False
            for move in self._ordered(orders, state):
                yield move
        except Unplayable as error:
            self.illegal = True
            what = "Your answer could not be read" if self.unreadable else "A command could not be played"
            self._remarks.append(f"{what}, which cost a step: {error}.")
        if self.illegal or move is None:
            yield self.words.idle(state)

    def _ordered(self, orders: list[Order], state: Any) -> Iterator[Sequence[float]]:
        held = None  # what the orders before a + add up to
        for command, values, times, joins in orders:
            moves = (move for _ in range(times) for move in command.play(state, *values))
            for own in itertools.islice(moves, 1 if joins else None):
                move = own if held is None else self.words.joined(state, held, own)
                held = move if joins else None
                if not joins:
                    yield move
