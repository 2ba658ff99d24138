"""A ROM with its rules and parameters, as the engine's `Game`."""

import base64
import dataclasses
import hashlib
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
from gymnasium import spaces

from playfield.envs import Game, Kernels, Outcome, Policy
from playfield.kernels import Array, Layout, do_nothing
from pyboyenv import STAR_CATCH, bots, observe
from pyboyenv.config import Config
from pyboyenv.rom import Rom
from pyboyenv.rule_file import read_rules
from pyboyenv.rules import Rule
from pyboyenv.state import NAME, STATE_VERSION, Counters, State, start_state

_BITS = [1 << button for button in range(8)]
# For each action: the buttons that stay as they are, and the buttons that go down.
_CONTROLS = {
    "events": [*((255, bit) for bit in _BITS), *((255 - bit, 0) for bit in _BITS), (255, 0)],
    "buttons": [*((0, bit) for bit in _BITS), (0, 0)],
}


class _NoRules(NamedTuple):
    """No kernel reads the parameters: the rules of the game are in the ROM."""


class GameBoy(Game):
    name = NAME
    state_version = STATE_VERSION
    config_class = Config
    kernels = Kernels(do_nothing, do_nothing, do_nothing, do_nothing)  # `Emulators` steps the games
    layout = Layout(Counters)
    rules = _NoRules()

    def __init__(self, config: Config, rom: Rom | None = None, start: bytes | None = None) -> None:
        """`rom` and `start` stand in for the files that `config` names."""
        rules = config.rules
        if rules is None:
            rules = () if config.game else read_rules(STAR_CATCH.with_suffix(".toml"))
        super().__init__(dataclasses.replace(config, rules=rules))
        self.rom = rom or Rom.read(config.game or STAR_CATCH)
        for rule in rules:
            rule.check_bank(self.rom)
        self.start = start or start_state(self.rom, config.initial_state)
        self.controls = _CONTROLS[config.actions]
        high, dtype = (1, np.float32) if config.flat else (255, np.uint8)
        self.observation_space = spaces.Box(0, high, observe.shape(config), dtype)
        self.action_space = spaces.Discrete(len(self.controls))
        self.bots = ("catcher",) if self.rom.data == STAR_CATCH.read_bytes() else ()

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_pickle, (self.to_pickle(),)

    def to_pickle(self) -> Any:
        """A copy carries the ROM and the start state, so it needs neither file."""
        return {"params": self.params(), "rom": dataclasses.asdict(self.rom), "start": self.start}

    @classmethod
    def from_pickle(cls, stored: Any) -> Self:
        return cls(Config(**stored["params"]), Rom(**stored["rom"]), stored["start"])

    def with_params(self, changes: Mapping[str, Any]) -> Self:
        if changes.keys() & {"game", "rules", "info"}:
            raise ValueError("game, info and rules cannot be changed: give them to make(), or call set_reward_rule")
        config = Config.build({**vars(self.config), **changes})
        if config.observation != self.config.observation:
            raise ValueError("observation cannot be changed, because it shapes the spaces: give it to make()")
        return type(self)(config, self.rom, None if "initial_state" in changes else self.start)

    def add_rule(self, rule: Rule) -> None:
        rule.check_bank(self.rom)
        self.config = dataclasses.replace(self.config, rules=(*self.config.rules, rule))

    def params(self) -> dict[str, Any]:
        params = super().params() | {"rules": [rule.changed() for rule in self.config.rules]}
        if isinstance(self.config.initial_state, bytes):
            params["initial_state"] = {"base64": base64.b64encode(self.config.initial_state).decode()}
        return params

    def identity(self) -> dict[str, Any]:
        """The contents of the files that `params` only names. A snapshot needs no more than the same ROM."""
        start = {} if self.config.initial_state is None else {"initial_state": hashlib.sha256(self.start).hexdigest()}
        return {"rom": self.rom.sha256, **start}

    def empty_action(self) -> int:
        return len(self.controls) - 1

    def bot(self, name: str, seed: int) -> Policy:
        if name not in self.bots:
            return super().bot(name, seed)
        return lambda observation, state: self.action_towards(state, bots.catcher(state.console.memory))

    def action_towards(self, state: State, buttons: int) -> int:
        """The action that comes nearest to having just these buttons down. Doing nothing wins a tie."""
        held = state.console.held
        misses = [((held & kept | pressed) ^ buttons).bit_count() for kept, pressed in self.controls]
        return min(reversed(range(len(misses))), key=misses.__getitem__)

    def outcome(self, state: State, seat: int) -> Outcome:
        return Outcome(None, "out of steps" if state.referee.ending is None else state.referee.ending or "done")

    def picture(self, state: State, player: int | None = None) -> Array:
        from pyboyenv.render import picture

        return picture(state)

    def text(self, state: State) -> str:
        raise NotImplementedError("a Game Boy has no text form")
