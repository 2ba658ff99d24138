"""Tower defense as the engine sees it."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from gymnasium import spaces

from gym_td import observe, play, players, state
from gym_td.config import BYTES, CHAMPION, LEVELS, Config
from gym_td.defaults import with_defaults
from gym_td.experts import INTERVAL
from gym_td.imagine import imagine
from gym_td.map_text import roads_in
from gym_td.maps import parse_roads
from gym_td.spaces import (
    ATTACKER,
    DEFENDER,
    MaskedMultiDiscrete,
    flat_defense,
    move_count,
    observation_space,
    side_space,
)
from gym_td.state import EXPERT, State
from playfield.envs import NO_SETUP, Game, Kernels, Outcome, action_in
from playfield.kernels import Array, Kernel
from playfield.players import Form, SearchHints, SeatedGame

_SIDES = {"attacker": (ATTACKER,), "defender": (DEFENDER,), "both": (ATTACKER, DEFENDER)}
_STEPS = {"attacker": play.play_attacker, "defender": play.play_defender, "both": play.play_both}
_VIEWS: dict[bool | str, Kernel] = {False: observe.observe, True: observe.observe_scaled, BYTES: observe.observe_flat}
_AGAINST_EXPERT = {"attacker": play.play_attacker_against_expert, "defender": play.play_defender_against_expert}
_SCRIPTS = {ATTACKER: (players.attack, players.expert_attack), DEFENDER: (players.defense, players.expert_defense)}


class TowerDefense(SeatedGame):
    """The game for one learner, who plays one side or both."""

    name = "Tower defense"
    config_class = Config
    view_parameters = (
        "flat",
        "nested_info",
        "side",
        "difficulty",
        "opponents",
        "allow_multiple_actions",
        "map_seed",
        "fixed_seed",
    )
    compact_flat = BYTES
    reset_options = ("roads",)
    other_parameters = ("opponent",)
    bots = (*LEVELS, CHAMPION)
    scripts = LEVELS

    def __init__(self, config: Config, objects: Mapping[str, Any] | None = None) -> None:
        self.sides = _SIDES[config.side]
        super().__init__(config, objects)
        self.layout, self.rules = state.layout(config), state.rules(config)
        view = _VIEWS[config.flat]
        steps = _STEPS | _AGAINST_EXPERT if config.difficulty == EXPERT else _STEPS
        step = play.play_both if config.opponents else steps[config.side]
        self.kernels = Kernels(play.start, step, view, state.is_sound, observe.mask, play.idle, imagine)
        self.observation_class = observe.FlatObservation if config.flat else None
        self.observation_space = observation_space(config)
        self.action_space = self._action_space()
        self.choose_maps("roads", config.map_seed, config.fixed_seed)

    @classmethod
    def from_params(cls, params: Mapping[str, Any]) -> Self:
        game = super().from_params(params)
        if "map_size" not in params and not cls.agents:
            raise ValueError("map_size is required: an integer from 5 to 128")
        return game

    @classmethod
    def from_pickle(cls, stored: Any) -> Self:
        """Release 0.2.0 stored a trained opponent apart, under "policy"."""
        params = dict(stored)
        return super().from_pickle(params | ({"opponent": params.pop("policy")} if "policy" in params else {}))

    @classmethod
    def respelt(cls, params: dict[str, Any]) -> dict[str, Any]:
        """`opponent` is `opponents`, and a `difficulty` without either chooses a level."""
        if params.keys() & {"opponent", "opponents", "difficulty"}:
            given = [params.pop(name, None) for name in ("opponent", "opponents")]
            given = [each for each in given if not (each is None or (isinstance(each, list | tuple) and not each))]
            if len(given) > 1:
                raise ValueError("opponent and opponents are two names for one parameter: give one of them")
            params["opponents"] = given[0] if given else None
        return params

    @classmethod
    def config_from(cls, params: dict[str, Any]) -> Config:
        return with_defaults(params)

    def arguments(self) -> dict[str, Any]:
        found = super().arguments()
        return found | {"opponent": found["opponents"] if self.config.opponents else None}

    # Seats

    @property
    def seat_count(self) -> int:
        return 1 if self.config.side == "both" and not self.agents else 2

    def default_opponents(self) -> tuple[str, ...]:
        return self.config.opponents or (LEVELS[self.config.difficulty],)

    def parts_of(self, seat: int) -> tuple[int, ...]:
        return (1, 2) if self.seat_count == 1 and seat == 0 else ()

    def side_of(self, seat: int) -> str:
        if self.seat_count == 1:
            return self.sides[seat - 1]
        return (*self.sides, *({ATTACKER, DEFENDER} - set(self.sides)))[seat]

    def opponents_view(self, seat: int, flat: Form) -> tuple[Game, int]:
        """A defender that is the caller's opponent makes one move a step."""
        several = self.config.allow_multiple_actions and self.seat_count == 1
        view = {"side": self.side_of(seat).lower(), "flat": flat, "allow_multiple_actions": several, "opponents": ()}
        return TowerDefense(dataclasses.replace(self.config, **view)), 0

    def script(self, name: str, seat: int) -> Kernel | None:
        return _SCRIPTS[self.side_of(seat)][name == LEVELS[EXPERT]] if name in LEVELS else None

    def search_hints(self, seat: int) -> SearchHints:
        """A tower pays off until the end, so a playout goes that far. Where level 4 defends, a playout is slow."""
        slow = self._side_in(seat) == DEFENDER or self.config.difficulty == EXPERT
        playouts, margin = (48, 1.0) if slow else (256, 1.5)
        return SearchHints(LEVELS[EXPERT], playouts, Config.max_steps, INTERVAL, margin)

    def champion_file(self, seat: int) -> Path:
        return Path(__file__).with_name("champions") / f"{self.side_of(seat).lower()}.npz"

    # Play

    def setup(self, options: Mapping[str, Any]) -> Array:
        roads, size = options.get("roads"), self.config.map_size
        if roads is None:
            return NO_SETUP
        return parse_roads(
            roads_in(roads, size) if isinstance(roads, str) else roads, size, self.config.max_num_of_roads
        )

    def info(self, states: State) -> dict[str, Any]:
        by_side = self._reports(states)
        if len(by_side) == 1:
            return by_side[self.sides[0]]
        if self.config.nested_info or (self.config.nested_info is None and not self.config.flat):
            return {key: {side: by_side[side][key] for side in self.sides} for key in by_side[DEFENDER]}
        return {f"{key}_{side}": view for side, report in by_side.items() for key, view in report.items()}

    def empty_action(self) -> Any:
        config = self.config
        nobody = np.full(config.max_num_of_roads * config.max_cluster_length, config.enemy_types)
        return self.action_of(nobody, move_count(config))

    def outcome(self, state: State, seat: int) -> Outcome:
        fell, attacking = bool(state.clock.terminated), self._side_in(seat) == ATTACKER
        return Outcome("win" if fell == attacking else "loss", "the base fell" if fell else "the base stood")

    def picture(self, state: State, player: int | None = None) -> Array:
        from gym_td.render import picture

        return picture(state, self.config)

    def text(self, state: State) -> str:
        from gym_td.text import text

        return text(state, self.config)

    def _side_in(self, seat: int) -> str:
        """The side whose reward the seat gets."""
        return self.sides[-1]

    def _action_space(self) -> spaces.Space[Any]:
        by_side = [(side, side_space(self.config, side)) for side in self.sides]
        if len(by_side) == 1:
            return by_side[0][1]
        if self.config.flat and not self.agents:
            counts = [space.nvec if isinstance(space, spaces.MultiDiscrete) else [space.n] for _, space in by_side]
            return MaskedMultiDiscrete(np.concatenate(counts))
        return spaces.Dict(by_side)

    def action_of(self, wave: Array, move: int) -> Any:
        """A wave and a single move, as an action. That of a side which the caller does not play is not read."""
        numbers = {ATTACKER: wave, DEFENDER: flat_defense(self.config, move)}
        return action_in(self.action_space, np.concatenate([np.ravel(numbers[side]) for side in self.sides]))

    def _reports(self, states: State) -> dict[str, dict[str, Any]]:
        report, sent, done = states.report, states.sent, states.done
        if self.config.flat:
            sent, done = sent.reshape(len(sent), -1), done.reshape(len(done), -1)
        moved = done if self.config.allow_multiple_actions else report["defender_move"]
        values = {
            ATTACKER: (sent, report["attacker_won"], report["attacker_ready"], states.send_fails),
            DEFENDER: (moved, report["defender_won"], report["defender_ready"], report["defender_fail"]),
        }
        keys = ("RealAction", "Win", "AllowNextMove", "FailCode")
        return {side: dict(zip(keys, values[side], strict=True)) for side in self.sides}


class TwoSeats(TowerDefense):
    """The game for two learners, each with an observation, a reward and an `info` of its own."""

    agents = (ATTACKER, DEFENDER)

    def __init__(self, config: Config, objects: Mapping[str, Any] | None = None) -> None:
        if config.side != "both":
            raise ValueError("side cannot be chosen here: the caller plays both")
        super().__init__(config)
        self.observation_space = spaces.Dict([(agent, observation_space(config)) for agent in self.agents])

    def info(self, states: State) -> dict[str, Any]:
        return self._reports(states)

    def _side_in(self, seat: int) -> str:
        return self.agents[seat]
