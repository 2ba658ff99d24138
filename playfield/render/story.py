"""What a game says about an episode, for the replay page. A game names its subclass under `STORIES` in its `tools`."""

import functools
import itertools
import numbers
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from playfield._engine.layout import Array
from playfield.render.canvas import Canvas
from playfield.render.palette import BLUE, GREEN, ORANGE, PURPLE, RED, SKY, Color

if TYPE_CHECKING:
    from playfield._engine.game import Outcome

SERIES_COLORS = (BLUE, ORANGE, GREEN, PURPLE, RED, SKY)
_MOST_NUMBERS, _MOST_FIGURES = 12, 3  # in the default story

# By a chart's title: one number, or one for each line. A line's key is its name, a player's number or a `Participant`.
Figures = Mapping[str, float | Mapping[Any, float]]  # by a chart's title, a number or a dict of them


class Participant(NamedTuple):
    """A player, as the replay page shows it."""

    name: str
    color: Color = BLUE
    bot: str | None = None  # who plays it inside the environment; None where the caller does


class Move(NamedTuple):
    """What one player did in one step, in words."""

    player: int
    words: str
    illegal: bool = False
    places: Sequence[Sequence[tuple[int, int]]] = ()  # on the grid: each is one cell to ring, or two for an arrow


class Mark(NamedTuple):
    """A key event, to which the reader can jump."""

    words: str
    kind: str = "others"  # the reader can choose the events of one kind, such as "cities"
    players: Sequence[int] = ()  # and those that concern one player


class Grid(NamedTuple):
    """A board of cells. The browser draws them and writes the numbers, so they are sharp at any zoom."""

    looks: Array  # (rows, columns) integers or hashable objects: equal ones look the same, see `Story.draw_cell`
    numbers: Array | None = None  # (rows, columns) integers of 32 bits; a negative one is not shown


class Story:
    """Follows one episode from its start. As it stands, it tells of any game what the engine knows.

    Players are numbered as in `players`, which must agree with the game's `fogged_players`.
    """

    fps: float | None = None  # steps a second, where the parameters decide it and not the class's `render_fps`
    cell_size = 96  # the side of the canvas that `draw_cell` gets

    def __init__(self, game: Any, state: Any) -> None:
        self.game = game
        self.state = state  # a live view

    def players(self) -> Sequence[Participant]:
        """Everyone in the game, built-in opponents too."""
        names = self.game.agents or self.game.fogged_players or ("Agent",)
        return [Participant(*pair) for pair in zip(names, itertools.cycle(SERIES_COLORS))]

    @functools.cached_property
    def names(self) -> Sequence[str]:
        """What to call each player. Before the first `tell`, a page puts here the names of those who played."""
        return [player.name for player in self.players()]

    def parameters(self) -> Mapping[str, Any]:
        """The parameters worth stating."""
        return self.game.config.changed()

    def tell(self, action: list[Any], info: Mapping[str, Any]) -> Iterator[Move | Mark]:
        """Called after each step, in order, with that step's row of action numbers and its `info`."""
        agents = self.game.agents
        width = len(action) // (len(agents) or 1)
        for seat, own in enumerate([info.get(agent, {}) for agent in agents] or [info]):
            move = Story.describe(self, seat, action[seat * width : (seat + 1) * width])
            yield move._replace(illegal=bool(own.get("illegal_move", False)))

    def describe(self, player: int, move: list[Any]) -> Move:
        """A move that the player weighs as the game stands, from the numbers of its flat action."""
        words = ", ".join(f"{number:g}" if isinstance(number, float) else str(number) for number in move)
        return Move(player, f"an action of {len(move):,} numbers" if len(move) > _MOST_NUMBERS else f"action {words}")

    def rewards(self, paid: Sequence[float]) -> Mapping[int, float]:
        """The last step's reward by player, from what it paid the caller's seats."""
        return dict(enumerate(paid))

    def figures(self, info: Mapping[str, Any]) -> Figures:
        """The main figures as the game stands, with the same keys on every step. The page adds the return."""
        counts = ((key, value) for key, value in info.items() if isinstance(value, numbers.Real))
        shown = ((key, float(value)) for key, value in counts if not isinstance(value, bool))
        return dict(itertools.islice(shown, _MOST_FIGURES))

    def outcome(self, player: int) -> "Outcome":
        """How the finished game went for the player."""
        return self.game.outcome(self.state, player)

    def grid(self, player: int | None) -> Grid | None:
        """The board, or a player's view of it. With None the page shows `picture`, which takes far longer."""
        return None

    def picture(self, player: int | None) -> Array:
        return self.game.picture(self.state, player)

    def draw_cell(self, canvas: Canvas, look: Any) -> tuple[Color, float] | None:
        """Fill a square canvas with one of `grid`'s looks, when it first appears.

        With numbers, returns the colour of the cell's, and the place of its middle from 0 at the top to 1 below.
        """
        raise NotImplementedError("a story with a grid must draw its cells")

    def legend(self) -> Mapping[str, Hashable]:
        """Looks, by the words that explain them."""
        return {}
