"""The player `search`: it tries a few moves in forks of the position, and lets its guide play each of them out."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces

from playfield._engine import limits
from playfield._engine.candidates import encoder_of
from playfield._engine.encoder import Encoder
from playfield._engine.game import Game
from playfield._engine.games import Games
from playfield._engine.layout import NO_LIMIT, Array
from playfield._engine.notes import Note
from playfield._engine.scripts import RANDOM, Joined, Script, built_in
from playfield._engine.seats import Seat, Seated
from playfield._util.params import Check, integer, number, unknown
from playfield.players.forks import Futures, Position, playout
from playfield.players.halving import ROUNDS, clearly_best, weigh
from playfield.players.names import SEARCH, player_for
from playfield.players.opinions import SHOWN
from playfield.players.player import Player

_NUMBERS: dict[str, Check] = {
    "playouts": integer(2 * ROUNDS, limits.MAX_GAMES),
    "depth": integer(0, NO_LIMIT),
    "interval": integer(1, NO_LIMIT),
    "margin": number(0, 1000),
}
_PLAYERS = ("guide", "opponents")
_DRAWS = 24  # random moves, in a game that has no candidates


class Search(Player):
    """An option that is left out is as the game's `search_hints` have it. `docs/planning.md` lists them."""

    flat = True

    def __init__(self, **options: Any) -> None:
        for name in options.keys() - {*_NUMBERS, *_PLAYERS}:
            raise unknown("option of search", name, [*_NUMBERS, *_PLAYERS])
        self.numbers = {name: check(name, options[name]) for name, check in _NUMBERS.items() if name in options}
        self.players = {name: player_for(options[name]) for name in _PLAYERS if name in options}
        spelt = self.numbers | {name: player.name for name, player in self.players.items()}
        name = SEARCH + "?" * bool(spelt) + "&".join(f"{name}={value}" for name, value in spelt.items())
        super().__init__(name, name if all(isinstance(each.given, str) for each in self.players.values()) else self)

    @classmethod
    def named(cls, name: str) -> "Search":
        """From `search`, or `search?playouts=1024&guide=hunter`."""
        pairs = (option.partition("=") for option in name.partition("?")[2].split("&") if option.strip())
        options = {key.strip().lower(): value.strip() for key, _, value in pairs}
        return cls(**{key: _number_in(value) if key in _NUMBERS else value for key, value in options.items()})

    def seated(self, seat: Seat, seed: int | None) -> Seated:
        if parts := seat.game.parts_of(seat.index):
            return Joined(seat, [self.seated(Seat(seat.batch, part), seed) for part in parts])
        return _Searcher(self, seat, seed)


def candidate_moves(encoder_class: Callable[[Game, int], Encoder]) -> Callable[[Games, int, int], Array]:
    """For `SearchHints.moves`: those among which an encoder with a `Discrete` choice lets a network choose."""

    def moves(batch: Games, seat: int, index: int) -> Array:
        encoder = encoder_class(batch.game, seat)
        encoded = encoder.encode(batch, None)
        choices = np.flatnonzero(encoded["mask"][index]) if "mask" in encoded else np.arange(encoder.outputs)
        return encoder.decode({key: rows[np.full(len(choices), index)] for key, rows in encoded.items()}, choices)

    return moves


class _Unheard(Seat):
    """A guide's notes would be on another scale than the search's."""

    def annotate(self, note: Note) -> None:
        pass


class _Searcher(Seated):
    def __init__(self, search: Search, seat: Seat, seed: int | None) -> None:
        super().__init__(seat, seed)
        view, index = seat.view(seat.own_form if seat.is_callers else True)
        self._flat = view.game.config.flat or isinstance(view.game.seat_space(index), spaces.Dict)
        self._hints = view.game.search_hints(index)._replace(**search.numbers)
        encoder_class = encoder_of(seat.game.name)
        self._listed = self._hints.moves or (encoder_class and candidate_moves(encoder_class))
        self._guide = search.players.get("guide") or player_for(self._hints.guide)
        self._opponents = search.players.get("opponents")
        self._first = self._guide.seated(_Unheard(seat.batch, seat.index), seed)
        self.kept = self._first.kept
        self._futures: dict[Game, Futures] = {}

    def moves(self, games: Array) -> Array:
        """A script takes its plan into the playouts. Where it is overruled, the plan stays as it was."""
        plans = self.kept[games] if isinstance(self._first, Script) else None
        moves, steps = self._first.moves(games), self.seat.batch.states.clock["steps"]
        for place in np.flatnonzero(steps[games] % self._hints.interval == 0):
            best = self._best(int(games[place]), moves[place], None if plans is None else plans[place])
            if plans is not None and (best != moves[place]).any():
                self.kept[games[place]] = plans[place]
            moves[place] = best
        return moves

    def begin(self, games: Array) -> None:
        self._first.begin(games)

    def resume(self, games: Array) -> None:
        self._first.resume(games)

    def end(self, games: Array) -> None:
        self._first.end(games)

    def _best(self, game: int, first: Array, plan: Array | None) -> Array:
        hints, seed = self._hints, int((self.rng or self.seat.generator(game)).integers(2**60))
        moves = self._worth_trying(game, first, seed)[: hints.playouts // ROUNDS]
        if len(moves) == 1:
            return first
        position = Position(self.seat.batch, self.seat.index, game, self._flat)
        futures = self._futures_of(position)
        seat = getattr(futures, "seat", 0)

        def go_on(futures: Futures) -> Array:
            totals = playout(futures.batch, self._guide, hints.depth, getattr(futures, "others", None), plan)
            returns = futures.batch.game.of_seat(seat, totals)
            return returns + hints.value(futures.batch, seat) if hints.value else returns

        left, returns = weigh(position, futures, futures.batch.game.actions_of(moves, seat), go_on, seed)
        best = clearly_best(returns, hints.margin)
        if self.seat.batch.recorders:
            self.seat.annotate(Note(returns[best].mean(), _shares(moves[left], returns, best)))
        return moves[left[best]]

    def _worth_trying(self, game: int, first: Array, seed: int) -> Array:
        """The guide's move, and then the others, each once."""
        if self._listed:
            others = self._listed(*self.seat.view(self.seat.flat_form), game)
        else:
            drawing = built_in(RANDOM, self.seat, seed)
            others = np.array([drawing.moves(np.array([game])) for _ in range(_DRAWS)])
        moves = np.concatenate([first[None], np.reshape(others, (-1, len(first)))]).astype(first.dtype)
        return moves[np.sort(np.unique(moves, axis=0, return_index=True)[1])]

    def _futures_of(self, position: Position) -> Futures:
        """It knows the scripts that are among the game's parameters. It takes any other opponent to be its guide."""
        game, opponents = position.game, self._opponents
        if game not in self._futures:
            shared = game.planning_view(position.seat, self._flat)[0].agents
            if opponents is None and (shared or game.outsiders or not self.seat.is_callers):
                opponents = self._guide
            in_play = set(map(self.seat.batch.game_at, range(self.seat.size)))
            self._futures = {each: futures for each, futures in self._futures.items() if each in in_play}
            self._futures[game] = position.fork(self._hints.playouts // ROUNDS, seed=0, opponents=opponents)
            self._futures[game].batch.io.observing[0] = False
        return self._futures[game]


def _shares(moves: Array, returns: Array, best: int) -> list[tuple[tuple[float, ...], float]]:
    """The leading moves, each with the share of the worlds in which it did best. A tie goes to the one chosen."""
    order = sorted(range(len(moves)), key=lambda row: (row != best, -returns[row].mean()))[:SHOWN]
    wins = np.bincount(returns[order].round(9).argmax(0), minlength=len(order)) / returns.shape[1]
    return [(tuple(move), share) for move, share in zip(moves[order].tolist(), wins.tolist(), strict=True)]


def _number_in(text: str) -> float | str:
    """Anything else is left for the option's check to refuse."""
    try:
        return float(text)
    except ValueError:
        return text
