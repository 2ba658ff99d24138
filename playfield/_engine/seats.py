"""A seat in every game of a batch, and what plays in one."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from playfield._engine.game import Game
from playfield._engine.games import Games, View
from playfield._engine.layout import Array
from playfield._engine.notes import Note
from playfield._engine.table import Form

if TYPE_CHECKING:
    from playfield._engine.batch import Batch


class Seat:
    """All that a player may ask of a batch. The caller's seats count from 0, and its opponents' follow them.

    A `form` is a value of the parameter `flat`. A player can have any, whichever the batch's caller has.
    """

    def __init__(self, batch: "Batch", index: int, as_opponent: bool = False) -> None:
        self.batch, self.index, self.size = batch, index, batch.size
        self.is_callers = index < (len(batch.game.agents) or 1) and not as_opponent

    @property
    def flat_form(self) -> Form:
        """The flat form that is cheapest to get."""
        return self.batch.form if self.is_callers and self.batch.form in (True, "bytes") else True

    @property
    def own_form(self) -> Form:
        """The caller's form, for a player who makes the game's own moves and so has no use for candidates."""
        return True if self.batch.candidates else self.batch.form

    @property
    def game(self) -> Game:
        return self.batch.game

    def is_native(self, form: Form) -> bool:
        """Whether the batch itself serves this seat in this form."""
        return self.is_callers and form == self.batch.form

    def view(self, form: Form) -> tuple[Games, int]:
        """The games in this form, and the number that this seat has in them."""
        if self.is_native(form):
            return self.batch, self.index
        view = self.batch.view(self.index, form)
        return view, view.seat

    def observations(self, form: Form, games: Array | None = None) -> Any:
        """A batch of all games' observations, or a list of those of `games`."""
        view, seat = self.view(form)
        buffers, first = (view.look(), 0) if isinstance(view, View) else (self.batch.look(), seat * self.size)
        if not self.is_callers:
            buffers = self.game.shown_to_opponent(buffers, self.index)
        select = view.observations.select
        if games is None:
            return select(buffers, slice(first, first + self.size))
        return [select(buffers, first + game) for game in games.tolist()]

    def masks(self, form: Form) -> Any:
        """A row for each game, or None if every action is legal."""
        view, seat = self.view(form)
        if view.candidates:
            return view.candidates.masks()
        return view.game.of_seat(seat, view.masks(slice(None))) if view.game.kernels.mask else None

    def infos(self, form: Form, games: Array) -> list[dict[str, Any]]:
        view, seat = self.view(form)
        views = view.game.info(view.states)
        own = views.get(view.game.agents[seat], {}) if view.game.agents else views
        return [plain_row(own, game) for game in games.tolist()]

    def move_of(self, action: Any, form: Form, game: int = 0) -> Array:
        """Check one game's action in this form, and return it as a move."""
        view, seat = self.view(form)
        return view.candidates.move_of(action, game) if view.candidates else np.ravel(view.game.move_of(action, seat))

    def annotate(self, note: Note) -> None:
        """Keep a note on the seat's next move, if the episode is being recorded."""
        self.batch.annotate(self.index, note)

    def generator(self, game: int) -> np.random.Generator:
        """Random numbers that follow from a game's own stream and its clock, which stay as they are."""
        states = self.batch.states
        words = [*states.rng[game].tolist(), states.clock[game].steps, *self.game.seat_entropy(self.index)]
        return np.random.default_rng(words)


class Seated(ABC):
    """A player in a `Seat`. Without a `seed`, what it draws must follow from each game's own random stream."""

    kept: Any = None  # what it remembers: a list or an array with an entry for each game
    rng: np.random.Generator | None = None

    def __init__(self, seat: Seat, seed: int | None) -> None:
        self.seat = seat
        if seed is not None:
            self.rng = np.random.default_rng(seed)

    @abstractmethod
    def moves(self, games: Array) -> Array:
        """A move for each of these games, which are in ascending order: the numbers of its flat action, in a row."""

    def begin(self, games: Array) -> None:
        """These games have begun an episode."""

    def resume(self, games: Array) -> None:
        """These games have been restored from snapshots."""

    def end(self, games: Array) -> None:
        """The player leaves these games."""

    def copy_memories(self, source: "Seated | None", origins: Array, targets: Array) -> None:
        """In the games `targets`, remember what `source` does in `origins`. Without one, start afresh."""
        if isinstance(self.kept, list):
            copies = [source and copy.deepcopy(source.kept[game]) for game in origins.tolist()]
            for game, memory in zip(targets.tolist(), copies, strict=True):
                self.kept[game] = memory
        elif self.kept is not None:
            self.kept[targets] = source.kept[origins] if source else 0


class GameDraws:
    """Random numbers for a whole batch, whose row for each game is a SplitMix64 hash of that game's own numbers."""

    _GOLDEN, _FIRST, _SECOND = np.array([0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB], np.uint64)

    def __init__(self, states: Any, games: Array, seat: int) -> None:
        low, high = np.ascontiguousarray(states.rng[games]).view(np.uint64).T
        counts = (states.clock["steps"][games] * 64 + seat).astype(np.uint64)
        self._keys = self._mixed(low ^ self._mixed(high + counts * self._GOLDEN))

    def words(self, count: int) -> Array:
        """Of 64 bits each."""
        return self._mixed(self._keys[:, None] + np.arange(count, dtype=np.uint64) * self._GOLDEN)

    def gumbel(self, size: tuple[int, int]) -> Array:
        return -np.log(-np.log(self._uniform(size[1])))

    def normal(self, means: Array, spread: Array) -> Array:
        radius, angle = np.split(self._uniform(2 * means.shape[1]), 2, 1)
        return means + spread * np.sqrt(-2 * np.log(radius)) * np.cos(2 * np.pi * angle)

    def _uniform(self, count: int) -> Array:
        bits = self.words((count + 1) // 2)
        return ((bits.view(np.uint32)[:, :count] >> 9).astype(np.float32) + 0.5) * 2.0**-23

    def _mixed(self, bits: Array) -> Array:
        bits = (bits ^ (bits >> 30)) * self._FIRST
        bits = (bits ^ (bits >> 27)) * self._SECOND
        return bits ^ (bits >> 31)


def plain_row(views: Mapping[str, Any], game: int) -> dict[str, Any]:
    """One game's `info`, copied out of the views of a whole batch."""

    def plain(view: Any) -> Any:
        if isinstance(view, dict):
            return plain_row(view, game)
        return view.item(game) if view.ndim == 1 else view[game].copy()

    return {key: plain(view) for key, view in views.items()}
