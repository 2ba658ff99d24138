"""What a game tells the engine about itself. Every API class is built from one `Game`."""

import dataclasses
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from gymnasium import Space

from playfield._engine.actions import ActionReader
from playfield._engine.compiler import Kernel
from playfield._engine.layout import MAP, Array, Layout
from playfield._engine.loop import do_nothing
from playfield._engine.maps import MAP_FIELD, MapSource, parsed_pool
from playfield._engine.masks import MaskLayout, sample_legal
from playfield._engine.table import Table
from playfield._util.map_params import MAP_PARAMETERS, MapParams
from playfield._util.params import Params, unknown

Policy = Callable[[Any, Any], Any]  # (observation, state) -> action
NO_SETUP = np.zeros(0, np.int64)  # the `setup` of a reset that has no options


class Kernels(NamedTuple):
    """A game's compiled functions. Each works on one game."""

    start: Kernel  # (state, rules, setup): begin an episode on a zeroed state; `setup` is `Game.setup`'s result
    play: Kernel  # (state, rules, action, rewards): one step; raises `clock.steps`, may set `clock.terminated`
    observe: Kernel  # (state, rules, seat, out): write every element of the seat's observation
    is_sound: Kernel  # (state, rules) -> bool: can this restored state be played without leaving an array?
    mask: Kernel | None = None  # (state, rules, out): write every element of the row of `Game.mask_layout`
    idle: Kernel = do_nothing  # (state, rules): write the scratch report for a reset or a step after the end
    imagine: Kernel | None = None  # (state, rules, seat): redraw all that the seat has not seen, from `state.rng`


class Outcome(NamedTuple):
    """How a finished game went for one seat, and why."""

    result: Literal["win", "loss", "draw"] | None  # None in a game that has no winner
    reason: str

    def __str__(self) -> str:
        return f"{self.result}: {self.reason}" if self.result else self.reason


class Game(Table, ABC):
    """One set of parameters, and all that follows from them. It holds no game in progress.

    With `agents` the caller plays several seats: the two spaces are `Dict`s keyed by agent, and so is `info`.
    """

    name: str  # the window's title, and the game's name in snapshots
    config_class: ClassVar[type[Params]]
    state_version: ClassVar[int] = 1  # rises when the saved fields of the state change; see `migrate`
    view_parameters: ClassVar[tuple[str, ...]] = ("flat",)  # a snapshot loads whatever their values
    compact_flat: ClassVar[bool | str] = True  # the config's `flat` under `flat="bytes"`, and under `flat="vector"`
    reset_options: ClassVar[tuple[str, ...]] = ()
    other_parameters: ClassVar[tuple[str, ...]] = ()  # those of `arguments` that the config does not have

    kernels: Kernels
    layout: Layout
    rules: Any  # the parameters as the kernels read them: a named tuple of records and arrays
    observation_space: Space[Any]
    action_space: Space[Any]
    observation_class: Any = None  # for a `Dict`: the named tuple in which `observe` gets the leaves, by key
    fogged_players: tuple[str, ...] = ()  # the names of the players whose own view `picture` can draw
    pays_opponents: bool = False  # whether `play` writes a reward for every seat, the opponents' too
    mask_in_info: bool = False  # whether `info` has the action mask in a face that does not add it by default
    passes_out_of_range: bool = False  # whether the rules take an integer outside the action space as a pass
    return_range: tuple[float, float] = (-math.inf, math.inf)  # of an episode, where it is known; intervals keep to it
    map_source: MapSource | None = None  # see `choose_maps`

    def __init__(self, config: Any) -> None:
        self.config = config

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.config,)

    @classmethod
    def from_params(cls, params: Mapping[str, Any]) -> Self:
        return cls(cls.config_class.build(params))

    @classmethod
    def stored_params(cls, stored: Mapping[str, Any]) -> dict[str, Any]:
        """Today's parameters for those in a file of an earlier release. See `Params.stored_params`."""
        return cls.config_class.stored_params(stored)

    @property
    def max_steps(self) -> int | None:
        return self.config.max_steps

    def params(self) -> dict[str, Any]:
        """Every parameter, as JSON values from which `from_params` makes this game again."""
        return dict(vars(self.config))

    def arguments(self) -> dict[str, Any]:
        """The parameters as a caller gives them: what `env.name` reads, and `with_params` may change."""
        return {field.name: getattr(self.config, field.name) for field in dataclasses.fields(self.config)}

    def with_params(self, changes: Mapping[str, Any]) -> Self:
        """This game with other values for some of its `arguments`."""
        return type(self)(self.config_class.build({**vars(self.config), **changes}))

    def to_pickle(self) -> Any:
        """What a pickled environment stores of this game: plain data, and the user's own objects."""
        return dict(vars(self.config))

    @classmethod
    def from_pickle(cls, stored: Any) -> Self:
        return cls(cls.config_class(**cls.stored_params(stored)))

    def earlier_layout(self, version: int) -> Layout:
        """How a state of an earlier `state_version` was stored. By default, without the fields added `since`."""
        return self.layout.at_version(version)

    def migrate(self, old: Any, state: Any, version: int) -> None:
        """Complete a `state` that is restored from the `old` one. What has the same name is copied, the rest zero."""

    def identity(self) -> dict[str, Any]:
        """The parameters that a snapshot must share with this game, as JSON values."""
        return self._of_the_rules(self.config.changed())

    def _of_the_rules(self, params: Mapping[str, Any]) -> dict[str, Any]:
        others = (*self.view_parameters, *MAP_PARAMETERS)
        return {name: value for name, value in params.items() if name not in others}

    def choose_maps(self, option: str | None = None, seed: int | None = None, repeats: bool = False) -> None:
        """Call this last in `__init__`, for a `Config` that extends `MapParams`, or to have a default `seed`.

        `option` is that of `reset` which takes a map's text. `seed` stands in for that of the first reset, and fixes
        the maps of later ones that have none: a series, or with `repeats` the first again. Whatever `start` draws
        counts as the map.
        """
        config = self.config if isinstance(self.config, MapParams) else MapParams()
        if config.maps and option is None:
            raise ValueError(f"{self.name} takes no maps of your own")
        reader = type(self), repr(self._of_the_rules(vars(config)))
        setups = parsed_pool(config.maps, lambda text: self.setup({str(option): text}), reader) if config.maps else ()
        if config.map_numbers or seed is not None:
            self.map_source = MapSource(config.map_numbers, setups, seed, repeats and seed is not None)
            if self.map_source.has_series:
                self.layout = Layout(self.layout.state_class, **self.layout.fields, **{MAP: MAP_FIELD})

    def unseen_starts(self) -> dict[str, Any]:
        """Where all seeds draw from the same few starts: parameters under which each has a new one, if any do."""
        return {}

    def setup(self, options: Mapping[str, Any]) -> Array:
        """Check the options of `reset`, and encode them as int64 for `start`. Unknown options are ignored."""
        return NO_SETUP

    def info(self, states: Any) -> dict[str, Any]:
        """The shape of `info`: nested dicts of views into `states`, each with a row for each game."""
        return {}

    def action_reader(self, size: int) -> ActionReader:
        return ActionReader(self.action_space, size)

    def mask_layout(self) -> MaskLayout:
        return MaskLayout(self.action_space)

    def empty_action(self) -> Any:
        """The action that does nothing."""
        raise NotImplementedError(f"{self.name} has no action that does nothing")

    def random_action(self, masks: Any, rng: np.random.Generator) -> Any:
        """An action drawn among those that `masks` allows."""
        return sample_legal(self.action_space, masks, rng)

    def bot(self, name: str, seed: int) -> Policy:
        """One of `bots`. It draws from `seed` and leaves the state as it is."""
        raise unknown("scripted player", name, self.bots)

    def is_out(self, state: Any, seat: int) -> bool:
        """Whether the seat has left a game that the others play on."""
        return False

    def measures(self, state: Any, seat: int) -> dict[str, float]:
        """The game's own figures of a finished episode, for `playfield eval`. One that does not apply is left out."""
        return {}

    @abstractmethod
    def outcome(self, state: Any, seat: int) -> Outcome:
        """How a finished game went for the seat."""

    @abstractmethod
    def picture(self, state: Any, player: int | None = None) -> Array:
        """The game as RGB pixels. Where there is fog, `player` selects that player's view."""

    @abstractmethod
    def text(self, state: Any) -> str:
        """The game as lines of text."""
