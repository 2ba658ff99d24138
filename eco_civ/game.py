"""What the engine needs to know of the two games, for each of the three things that a step can be."""

import functools
import math
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from eco_civ import bots, forms, map_text, observe, play, state
from eco_civ.actions import ActionSpace, DictReader, as_dict, field_table
from eco_civ.config import BOTS, TERMS, CommonsConfig, Config, SoloCommonsConfig, SoloConfig, World
from eco_civ.imagine import imagine
from eco_civ.moves import Act, decode, shape_of
from eco_civ.soundness import is_sound
from eco_civ.state import Pace, State, Term
from playfield.envs import NO_SETUP, ActionReader, Game, Kernels, MaskLayout, Outcome
from playfield.kernels import Array, Kernel
from playfield.players import Form, SearchHints, SeatedGame
from playfield.plugin import integer, refused

STANDING = ("gdp", "impact", "resources_destroyed", "eco_projects", "destructive_projects", "eliminated")
RewardFn = Callable[[Any, Any, bool, dict[str, Any]], float]


class EcoCiv(SeatedGame):
    name = "Eco civilization"
    config_class: ClassVar[type[World]] = Config
    state_version = 3
    view_parameters = ("flat", "opponents", "nested_info", "clock", "first_seat")
    reset_options = ("map",)
    other_parameters = object_parameters = ("reward_fn",)
    bots = scripts = BOTS
    pace: ClassVar[Pace]
    terms: ClassVar[dict[str, int]] = {name: term for term, name in enumerate(TERMS.values())}  # of the reward

    def __init__(self, config: World, objects: Mapping[str, Any] | None = None) -> None:
        self.agents = config.agents if self.pace == Pace.ROUND else ()
        super().__init__(config, objects)
        self.reward_fn: RewardFn | None = self.objects.get("reward_fn")
        if not (self.reward_fn is None or callable(self.reward_fn)):
            raise refused("reward_fn", "a function of (observation, action, done, info)", self.reward_fn)
        self.mask_in_info = config.flat and self.pace != Pace.SOLO
        self._nests = not config.flat if config.nested_info is None else config.nested_info
        self.fogged_players = config.agents
        self.layout, self.rules = state.layout(config, self.pace), state.rules(config, self.pace)
        self.observation_class, view = forms.form_of(config)
        choose = bots.choose if self.rules.bots.max() > bots.RANDOM else bots.any_legal
        start, step = play.solo_kernels(choose) if self.pace == Pace.SOLO else (play.start, play.play)
        self.kernels = Kernels(start, step, view, is_sound, observe.mask, play.idle, imagine)
        self.observation_space = self._spaces(self.seat_observation_space)
        self.action_space = self._spaces(self.seat_action_space)
        self._sizes = config.max_units_per_agent, config.max_cities, config.max_projects
        self.choose_maps("map")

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
        extra = self.reply_space()
        if self.config.flat:
            return ActionReader(self.action_space, size, extra)
        return DictReader(self.action_space, size, self.agents, extra)

    def info(self, states: State) -> dict[str, Any]:
        return {} if self.pace == Pace.TURN else self.by_seat(lambda seat: self.report(states, seat))

    def report(self, states: State, seat: int) -> dict[str, Any]:
        """A seat's `info`, as views with a row for each game. In a game of turns it counts from the seat's last one."""
        amounts, illegal = states.terms, states.reports["illegal"]
        if self.pace == Pace.TURN:
            amounts, illegal = states.accrued, states.players["was_illegal"]
        terms = {name: amounts[:, seat, term] for name, term in self.terms.items()}
        return {
            **({"reward_terms": terms} if self._nests else {f"reward_{k}": v for k, v in terms.items()}),
            **{key: states.players[key][:, seat] for key in STANDING},
            "illegal_move": illegal[:, seat],
            **self.welfare(states, seat),
        }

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
        return MaskLayout(self.by_seat(lambda seat: (state.action_count(self.config),)))

    def empty_action(self) -> Any:
        return self.by_seat(lambda seat: self.action_of(Act.NO_OP, 0, 0))

    def random_action(self, masks: Any, rng: np.random.Generator) -> Any:
        def draw(seat: int) -> Any:
            allowed = np.flatnonzero(self.of_seat(seat, masks))
            return self.action_of(*decode(int(rng.choice(allowed)), *self._sizes))

        return self.by_seat(draw)

    @property
    def seat_count(self) -> int:
        return 1 if self.pace == Pace.TURN else self.config.num_agents

    def opponents_view(self, seat: int, flat: Form) -> tuple[Game, int]:
        params = {name: value for name, value in vars(self.config).items() if name != "opponents"}
        return (CommonsRounds if isinstance(self, Commons) else Rounds).from_params(params | {"flat": flat}), seat

    def planning_view(self, seat: int, flat: Form) -> tuple[Game, int]:
        """The forks of a game of turns go on in rounds, so that each reward has its seat."""
        if self.pace != Pace.TURN:
            return self.view_for(seat, flat)
        rounds = self.opponents_view(seat, flat)[0]
        return type(rounds).from_params(vars(rounds.config) | self.objects), seat

    def search_hints(self, seat: int) -> SearchHints:
        return SearchHints("pragmatist", playouts=256, depth=30, margin=2)

    def shown_to_opponent(self, buffers: Any, seat: int) -> Any:
        return type(buffers)(**forms.renumbered(buffers._asdict(), seat, self.config.num_agents))

    def can_move(self, states: State, seat: int) -> Array:
        return ~states.players["eliminated"][:, seat]

    def script(self, name: str, seat: int) -> Kernel:
        return bots.script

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
    def _seat_reader(self) -> ActionReader:
        return (ActionReader if self.config.flat else DictReader)(self.seat_action_space(), 1)

    def action_of(self, kind: int, row: int, option: int) -> Any:
        return self.flat_number(kind, row, option) if self.config.flat else as_dict(kind, row, option)

    def move_width(self, seat: int) -> int:
        return 1

    def actions_of(self, moves: Array, seat: int) -> Any:
        numbers = moves[:, 0]
        return (
            numbers if self.config.flat else dict(zip(play.FIELDS, field_table(*self._sizes)[numbers].T, strict=True))
        )

    def move_of(self, action: Any, seat: int) -> int:
        self._seat_reader.read(action)
        kind, *fields = self._seat_reader.rows[0].tolist()
        return kind if self.config.flat else self.flat_number(kind, fields[0] + fields[2], fields[1] + fields[3])

    def flat_number(self, kind: int, row: int, option: int) -> int:
        shapes = [shape_of(each, *self._sizes) for each in range(kind + 1)]
        return int(sum(map(math.prod, shapes[:-1])) + row * shapes[-1][1] + option)

    def _spaces(self, make: Callable[[], spaces.Space[Any]]) -> spaces.Space[Any]:
        return spaces.Dict([(agent, make()) for agent in self.agents]) if self.agents else make()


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
