"""What the engine needs to know of the two games, for each of the three things that a step can be."""

import functools
import math
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self

import numpy as np
from gymnasium import spaces

from eco_civ import bots, forms, map_text, observe, opponents, play, seats, state
from eco_civ.actions import ActionSpace, DictReader, as_dict, field_table
from eco_civ.config import BOTS, IN_PYTHON, TERMS, CommonsConfig, Config, SoloCommonsConfig, SoloConfig, World
from eco_civ.moves import Act, decode, shape_of
from eco_civ.soundness import is_sound
from eco_civ.state import Pace, State, Term
from playfield.envs import NO_SETUP, ActionReader, Batch, Game, Kernels, MaskLayout, Outcome, Policy
from playfield.kernels import Array, compiled, seeded
from playfield.kernels import row as state_of
from playfield.plugin import checked_seed, integer, refused

STANDING = ("gdp", "impact", "resources_destroyed", "eco_projects", "destructive_projects", "eliminated")
RewardFn = Callable[[Any, Any, bool, dict[str, Any]], float]


class EcoCiv(Game):
    """Functions and checkpoints are no part of `params`: `objects` holds the arguments that have any."""

    name = "Eco civilization"
    config_class: ClassVar[type[World]] = Config
    state_version = 2
    view_parameters = ("flat", "opponents", "nested_info", "clock", "first_seat")
    reset_options = ("map",)
    bots = BOTS
    pace: ClassVar[Pace]
    terms: ClassVar[dict[str, int]] = {name: term for term, name in enumerate(TERMS.values())}  # of the reward

    def __init__(self, config: World, objects: Mapping[str, Any] | None = None) -> None:
        super().__init__(config)
        self.objects = dict(objects or {})
        self.reward_fn: RewardFn | None = self.objects.get("reward_fn")
        others = self.objects.get("opponents", ())
        others = others if isinstance(others, tuple) else (others,) * (config.num_agents - 1)
        self.players = {seat: player for seat, player in enumerate(others, 1) if not isinstance(player, str)}
        self.agents = config.agents if self.pace == Pace.ROUND else ()
        self.mask_in_info = config.flat and self.pace != Pace.SOLO
        self._nests = not config.flat if config.nested_info is None else config.nested_info
        self.fogged_players = config.agents
        self.layout, self.rules = state.layout(config, self.pace), state.rules(config, self.pace)
        self.observation_class, view = forms.form_of(config)
        start, step = (play.start_solo, play.play_solo) if self.pace == Pace.SOLO else (play.start, play.play)
        self.kernels = Kernels(start, step, view, is_sound, observe.mask, play.idle)
        self.observation_space = self._by_seat(lambda seat: self.seat_observation_space(), spaces.Dict)
        self.action_space = self._by_seat(lambda seat: self.seat_action_space(), spaces.Dict)
        self._sizes = config.max_units_per_agent, config.max_cities, config.max_projects
        self.choose_maps("map")

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_params, (self.arguments(),)

    @classmethod
    def from_params(cls, params: Mapping[str, Any]) -> Self:
        plain, objects = dict(params), {}
        if (reward_fn := plain.pop("reward_fn", None)) is not None:
            if not callable(reward_fn):
                raise refused("reward_fn", "a function of (observation, action, done, info)", reward_fn)
            objects["reward_fn"] = reward_fn
        if "opponents" in plain and cls.pace == Pace.SOLO:
            plain["opponents"], objects["opponents"] = opponents.seated(plain["opponents"])
        return cls(cls.config_class.build(plain), objects)

    @classmethod
    def from_pickle(cls, stored: Any) -> Self:
        return cls.from_params(cls.stored_params(stored))

    def arguments(self) -> dict[str, Any]:
        return super().arguments() | {"reward_fn": None} | self.objects

    to_pickle = arguments

    def with_params(self, changes: Mapping[str, Any]) -> Self:
        game = self.from_params(self.arguments() | dict(changes))
        if game.reward_fn is not self.reward_fn or game.players != self.players or game._replies != self._replies:
            raise ValueError("reward_fn, and opponents that are not scripted, cannot be changed: give them to make()")
        return game

    def setup(self, options: Mapping[str, Any]) -> Array:
        if options.get("map") is None:
            return NO_SETUP
        tiles = map_text.parsed(options["map"], self.config.num_agents)
        if tiles.shape != self.config.map_size:
            raise ValueError(f"it has the size {tiles.shape}, and map_size is {self.config.map_size}")
        return tiles

    def seat_observation_space(self) -> spaces.Dict:
        return forms.observation_space(self.config, self.rules)

    def seat_action_space(self) -> spaces.Space[Any]:
        return spaces.Discrete(state.action_count(self.config)) if self.config.flat else ActionSpace.of(self.config)

    @functools.cached_property
    def state_space(self) -> spaces.Box:
        return forms.box(1, observe.world_size(self.config))

    def action_reader(self, size: int) -> ActionReader:
        extra = spaces.MultiDiscrete([state.action_count(self.config)] * self._replies) if self._replies else None
        if self.config.flat:
            return ActionReader(self.action_space, size, extra)
        return DictReader(self.action_space, size, self.agents, extra)

    def info(self, states: State) -> dict[str, Any]:
        return {} if self.pace == Pace.TURN else self._by_seat(lambda seat: self.report(states, seat))

    def report(self, states: State, seat: int) -> dict[str, Any]:
        """A seat's `info` after a round, as views with a row for each game."""
        return {
            **self.named_terms({name: states.terms[:, seat, term] for name, term in self.terms.items()}),
            **{key: states.players[key][:, seat] for key in STANDING},
            "illegal_move": states.reports["illegal"][:, seat],
            **self.welfare(states, seat),
        }

    def named_terms(self, terms: dict[str, Any]) -> dict[str, Any]:
        return {"reward_terms": terms} if self._nests else {f"reward_{k}": v for k, v in terms.items()}

    def welfare(self, states: State, seat: int) -> dict[str, Array]:
        return {}

    def own_reward(self, state: State, seat: int, observation: Any, info: dict[str, Any]) -> float:
        """What `reward_fn` gives for the seat's last action."""
        assert self.reward_fn is not None
        done = bool(state.clock.terminated or state.clock.truncated or self.is_out(state, seat))
        last = state.ledgers[seat]
        reward = self.reward_fn(observation, self.action_of(int(last.kind), last.row, last.option), done, info)
        if np.shape(reward) != () or np.asarray(reward).dtype.kind not in "biuf":
            raise refused("the result of reward_fn", "a number", reward)
        return float(reward)

    def mask_layout(self) -> MaskLayout:
        return MaskLayout(self._by_seat(lambda seat: (state.action_count(self.config),)))

    def empty_action(self) -> Any:
        return self._by_seat(lambda seat: self.action_of(Act.NO_OP, 0, 0))

    def random_action(self, masks: Any, rng: np.random.Generator) -> Any:
        def draw(seat: int) -> Any:
            allowed = np.flatnonzero(masks[self.agents[seat]] if self.agents else masks)
            return self.action_of(*decode(int(rng.choice(allowed)), *self._sizes))

        return self._by_seat(draw)

    def bot(self, name: str, seed: int) -> Policy:
        """It chooses for the seat to move, or where the caller plays whole rounds, for every seat."""
        if name not in self.bots:
            return super().bot(name, seed)
        bot, rng = self.bots.index(name), seeded(checked_seed(seed))

        def act(observation: Any, state: State) -> Any:
            def choose(seat: int) -> Any:
                mover = seat if self.agents else int(state.game.turn)
                return self.action_of(*self._choose(state, self.rules, rng, mover, bot))

            return self._by_seat(choose)

        return act

    def batch_bot(self, name: str, seed: int) -> Callable[[Batch, Array], Any] | None:
        if name not in self.bots or self.pace == Pace.TURN:
            return None
        rng = np.random.default_rng(seed)

        def act(batch: Batch, wanted: Array) -> Any:
            def choose(seat: int) -> Any:
                moves = np.zeros(batch.size, np.int64)
                if wanted[:, seat].any():
                    moves = seats.scripted_moves(batch, seat, self.bots.index(name), rng)
                return (
                    moves
                    if self.config.flat
                    else dict(zip(play.FIELDS, field_table(*self._sizes)[moves].T, strict=True))
                )

            return self._by_seat(choose)

        return act

    def is_out(self, state: State, seat: int) -> bool:
        return bool(state.players[seat].eliminated)

    def outcome(self, state: State, seat: int) -> Outcome:
        if self.is_out(state, seat):
            return Outcome("loss", "eliminated")
        left = np.count_nonzero(~state.players["eliminated"])
        return Outcome("win", "the last player left") if left == 1 else Outcome("draw", f"{left} players are left")

    def picture(self, state: State, player: int | None = None) -> Array:
        from eco_civ.render import picture

        viewer = None if player is None else integer(0, self.config.num_agents - 1)("player", player)
        return picture(state, self.config, viewer)

    def text(self, state: State) -> str:
        from eco_civ.text import text

        return text(state, self.config)

    @functools.cached_property
    def _choose(self) -> Callable[..., tuple[int, int, int]]:
        return compiled(bots.choose, state_of(self.layout.allocate(1)[1], 0), self.rules, seeded(0), 0, 0).unchecked

    @functools.cached_property
    def _seat_reader(self) -> ActionReader:
        return (ActionReader if self.config.flat else DictReader)(self.seat_action_space(), 1)

    @property
    def _replies(self) -> int:
        """How many opponents' moves follow the caller's action in its row."""
        return (self.config.num_agents - 1) * (IN_PYTHON in getattr(self.config, "opponents", ()))

    def action_of(self, kind: int, row: int, option: int) -> Any:
        return self.flat_number(kind, row, option) if self.config.flat else as_dict(kind, row, option)

    def number_of(self, action: Any) -> int:
        """Check one seat's action, and return its flat form."""
        self._seat_reader.read(action)
        kind, *fields = self._seat_reader.rows[0].tolist()
        return kind if self.config.flat else self.flat_number(kind, fields[0] + fields[2], fields[1] + fields[3])

    def flat_number(self, kind: int, row: int, option: int) -> int:
        shapes = [shape_of(each, *self._sizes) for each in range(kind + 1)]
        return int(sum(map(math.prod, shapes[:-1])) + row * shapes[-1][1] + option)

    def _by_seat(self, make: Callable[[int], Any], gather: Callable[[Any], Any] = dict) -> Any:
        """One value, or where the caller plays several seats in a step, one for each."""
        return gather([(agent, make(seat)) for seat, agent in enumerate(self.agents)]) if self.agents else make(0)


class Solo(EcoCiv):
    """A step is a round: the caller's turn in seat 0, and those of the opponents."""

    config_class: ClassVar[type[World]] = SoloConfig
    pace = Pace.SOLO


class Rounds(EcoCiv):
    """A step is a round in which the caller plays every seat."""

    pace = Pace.ROUND


class Turns(EcoCiv):
    """A step is one turn. The engine sees one seat: it pays the player who moved, and shows the next its view."""

    pace = Pace.TURN


class Commons(EcoCiv):
    name = "Eco commons"
    config_class: ClassVar[type[World]] = CommonsConfig
    terms: ClassVar[dict[str, int]] = {
        "gdp": Term.OUTPUT,
        "harm": Term.HARM,
        "tax": Term.TAX,
        "tax_share": Term.TAX_SHARE,
        "impact": Term.IMPACT,
    }

    def welfare(self, states: State, seat: int) -> dict[str, Array]:
        return {"income": states.ledgers["income"][:, seat]} | {
            k: states.group[k] for k in ("group_income", "equality")
        }


class CommonsSolo(Commons):
    config_class = SoloCommonsConfig
    pace = Pace.SOLO


class CommonsRounds(Commons):
    pace = Pace.ROUND


class CommonsTurns(Commons):
    pace = Pace.TURN
