"""A ROM with its rules and parameters, as the engine's `Game`."""

import base64
import dataclasses
import hashlib
import math
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from gymnasium import spaces

from playfield.envs import Game, Kernels, Outcome, Policy
from playfield.kernels import Array, Record, do_nothing, filled
from playfield.plugin import optional, unknown
from pyboyenv import STAR_CATCH, bots, buttons, observe, play, referee, render
from pyboyenv.addresses import Names
from pyboyenv.config import VIEW, Config, checked_path
from pyboyenv.memory import Memory
from pyboyenv.rom import Rom
from pyboyenv.rule_file import rule_set
from pyboyenv.rules import NEW, Rule
from pyboyenv.saving_internals import Loader, MachineState
from pyboyenv.snapshots import NAME, STATE_VERSION, on_machine_of, starts_of
from pyboyenv.state import SETTINGS, LiveGame, Observation, Rules, layout

_FIXED = ("game", "rules", "values", "symbols", "reward_fn", "info")
STAR_CATCH_DICE = [0xC020, 0xC021]  # `chance` in starcatch.c


class GameBoy(Game):
    name = NAME
    state_version = STATE_VERSION
    config_class = Config

    def __init__(self, config: Config, rom: Rom | None = None, start: Any = None, symbols: Any = None) -> None:
        """The last three stand in for the files that `config` names. `start` is PyBoy's state, or `starts`."""
        machines = [(start, {})] if isinstance(start, bytes) else start or []
        starts = [saved for saved, _ in machines] or config.starts
        self.rom = on_machine_of(rom or Rom.read(config.game or STAR_CATCH), starts)
        self.loader = Loader(self.rom)
        self.names = Names(config.values, symbols or {})
        self.memory = Memory(self.rom, self.names)
        self._is_star_catch = self.rom.data == STAR_CATCH.read_bytes()
        self.bots = ("catcher",) if self._is_star_catch else ()
        self._start_at(machines or starts_of(config, self.loader))
        self._configure(dataclasses.replace(config, rules=config.rules or ()))
        self._make_spaces()

    @classmethod
    def from_params(cls, params: Mapping[str, Any]) -> Self:
        rules, values = params.get("rules"), params.get("values")
        if rules is None:
            rules = STAR_CATCH.with_suffix(".toml") if params.get("game") is None else ()
        symbols = optional(checked_path)("symbols", params.get("symbols"))
        rules, names = rule_set(rules, () if values is None else values, symbols)
        return cls(Config.build({**params, "rules": rules, "values": names.values}), symbols=names.symbols)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_pickle, (self.to_pickle(),)

    def __setstate__(self, stored: dict[str, Any]) -> None:
        """A pickle of version 1 holds the attributes."""
        GameBoy.__init__(self, stored["config"], stored["rom"], stored["start"])
        self.observation_space, self.action_space = stored["observation_space"], stored["action_space"]

    def to_pickle(self) -> Any:
        """A copy carries the ROM, the start states and the symbols, so it needs none of the files."""
        params = self.params() | {"symbols": self.config.symbols, "reward_fn": self.config.reward_fn}
        rom, starts = {"path": self.rom.path, "data": self.rom.data}, [tuple(each) for each in self.starts]
        return {"params": params, "rom": rom, "start": starts, "symbols": self.names.symbols}

    @classmethod
    def from_pickle(cls, stored: Any) -> Self:
        return cls(Config(**stored["params"]), Rom(**stored["rom"]), stored["start"], stored.get("symbols"))

    def with_params(self, changes: Mapping[str, Any]) -> Self:
        config = Config.build({**vars(self.config), **{name: changes[name] for name in changes.keys() - {*_FIXED}}})
        if fixed := sorted(changes.keys() & {*_FIXED}):
            raise ValueError(f"{fixed[0]} cannot be changed: give it to make(), or call set_reward_rule")
        if shaping := [name for name in VIEW if getattr(config, name) != getattr(self.config, name)]:
            raise ValueError(f"{shaping[0]} cannot be changed, because it shapes the spaces: give it to make()")
        game = object.__new__(type(self))
        vars(game).update(vars(self))
        if changes.keys() & {"initial_state", "save_file"}:
            if on_machine_of(self.rom, config.starts).color != self.rom.color:
                raise ValueError("this start would change the machine's Game Boy Color mode: give it to make()")
            game._start_at(starts_of(config, self.loader))
        game._configure(config)
        game.action_space = game._action_space()
        return game

    def add_rule(self, rule: Rule) -> None:
        self._configure(dataclasses.replace(self.config, rules=(*self.config.rules, rule)))

    def params(self) -> dict[str, Any]:
        """Every address is a number here, so no symbols are needed. `reward_fn` is no JSON value."""
        config = self.config
        starts = [{"base64": base64.b64encode(x).decode()} if isinstance(x, bytes) else x for x in config.starts]
        return {name: value for name, value in vars(config).items() if name not in ("symbols", "reward_fn")} | {
            "rules": [rule.plain() for rule in config.rules],
            "values": {value.name: value.plain() for value in config.values},
            "initial_state": starts if isinstance(config.initial_state, tuple) else next(iter(starts), None),
        }

    def identity(self) -> dict[str, Any]:
        """The contents of the files that `params` only names. A snapshot needs no more than the same ROM."""
        starts = hashlib.sha256(b"".join(each.saved for each in self.starts)).hexdigest()
        named = "save_file" if self.config.save_file else "initial_state" if self.config.starts else None
        return {"rom": self.rom.sha256} | ({named: starts} if named else {})

    @property
    def same_start(self) -> str:
        """For an evaluation that finds all its episodes alike: why, unless the seed does vary the game."""
        config = self.config
        if config.noop_max or config.dice or config.repeat_action_probability or len(self.starts) > 1:
            return ""
        return "every seed starts this game alike: vary it with dice, noop_max or a list for initial_state"

    def unseen_starts(self) -> dict[str, Any]:
        return {"dice": STAR_CATCH_DICE} if self._is_star_catch and not self.config.dice else {}

    def named_values(self, states: Any) -> dict[str, Array]:
        counted = [rule.name for rule in self.config.rules if rule.type == NEW]
        values = {value.name: states.readings["now"][:, i] for i, value in enumerate(self.config.values)}
        return values | {name: states.visits[:, i] for i, name in enumerate(counted)}

    def info(self, states: Any) -> dict[str, Any]:
        tallied = self.config.rules and not self.config.lists_events
        return ({"fired": states.fired, "paid": states.paid} if tallied else {}) | self.named_values(states)

    def empty_action(self) -> Any:
        for nothing in ((255, 0), (0, 0)):
            if nothing in self.controls:
                return self._action(self.controls.index(nothing))
        raise NotImplementedError('no action does nothing: add "" to the list of actions')

    def bot(self, name: str, seed: int) -> Policy:
        if name not in self.bots:
            return super().bot(name, seed)
        return lambda observation, state: self.action_towards(state, bots.catcher(state.console.memory))

    def action_towards(self, state: LiveGame, wanted: int) -> Any:
        """The action that comes nearest to having just these buttons down. The later of two wins a tie."""
        held = state.console.held
        misses = [((held & kept | pressed) ^ wanted).bit_count() for kept, pressed in self.controls]
        return self._action(min(reversed(range(len(misses))), key=misses.__getitem__))

    def outcome(self, state: LiveGame, seat: int) -> Outcome:
        ending = state.ending()
        return Outcome(None, "out of steps" if ending is None else ending or "done")

    def picture(self, state: LiveGame, player: int | None = None) -> Array:
        return render.picture(state)

    def text(self, state: LiveGame) -> str:
        raise NotImplementedError("a Game Boy has no text form")

    def _action(self, index: int) -> Any:
        if self.config.actions != "multibinary":
            return index
        return (index >> np.arange(8) & 1).astype(self.action_space.dtype)

    def _start_at(self, starts: Sequence[Any]) -> None:
        self.starts = [MachineState(*each) for each in starts]
        self._images = np.array([self.loader.image(each) for each in self.starts])

    def _configure(self, config: Any) -> None:
        """Raises before it changes anything."""
        names = [value.name for value in config.values] + [rule.name for rule in config.rules if rule.type == NEW]
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two values or rules of the type {NEW!r} are called {twice[0]!r}: label each its own way")
        tables, shape = referee.tables(config.values, config.rules, self.rom), observe.frame_shape(config)
        self.controls = buttons.controls(config.actions)
        dice = np.array(config.dice, np.int64)
        self.rules = Rules(_settings(config), np.array(self.controls), *tables, _observed(config), self._images, dice)
        frames = (config.frame_stack, math.prod(shape)) if config.frame_stack > 1 else (1, 1)
        events = (config.frame_skip + 1) * len(config.rules) + 1 if config.lists_events else 1
        self.config, self.layout = config, layout(self.rules, frames, _dtype(config), events)
        self.view = [config.observation, config.flat, *shape]  # what a stacked frame is a picture of

    def _make_spaces(self) -> None:
        config, (*cells, channels) = self.config, observe.frame_shape(self.config)
        shape = (*cells, channels * config.frame_stack)
        high = 1 if config.flat else _highest(config)
        self.observation_space = spaces.Box(0, high, (math.prod(shape),) if config.flat else shape, _dtype(config))
        self.action_space, write = self._action_space(), observe.observe
        if highs := self.rules.observed[:, 1].tolist():
            shares = spaces.Box(0, 1, (len(highs),), np.float32)
            memory = shares if config.flat else spaces.Box(0, np.array(highs), dtype=np.int64)
            self.observation_space = spaces.Dict(screen=self.observation_space, memory=memory)
            self.observation_class, write = observe.WithValues, observe.observe_with_values
        is_sound = do_nothing  # `Loader` checks states.
        self.kernels = Kernels(play.start, play.play, write, is_sound, idle=play.idle, imagine=play.imagine)

    def _action_space(self) -> spaces.Space[Any]:
        if self.config.actions != "multibinary":
            return spaces.Discrete(len(self.controls))
        return spaces.MultiDiscrete([2] * 8) if self.config.flat else spaces.MultiBinary(8)


def _highest(config: Config) -> int:
    return observe.HIGHEST_TILE if config.observation == "tiles" else 255


def _dtype(config: Config) -> Any:
    return np.float32 if config.flat else np.int16 if config.observation == "tiles" else np.uint8


def _settings(config: Config) -> Record:
    pixels = config.block**2 if config.observation in ("rgb", "gray") else 1
    derived = {
        "hold_frames": config.hold_frames or config.frame_skip,
        "stickiness": config.repeat_action_probability,
        "observation": Observation[config.observation.upper()],
        "as_floats": config.flat,
        "block": config.block,
        "channels": observe.frame_shape(config)[-1],
        "divisor": pixels * (_highest(config) if config.flat else 1),
        "rounding": 0 if config.flat else 0.5,
    }
    return filled(SETTINGS, **vars(config) | derived)


def _observed(config: Config) -> Array:
    values = {value.name: (index, value.high or value.highest) for index, value in enumerate(config.values)}
    for name in config.observed_values:
        if name not in values:
            raise ValueError(f"observed_values has an {unknown('value', name, values)}")
    return np.array([values[name] for name in config.observed_values], np.int64).reshape(-1, 2)
