"""A game's built-in players, in any seat of a batch, from outside its step."""

import copy
import functools
import operator
import weakref
from typing import TYPE_CHECKING, Any

import numpy as np

from playfield._engine.actions import leaves, row_of
from playfield._engine.compiler import Kernel
from playfield._engine.game import Game, Policy
from playfield._engine.layout import Array
from playfield._engine.masks import sample_legal
from playfield._engine.seats import GameDraws, Seat, Seated
from playfield._engine.table import Form, Turn
from playfield._util.params import checked_seed, unknown

if TYPE_CHECKING:
    from playfield._engine.batch import Batch

RANDOM = "random"

_experts: "weakref.WeakKeyDictionary[Batch, dict[tuple[str, int], list[Seated]]]" = weakref.WeakKeyDictionary()


def spelt_by(game: Game, name: object, what: str) -> str:
    """The game's own spelling of a built-in player's name."""
    known = dict.fromkeys((*game.bots, RANDOM))
    for each in known:
        if each.lower() == str(name).strip().lower():
            return each
    raise unknown(what, name, known)


def built_in(name: str, seat: Seat, seed: int | None) -> Seated:
    game = seat.game
    if name not in game.bots:
        return _AtRandom(seat, seed)
    if parts := game.parts_of(seat.index):
        seeds = (None if seed is None else seed + place for place in range(len(parts)))
        return Joined(
            seat, [built_in(name, Seat(seat.batch, part), own) for part, own in zip(parts, seeds, strict=True)]
        )
    if trained := game.trained_bot(name, seat.index):
        return trained.seated(seat, seed)
    if script := game.script(name, seat.index):
        return Script(seat, seed, script, game.bots.index(name))
    return _Policies(seat, seed, name)


def expert_actions(batch: "Batch", name: str, seed: int = 0) -> Any:
    """The player's action in each of the caller's seats of every game. It keeps its plans from call to call."""
    game, kept = batch.game, _experts.setdefault(batch, {})
    name, seed = key = spelt_by(game, name, "scripted player"), checked_seed(seed)
    if key not in kept:
        seats = (Seat(weakref.proxy(batch), index) for index in range(len(game.agents) or 1))
        kept[key] = [built_in(name, seat, seed + seat.index) for seat in seats]
    batch.require_started()
    games = np.arange(batch.size)
    actions = game.by_seat(lambda seat: game.actions_of(kept[key][seat].moves(games), seat))
    return batch.candidates.choices_for(actions) if batch.candidates else actions


class Script(Seated):
    """A compiled script: one call for the whole batch."""

    def __init__(self, seat: Seat, seed: int | None, script: Kernel, number: int) -> None:
        super().__init__(seat, seed)
        self.kernel, self.number = script, number
        self.form: Form = seat.own_form if seat.is_callers else True
        view, index = seat.view(self.form)
        self.width = view.game.move_width(index)
        self.kept = np.zeros(seat.size, seat.game.script_memory)
        moves = np.zeros((seat.size, self.width), view.io.actions.dtype)
        self._turns = Turn(np.full((seat.size, 1), number), np.zeros((seat.size, 4), np.uint32), self.kept, moves)

    def moves(self, games: Array) -> Array:
        (view, index), turns = self.seat.view(self.form), self._turns
        if self.rng:
            words = self.rng.bit_generator.random_raw((len(games), 2))
        else:
            words = GameDraws(view.states, games, self.seat.index).words(2)
        turns.rng[games] = words.view(np.uint32)
        self.kept[view.states.clock["steps"] == 0] = 0
        view.fill_for_seat(self.kernel, index, turns, games)
        return turns.move[games]


class _Policies(Seated):
    """A script in Python: a `Game.bot` for each episode of each game."""

    def __init__(self, seat: Seat, seed: int | None, name: str) -> None:
        self._name, self._form = name, seat.own_form
        self._opposed = bool(seat.game.opponent_names())  # The policy is then that of the game for all seats.
        super().__init__(Seat(seat.batch, seat.index, self._opposed), seed)
        self._policies: dict[int, Policy] = {}
        self._steps = np.zeros(seat.size, np.int64)  # when each policy was last asked

    def moves(self, games: Array) -> Array:
        (view, index), batch = self.seat.view(self._form), self.seat.batch
        others = range(len(view.game.agents)) or [self.seat.index]
        seen = [Seat(batch, seat, self._opposed).observations(self._form, games) for seat in others]
        steps, moves = batch.states.clock["steps"], []
        for game, *by_seat in zip(games.tolist(), *seen, strict=True):
            if game not in self._policies or not 0 < steps[game] >= self._steps[game]:
                seed = int((self.rng or self.seat.generator(game)).integers(2**63))
                own = batch.game_at(game) if self.seat.is_callers else view.game
                self._policies[game] = own.bot(self._name, seed)
            self._steps[game] = steps[game]
            action = self._policies[game](view.game.by_seat(by_seat.__getitem__), batch.state(game))
            moves.append(_numbers_in(view.game.of_seat(index, action), view.game.seat_space(index)))
        return np.stack(moves)

    def copy_memories(self, source: Seated | None, origins: Array, targets: Array) -> None:
        """A policy is a function, which cannot be copied, so it starts afresh."""
        for game in targets.tolist():
            self._policies.pop(game, None)


class _AtRandom(Seated):
    """Draws evenly among the legal actions."""

    def __init__(self, seat: Seat, seed: int | None) -> None:
        super().__init__(seat, seed)
        self._form = seat.own_form if seat.is_callers else True
        view, index = seat.view(self._form)
        self._space = copy.deepcopy(view.game.seat_space(index))

    def moves(self, games: Array) -> Array:
        masks, space, moves = self.seat.masks(self._form), self._space, []
        for game in games.tolist():
            rng = self.rng or self.seat.generator(game)
            if masks is None:
                space.seed(int(rng.integers(2**31)))
            action = space.sample() if masks is None else sample_legal(space, row_of(masks, game), rng)
            moves.append(_numbers_in(action, space))
        return np.stack(moves)


class Joined(Seated):
    def __init__(self, seat: Seat, parts: list[Seated]) -> None:
        super().__init__(seat, None)
        self.parts = parts

    def moves(self, games: Array) -> Array:
        return np.concatenate([part.moves(games) for part in self.parts], 1)


def _numbers_in(action: Any, space: Any) -> Array:
    return np.concatenate([np.ravel(functools.reduce(operator.getitem, path, action)) for path, _ in leaves(space)])
