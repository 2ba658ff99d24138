"""What a game says to a player who reads. A game names its subclass under `WORDS` in its `tools`."""

import functools
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from gymnasium.envs.registration import load_env_creator

from playfield._engine.registry import offered
from playfield._engine.seats import Seat
from playfield.text.answers import MOST_STEPS, Command, Unplayable

Place = TypeVar("Place")

_OPTIONAL = re.compile(r" \[.*?\]")
_HOW_TO_ANSWER = f"""\
End each answer with your commands in tags, as <action>COMMAND; COMMAND</action>. They are played in order, for at most
{MOST_STEPS} steps, and "COMMAND x3" plays one three times. You are asked again when they are done, or sooner if there
is news. An answer that cannot be read, or a command that cannot be played, costs a step and ends your commands.
The commands, with whole numbers in place of the capitals and one of the words that | separates:"""


class Words(ABC):
    """One seat of a game with one set of parameters. It remembers nothing, and tells only what the seat can see.

    A *move* is a list of the numbers of an action under `flat=True`.
    """

    def __init__(self, game: Any, seat: int) -> None:
        self.game, self.config, self.seat = game, game.config, seat

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.game, self.seat)

    @abstractmethod
    def rules(self) -> str:
        """The rules and the goal, for these parameters. The commands are added."""

    @abstractmethod
    def commands(self) -> Iterable[Command]: ...

    @abstractmethod
    def view(self, state: Any) -> str:
        """The position, in ASCII."""

    @abstractmethod
    def describe(self, state: Any, move: Sequence[Any]) -> str:
        """The commands that play just this move."""

    @abstractmethod
    def examples(self, state: Any) -> list[str]:
        """A few commands that can be played now."""

    @abstractmethod
    def idle(self, state: Any) -> Sequence[float]:
        """The move of a step that is lost."""

    def news(self, state: Any) -> Iterable[str]:
        """What holds now that a player would react to. One that did not hold a step ago interrupts the commands."""
        return ()

    def refusal(self, state: Any) -> str:
        """Why the game has just refused the seat's move, where the commands leave it to the game to judge."""
        return ""

    def joined(self, state: Any, first: Sequence[Any], second: Sequence[Any]) -> Sequence[float]:
        """The move for two commands with a + between them, in a game that takes several in one step."""
        raise Unplayable("a step takes only one command, so separate them with ;")

    def waiting(self) -> list[Command]:
        """For `commands`, in a game in which `idle` does nothing."""
        return [
            Command("wait N", "do nothing for N steps", lambda state, steps: (self.idle(state) for _ in range(steps))),
            Command("wait", "", lambda state: [self.idle(state)]),
            Command("pass", "", lambda state: [self.idle(state)]),
        ]

    @functools.cached_property
    def grammar(self) -> list[Command]:
        return list(self.commands())

    def manual(self) -> str:
        listed = (f"- {_OPTIONAL.sub('', form)}: {meaning}" for form, meaning, _ in self.grammar if meaning)
        return "\n".join([self.rules().strip(), "", _HOW_TO_ANSWER, *listed])


def words_for(seat: Seat, index: int = 0) -> Words:
    """Those of the seat in one game of its batch."""
    game = seat.batch.game_at(index)
    classes = dict(offered("WORDS"))
    if game.name not in classes:
        raise ValueError(f"{game.name} cannot be played as text")
    words_class: Any = load_env_creator(classes[game.name])
    return words_class(game, seat.index) if seat.is_callers else words_class(*game.view_for(seat.index, True))


def labelled(cells: Sequence[Sequence[str]]) -> str:
    """A board, with the number of each column above it and that of each row before it."""
    header = " ".join(["col:", *map(str, range(len(cells[0])))])
    return "\n".join([header, *(f"row {number}: {' '.join(row)}" for number, row in enumerate(cells))])


def route(start: Place, goal: Place, exits: Callable[[Place], Iterable[tuple[int, Place]]]) -> list[int]:
    """The directions of a shortest way. `exits` gives each direction that is open, with the place that it leads to."""
    ways: dict[Place, list[int]] = {start: []}
    reached = [start]
    for place in reached:
        for direction, near in exits(place):
            if near not in ways:
                ways[near] = [*ways[place], direction]
                reached.append(near)
                if near == goal:
                    return ways[near]
    raise Unplayable("it is there already" if start == goal else "no known way leads there")
