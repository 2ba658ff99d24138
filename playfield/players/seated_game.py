"""A game that has opponents: the parameter `opponents`, and its built-in players from Python."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from gymnasium import spaces

from playfield._engine.actions import ActionReader
from playfield._engine.batch import Batch
from playfield._engine.game import Game, Policy
from playfield._engine.layout import copy_by_name
from playfield._engine.scripts import built_in, spelt_by
from playfield._engine.seats import Seat
from playfield._engine.table import Form
from playfield._util.params import checked_seed, player_names, refused
from playfield.players import checkpoints
from playfield.players.built_in import BuiltIn
from playfield.players.names import Recorded, player_for
from playfield.players.player import FIRST_GAME, Player, action_of
from playfield.players.trained import Trained

CHAMPION = "champion"
OUTSIDE = "python"  # in a config's `opponents`: any player who is asked between the steps
MOST_OPPONENTS = 1000


class SeatedGame(Game):
    """The base of a game that has opponents. It says how many there are, and how to see it from their seats.

    Its config has the field `opponents`, which holds for each either one of `scripts` or `OUTSIDE`. The moves of those
    outside follow the caller's action in the row that `play` is given, in the order of their seats.
    """

    scripts: ClassVar[tuple[str, ...]] = ()  # those of `bots` that `play` runs by itself when they are opponents
    object_parameters: ClassVar[tuple[str, ...]] = ()  # those that hold Python objects, and so are not in the config

    def __init__(self, config: Any, objects: Mapping[str, Any] | None = None) -> None:
        """`objects` has the values of `object_parameters`, and under "opponents" the players."""
        super().__init__(config)
        self.objects, count = dict(objects or {}), self.seat_count - (len(self.agents) or 1)
        players = self.objects.get("opponents") or tuple(map(self._player, self.default_opponents() if count else ()))
        if not count and "opponents" in config.changed():
            raise ValueError("there are no opponents here: the caller plays every seat")
        if count and len(players) not in (1, count):
            raise refused("opponents", f"one for all, or a list of {count}", [player.name for player in players])
        self.seated: tuple[Player, ...] = players * (count // len(players)) if count else ()  # from seat 1 on
        self.outsiders = {
            seat: player
            for seat, player in enumerate(self.seated, 1)
            if not (self.is_script(player) or isinstance(player, Recorded))
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_pickle, (self.to_pickle(),)

    # What a game fills in

    @classmethod
    def respelt(cls, params: dict[str, Any]) -> dict[str, Any]:
        """The parameters, or some changes to them, with any other names for the opponents turned into `opponents`."""
        return params

    @classmethod
    def config_from(cls, params: dict[str, Any]) -> Any:
        return cls.config_class.build(params)

    def default_opponents(self) -> tuple[str, ...]:
        return player_names("opponents", self.config.opponents)

    def opponents_view(self, seat: int, flat: Form) -> tuple[Game, int]:
        """`view_for` a seat that the caller does not have: as a rule, the game whose caller plays every seat."""
        raise NotImplementedError

    def champion_file(self, seat: int) -> Path:
        """The checkpoint that plays this seat as "champion", if that is among `bots`."""
        raise NotImplementedError

    # Parameters

    @classmethod
    def from_params(cls, params: Mapping[str, Any]) -> Self:
        return cls._made_of(cls.respelt(dict(params)))

    def with_params(self, changes: Mapping[str, Any]) -> Self:
        if fixed := changes.keys() & set(self.object_parameters):
            raise ValueError(f"{fixed.pop()} cannot be changed: give it to make()")
        return self._made_of(self._values() | self.respelt(dict(changes)))

    def arguments(self) -> dict[str, Any]:
        found = super().arguments() | dict.fromkeys(self.object_parameters) | self.objects
        if self.seated:
            given = tuple(player.given for player in self.objects.get("opponents") or self.seated[:1])
            found["opponents"] = given[0] if len(given) == 1 else given
        return found

    def to_pickle(self) -> dict[str, Any]:
        values = self._values()
        if "opponents" in self.objects:
            values["opponents"] = [player.to_pickle() for player in self.objects["opponents"]]
        return values

    @classmethod
    def from_pickle(cls, stored: Any) -> Self:
        return cls.from_params(cls.stored_params(stored))

    def _values(self) -> dict[str, Any]:
        """The arguments that would make this game again, with the very same players."""
        values = Game.arguments(self) | self.objects
        return values if values.get("opponents", True) else values | {"opponents": None}

    @classmethod
    def _made_of(cls, params: dict[str, Any]) -> Self:
        objects = {name: params.pop(name) for name in cls.object_parameters if name in params}
        if (given := params.pop("opponents", None)) is not None:
            listed = isinstance(given, list | tuple) or (isinstance(given, np.ndarray) and given.ndim > 0)
            if listed and not 1 <= len(given) <= MOST_OPPONENTS:
                raise refused("opponents", "one player for all, or a list with one for each", given)
            objects["opponents"] = players = tuple(map(cls._player, given if listed else [given]))
            params["opponents"] = tuple(player.name if cls.is_script(player) else OUTSIDE for player in players)
        return cls(cls.config_from(params), objects)

    @classmethod
    def _player(cls, given: Any) -> Player:
        name = given.strip().lower() if isinstance(given, str) else None
        return BuiltIn(name) if name in cls.scripts else player_for(given)

    # Players

    @classmethod
    def is_script(cls, player: Player) -> bool:
        return isinstance(player, BuiltIn) and player.name in cls.scripts

    def view_for(self, seat: int, flat: Form) -> tuple[Game, int]:
        if seat >= (len(self.agents) or 1):
            return self.opponents_view(seat, flat)
        return self if flat == self.config.flat else self.with_params({"flat": flat}), seat

    def opponent_names(self) -> tuple[str, ...]:
        return tuple(player.label for player in self.seated)

    @property
    def has_replies(self) -> bool:
        """Whether a row has columns for the opponents' moves."""
        return not all(map(self.is_script, self.seated))

    def reply_space(self) -> Any:
        """The space of those columns, or None."""
        if not self.has_replies:
            return None
        views = {f"{seat:04}": self.view_for(seat, True) for seat in range(1, self.seat_count)}
        return spaces.Dict({key: game.seat_space(seat) for key, (game, seat) in views.items()})

    def action_reader(self, size: int) -> ActionReader:
        return ActionReader(self.action_space, size, self.reply_space())

    def trained_bot(self, name: str, seat: int) -> Player | None:
        return _shipped(self.champion_file(seat)) if name == CHAMPION else None

    def bot(self, name: str, seed: int) -> Policy:
        """It answers for each of the caller's seats, from a copy of the state."""
        name, seed, batch = spelt_by(self, name, "scripted player"), checked_seed(seed), Batch(self)
        batch.started = True
        seated = [built_in(name, Seat(batch, seat), seed + seat) for seat in range(len(self.agents) or 1)]

        def act(observation: Any, state: Any) -> Any:
            for spare, given in zip(batch.states, state, strict=True):
                copy_by_name(np.asarray(given)[None], spare)
            return self.by_seat(lambda seat: action_of(seated[seat].moves(FIRST_GAME), seated[seat].seat))

        return act


@functools.cache
def _shipped(path: Path) -> Trained:
    return Trained(checkpoints.load(path), CHAMPION)
