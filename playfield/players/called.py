"""The user's own code as a player: a function of the observation, a class, or an object with `act`."""

import copy
import inspect
import random
import sys
import weakref
from collections.abc import Callable, Mapping
from typing import Any, cast

import numpy as np

from playfield._engine.actions import row_of
from playfield._engine.layout import Array
from playfield._engine.seats import Seat, Seated
from playfield._engine.seeds import reseed
from playfield._engine.table import Form
from playfield._util.params import unknown
from playfield.players.player import FIRST_GAME, Agent, Player, action_of, is_ours

_EXTRAS = ("info", "mask", "rng", "annotate")  # given besides the observation, to code that has such a parameter

# By the `id` of each of the user's objects, the seat that last began a game with the object itself.
_engaged: "weakref.WeakValueDictionary[int, _SeatedCode]" = weakref.WeakValueDictionary()


class Called(Player):
    """Code with the attribute `flat = True` gets `{"observation": ..., "action_mask": ...}` in the flat form.

    With False, "vector" or "candidates" it gets that form, and without the attribute, the environment's.
    """

    def __init__(self, code: Any, name: str | None = None) -> None:
        own_name = getattr(code, "id", None) or getattr(code, "__name__", type(code).__name__)
        super().__init__(name or str(own_name), name or code)
        self.code, self.flat = code, bool(_form_of(code))
        self.has_memory = inspect.isclass(code) or hasattr(code, "act") or hasattr(code, "reset")
        if not inspect.isclass(code):
            self.extras_of(code)

    def new_code(self) -> Any:
        try:
            return self.code() if inspect.isclass(self.code) else copy.deepcopy(self.code)
        except TypeError as error:
            raise ValueError(f"cannot make the agent {self.name}: {error}") from None

    def extras_of(self, code: Any) -> list[str]:
        try:
            signature = inspect.signature(getattr(code, "act", code))
            wanted = [extra for extra in _EXTRAS if extra in signature.parameters]
            signature.bind(None, **dict.fromkeys(wanted))
        except (TypeError, ValueError) as error:
            message = f"the agent {self.name} must take an observation, and may take info, mask, rng, annotate: {error}"
            raise ValueError(message) from None
        return wanted

    def call(self, code: Any, observation: Any, mask: Any, extras: Mapping[str, Any]) -> Any:
        if getattr(code, "flat", None) is True:
            observation = {"observation": observation, "action_mask": mask}
        try:
            return getattr(code, "act", code)(observation, **extras)
        except (ValueError, OSError) as error:
            if isinstance(self.given, str):  # A command would take these for bad input, and print no traceback.
                raise RuntimeError(f"the agent {self.name} failed") from error
            raise

    def seated(self, seat: Seat, seed: int | None, form: Form | None = None) -> Seated:
        """`form` takes the place of the environment's."""
        return _SeatedCode(self, seat, seed, seat.batch.form if form is None else form)

    def agent(self, env: Any, seed: int, seat: int = 0) -> Agent:
        """Each episode gets its own object and seeds the global generators, so it depends on no episode before it."""
        rng = np.random.default_rng(seed)
        random.seed(seed)
        np.random.seed(np.random.SeedSequence(seed).generate_state(4))
        if "torch" in sys.modules:
            sys.modules["torch"].manual_seed(seed % 2**63)
        code = self.new_code()
        _begin(code, rng)
        wanted, form = self.extras_of(code), _form_of(code) or False
        own = Seat(env.unwrapped.batch, seat) if is_ours(env) else None
        fits = own and own.batch.form in ((True, "bytes", "vector") if form is True else (form,))
        translated = own if form and not fits else None  # It gets another form than the caller's.

        def act(observation: Any, info: Mapping[str, Any]) -> Any:
            mask = _mask_in(env, own, form if translated else False) if form is True or "mask" in wanted else None
            extras = {"info": info, "mask": mask, "rng": rng, "annotate": own.annotate if own else lambda note: None}
            if translated:
                observation = translated.observations(form, FIRST_GAME)[0]
            action = self.call(code, observation, mask, {extra: extras[extra] for extra in wanted})
            return action_of(translated.move_of(action, form)[None], translated) if translated else action

        return act


class _SeatedCode(Seated):
    """Code that has a memory is copied for each game. A single game plays the user's own object, if that is free."""

    def __init__(self, player: Called, seat: Seat, seed: int | None, form: Form) -> None:
        super().__init__(seat, seed)
        sample = player.new_code() if inspect.isclass(player.code) else player.code
        flat = _form_of(sample)
        self._player, self._wanted = player, player.extras_of(sample)
        self._form, self._needs_mask = form if flat is None else flat, flat is True or bool(self._wanted)
        seat.view(self._form)  # This refuses a form that the game cannot give.
        if player.has_memory:
            self.kept = [sample if seat.size == 1 and seed is None else None] * seat.size

    def begin(self, games: Array) -> None:
        self._take_up(games, _begin)

    def resume(self, games: Array) -> None:
        self._take_up(games, reseed)

    def end(self, games: Array) -> None:
        if _engaged.get(id(self._player.code)) is self:
            del _engaged[id(self._player.code)]

    def moves(self, games: Array) -> Array:
        seat, form, player, moves = self.seat, self._form, self._player, []
        if self.kept:  # It may have been seated in the middle of an episode.
            self.begin(games[[self.kept[game] is None for game in games.tolist()]])
        masks = seat.masks(form) if self._needs_mask else None
        infos = seat.infos(form, games) if "info" in self._wanted else [{}] * len(games)
        for game, observation, info in zip(games.tolist(), seat.observations(form, games), infos, strict=True):
            mask = None if masks is None else row_of(masks, game)
            extras = {"info": info if mask is None else info | {"action_mask": mask}, "mask": mask}
            extras["annotate"] = seat.annotate
            if "rng" in self._wanted:
                extras["rng"] = self.rng or seat.generator(game)
            code = self.kept[game] if self.kept else player.code
            action = player.call(code, observation, mask, {extra: extras[extra] for extra in self._wanted})
            try:
                moves.append(seat.move_of(action, form, game))
            except ValueError as error:
                where = f"the opponent {player.name!r} in seat {seat.index}"
                raise ValueError(f"{where} returned a malformed action: {error}") from None
        return np.stack(moves)

    def _take_up(self, games: Array, prepare: Callable[[Any, np.random.Generator], None]) -> None:
        for game in games.tolist() if self.kept else ():
            if self.kept[game] is None or self._is_busy_elsewhere(self.kept[game]):
                self.kept[game] = self._player.new_code()
            elif self.kept[game] is self._player.code:
                _engaged[id(self._player.code)] = self
            own = np.random.default_rng(self.rng.integers(2**63)) if self.rng else self.seat.generator(game)
            prepare(self.kept[game], own)

    def _is_busy_elsewhere(self, code: Any) -> bool:
        """As when `SyncVectorEnv` hands one object to each of its games."""
        other = _engaged.get(id(code), self)
        clock = other.seat.batch.states.clock[0]
        return other is not self and not (clock.terminated or clock.truncated)


def _form_of(code: Any) -> Form | None:
    form = getattr(code, "flat", None)
    if isinstance(form, str) and form not in (named := ("vector", "candidates")):
        raise unknown("form", form, named)
    return cast(Form, form) if isinstance(form, bool | str) else None


def _begin(code: Any, rng: np.random.Generator) -> None:
    reseed(code, rng)
    if hasattr(code, "reset"):
        code.reset()


def _mask_in(env: Any, seat: Seat | None, flat: Form) -> Any:
    if seat is None:
        return env.unwrapped.action_masks() if hasattr(env.unwrapped, "action_masks") else None
    masks = seat.masks(flat or seat.batch.form)
    return None if masks is None else row_of(masks, 0)
