"""Tower defense as the engine sees it."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from gymnasium import spaces

from gym_td import bots, observe, play, state
from gym_td.config import Config
from gym_td.defaults import with_defaults
from gym_td.maps import parse_roads
from gym_td.spaces import ATTACKER, DEFENDER, MaskedMultiDiscrete, move_count, observation_space, side_space
from gym_td.state import State
from playfield.envs import NO_SETUP, Game, Kernels, Outcome, Policy
from playfield.kernels import Array, compiled, seeded

_SIDES = {"attacker": (ATTACKER,), "defender": (DEFENDER,), "both": (ATTACKER, DEFENDER)}


class TowerDefense(Game):
    """The game for one learner, who plays one side or both."""

    name = "Tower defense"
    config_class = Config
    view_parameters = ("flat", "side", "difficulty", "allow_multiple_actions")
    reset_options = ("roads",)
    bots = ("level0", "level1", "level2", "level3")

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.sides = _SIDES[config.side]
        self.layout, self.rules = state.layout(config), state.rules(config)
        view = observe.observe_flat if config.flat else observe.observe
        self.kernels = Kernels(play.start, play.play, view, state.is_sound, observe.mask, play.idle)
        self.observation_class = observe.FlatObservation if config.flat else None
        self.observation_space = observation_space(config)
        self.action_space = self._action_space()

    @classmethod
    def from_params(cls, params: Mapping[str, Any]) -> Self:
        config = with_defaults(dict(params))
        if "map_size" not in params:
            raise ValueError("map_size is required: an integer from 5 to 128")
        return cls(config)

    def setup(self, options: Mapping[str, Any]) -> Array:
        if options.get("roads") is None:
            return NO_SETUP
        return parse_roads(options["roads"], self.config.map_size, self.config.max_num_of_roads)

    def info(self, states: State) -> dict[str, Any]:
        by_side = self._reports(states)
        if len(by_side) == 1:
            return by_side[self.sides[0]]
        return {key: {side: by_side[side][key] for side in self.sides} for key in by_side[DEFENDER]}

    def empty_action(self) -> Any:
        nobody = np.full(self.config.max_num_of_roads * self.config.max_cluster_length, self.config.enemy_types)
        return self.action_of(nobody, move_count(self.config))

    def bot(self, name: str, seed: int) -> Policy:
        if name not in self.bots:
            return super().bot(name, seed)
        difficulty, rng = self.bots.index(name), seeded(seed)
        kernels: list[Any] = []  # Finding them takes a hundred times as long as a move, so it is done once.

        def act(observation: Any, state: State) -> Any:
            wave, arguments = np.empty_like(state.wave), (state, self.rules, rng, difficulty)
            if not kernels:
                kernels.append(compiled(bots.attack, *arguments, wave).unchecked)
                kernels.append(compiled(bots.defense, *arguments).unchecked)
            attack, defense = kernels
            attack(*arguments, wave)
            return self.action_of(wave, defense(*arguments))

        return act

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
        """A wave and a single move, in the form of the action space."""
        config = self.config
        attack = wave if config.flat else wave.reshape(config.max_num_of_roads, -1)
        defense: Any = int(move)
        if config.allow_multiple_actions:
            defense = (np.arange(move_count(config)) == move).astype(np.int64)
            defense = defense if config.flat else defense.reshape(-1, config.map_size, config.map_size)
        if isinstance(self.action_space, spaces.Dict):
            return {ATTACKER: attack, DEFENDER: defense}
        return np.append(attack, defense) if len(self.sides) == 2 else attack if ATTACKER in self.sides else defense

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

    def __init__(self, config: Config) -> None:
        if config.side != "both":
            raise ValueError("side cannot be chosen here: the caller plays both")
        super().__init__(config)
        self.observation_space = spaces.Dict([(agent, observation_space(config)) for agent in self.agents])

    @classmethod
    def from_params(cls, params: Mapping[str, Any]) -> Self:
        return cls(with_defaults(dict(params)))

    def info(self, states: State) -> dict[str, Any]:
        return self._reports(states)

    def _side_in(self, seat: int) -> str:
        return self.agents[seat]
