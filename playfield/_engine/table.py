"""What a game tells the engine about its seats. The defaults suit a game without opponents.

The caller's seats count from 0, and the seats of its opponents follow them. A player's *move* is the numbers of its
action under `flat=True`, as one row.
"""

import math
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

import numpy as np
from gymnasium import Space

from playfield._engine.actions import ActionReader, actions_in, leaves
from playfield._engine.compiler import Kernel
from playfield._engine.layout import Array, Record, record

if TYPE_CHECKING:
    from playfield._engine.seats import Seat, Seated

Form = bool | Literal["bytes", "vector", "candidates"]  # a value of the parameter `flat`


class Turn(NamedTuple):
    """What a compiled script is given when it is asked from outside the step."""

    bot: Array  # (1,): its place in `Game.bots`
    rng: Array  # a random stream of its own
    memory: Record  # of the dtype `Game.script_memory`; zero at the start of an episode
    move: Array  # for it to fill


class SearchHints(NamedTuple):
    """What a game tells the player `search`. A user can replace all but the last two."""

    guide: str = "random"  # the player who makes the first suggestion, and plays each playout
    playouts: int = 32  # for each decision
    depth: int = 20  # the steps of a playout
    interval: int = 1  # It searches on every such step, and the guide moves in between.
    margin: float = 1.0  # by how many standard errors another move must beat the guide's
    moves: "Callable[[Any, int, int], Array] | None" = None  # (batch, seat, game) -> those worth trying, in rows
    value: "Callable[[Any, int], Array] | None" = None  # (batch, seat) -> what is added to each playout's return


class Opponent(Protocol):
    """What the engine needs of a `playfield.players.Player`."""

    def seated(self, seat: "Seat", seed: int | None) -> "Seated": ...


class Table:
    name: str
    config: Any
    action_space: Space[Any]
    agents: tuple[str, ...] = ()  # the caller's seats, if it has several
    bots: tuple[str, ...] = ()  # the built-in players
    outsiders: Mapping[int, Opponent] = {}  # by seat, the opponents who are asked between the steps
    script_memory = record(unused=np.uint8)

    @property
    def seat_count(self) -> int:
        """The caller's and the opponents'."""
        return len(self.agents) or 1

    def opponent_names(self) -> tuple[str, ...]:
        """Who has each seat that the caller does not."""
        return ()

    def by_seat(self, value: Callable[[int], Any]) -> Any:
        """The value for the caller's one seat, or a dict of those for each of its `agents`."""
        return {agent: value(seat) for seat, agent in enumerate(self.agents)} if self.agents else value(0)

    def of_seat(self, seat: int, values: Any) -> Any:
        """One seat's part of what `by_seat` gives."""
        return values[self.agents[seat]] if self.agents else values

    def seat_space(self, seat: int) -> Space[Any]:
        return self.of_seat(seat, self.action_space)

    def view_for(self: Any, seat: int, flat: Form) -> tuple[Any, int]:
        """A game of the same rules and state, in this form, whose caller has this seat; and the seat's number there."""
        if bool(flat) == bool(self.config.flat):
            return self, seat
        if self.agents and (other := self.with_params({"flat": flat})).action_space == self.action_space:
            return other, seat
        raise ValueError(f"this player needs {self.name} to be made with flat={bool(flat)}")

    def planning_view(self, seat: int, flat: Form) -> tuple[Any, int]:
        """The game that this seat's forks play, and its seat there."""
        return self.view_for(seat, flat)

    def shown_to_opponent(self, buffers: Any, seat: int) -> Any:
        """What becomes of a batch of observations before a built-in opponent is given them."""
        return buffers

    def can_move(self, states: Any, seat: int) -> Array | bool:
        """For each game, whether the opponent in this seat is still asked."""
        return True

    def seat_entropy(self, seat: int) -> list[int]:
        """What sets the random numbers of the opponent in this seat apart from the others'."""
        return [seat]

    # Moves. A game whose two forms of action have other numbers overrides all three.

    def move_width(self, seat: int) -> int:
        return sum(math.prod(leaf.shape) for _, leaf in leaves(self.seat_space(seat)))

    def move_of(self, action: Any, seat: int) -> Any:
        """Check the seat's action in one game, and return its move."""
        self._seat_readers[seat].read(action)
        return self._seat_readers[seat].rows[0].copy()

    def actions_of(self, moves: Array, seat: int) -> Any:
        """The seat's batch of actions, from a move for each game."""
        return actions_in(self.seat_space(seat), moves)

    @cached_property
    def _seat_readers(self) -> list[ActionReader]:
        return [ActionReader(self.seat_space(seat), 1) for seat in range(len(self.agents) or 1)]

    # Built-in players

    def script(self, name: str, seat: int) -> Kernel | None:
        """The kernel `(state, rules, seat, turn)` of one of `bots`, if it is compiled. It leaves the game as it is."""
        return None

    def trained_bot(self, name: str, seat: int) -> Opponent | None:
        """The player behind one of `bots`, if that is a checkpoint."""
        return None

    def search_hints(self, seat: int) -> SearchHints:
        """By default the first of `bots` guides it, and it tries the game's `CANDIDATES`, or else random moves."""
        return SearchHints(self.bots[0]) if self.bots else SearchHints()

    def parts_of(self, seat: int) -> tuple[int, ...]:
        """Where one seat plays several sides: numbers under which `view_for` gives each. Their moves are joined."""
        return ()
