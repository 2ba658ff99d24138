"""What the engine needs to know of the game, for each of the three things that a step can be."""

import functools
import math
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from eco_civ import bots, observe, play, state
from eco_civ.actions import ActionSpace, DictReader, as_dict
from eco_civ.config import BOTS, HEALTH, TERMS, TERRITORY, Config, SoloConfig
from eco_civ.moves import Act, decode, shape_of
from eco_civ.soundness import is_sound
from eco_civ.state import Pace, State
from playfield.envs import ActionReader, Game, Kernels, MaskLayout, Outcome, Policy
from playfield.kernels import Array, compiled, seeded
from playfield.kernels import row as state_of
from playfield.plugin import checked_seed, integer

STANDING = ("gdp", "impact", "resources_destroyed", "eco_projects", "destructive_projects", "eliminated")


class EcoCiv(Game):
    name = "Eco civilization"
    config_class: ClassVar[type[Config]] = Config
    view_parameters = ("flat", "opponents", "nested_info")
    bots = BOTS
    pace: ClassVar[Pace]

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.fogged_players = config.agents
        self.layout, self.rules = state.layout(config, self.pace), state.rules(config, self.pace)
        view = observe.observe_flat if config.flat else observe.observe
        self.kernels = Kernels(play.start, play.play, view, is_sound, observe.mask, play.idle)
        self.observation_class = observe.FlatObservation if config.flat else observe.Observation
        self.observation_space = self._by_seat(lambda seat: self.seat_observation_space(), spaces.Dict)
        self.action_space = self._by_seat(lambda seat: self.seat_action_space(), spaces.Dict)
        self._sizes = config.max_units_per_agent, config.max_cities, config.max_projects

    def seat_observation_space(self) -> spaces.Dict:
        config = self.config
        (height, width), channels = config.map_size, 4 * config.num_agents + 3
        if config.flat:
            holdings = [(key, _box(1, size)) for key, size in observe.holdings_sizes(config).items()]
            return spaces.Dict([("map", spaces.Box(0, 1, (height * width * channels,), np.uint8)), *holdings])
        place = (width - 1, height - 1, HEALTH)
        return spaces.Dict(
            map=_box(1, height, width, channels),
            units=_box((*place, 1), config.max_units_per_agent, 4),
            cities=_box((*place, TERRITORY, TERRITORY, TERRITORY), config.max_cities, 6),
            money=_box(float(self.rules.params.top_gdp) * config.max_steps, 1),
        )

    def seat_action_space(self) -> spaces.Space[Any]:
        return spaces.Discrete(state.action_count(self.config)) if self.config.flat else ActionSpace.of(self.config)

    @functools.cached_property
    def state_space(self) -> spaces.Box:
        return _box(1, observe.world_size(self.config))

    def action_reader(self, size: int) -> ActionReader:
        return super().action_reader(size) if self.config.flat else DictReader(self.action_space, size, self.agents)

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

    def action_of(self, kind: int, row: int, option: int) -> Any:
        if not self.config.flat:
            return as_dict(kind, row, option)
        shapes = [shape_of(each, *self._sizes) for each in range(kind + 1)]
        return int(sum(map(math.prod, shapes[:-1])) + row * shapes[-1][1] + option)

    def _by_seat(self, make: Callable[[int], Any], gather: Callable[[Any], Any] = dict) -> Any:
        """One value, or where the caller plays several seats in a step, one for each."""
        return gather([(agent, make(seat)) for seat, agent in enumerate(self.agents)]) if self.agents else make(0)


class Solo(EcoCiv):
    """A step is a round: the caller's turn in seat 0, then those of the scripted players."""

    config_class = SoloConfig
    pace = Pace.SOLO

    def info(self, states: State) -> dict[str, Any]:
        return _report(states, 0, self.config.nested_info)


class Rounds(EcoCiv):
    """A step is a round in which the caller plays every seat."""

    pace = Pace.ROUND

    def __init__(self, config: Config) -> None:
        self.agents, self.mask_in_info = config.agents, config.flat
        super().__init__(config)

    def info(self, states: State) -> dict[str, Any]:
        return self._by_seat(lambda seat: _report(states, seat, self.config.nested_info))


class Turns(EcoCiv):
    """A step is one turn. The engine sees one seat: it pays the player who moved, and shows the next its view."""

    pace = Pace.TURN


def unnested(terms: dict[str, Any]) -> dict[str, Any]:
    return {f"reward_{name}": value for name, value in terms.items()}


def _report(states: State, seat: int, nested: bool) -> dict[str, Any]:
    terms = {name: states.terms[:, seat, term] for term, name in enumerate(TERMS.values())}
    return {
        **({"reward_terms": terms} if nested else unnested(terms)),
        **{key: states.players[key][:, seat] for key in STANDING},
        "illegal_move": states.reports["illegal"][:, seat],
    }


def _box(high: Any, *shape: int) -> spaces.Box:
    return spaces.Box(0, np.full(shape, high, np.float32), shape, np.float32)
