"""Tower defense as the engine sees it."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np
from gymnasium import spaces

from gym_td import observe, play, players, state
from gym_td.config import BYTES, CHAMPION, LEVELS, Config
from gym_td.defaults import with_defaults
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
from playfield.envs import NO_SETUP, ActionReader, Game, Kernels, Outcome, Policy
from playfield.kernels import Array
from playfield.plugin import unknown

_SIDES = {"attacker": (ATTACKER,), "defender": (DEFENDER,), "both": (ATTACKER, DEFENDER)}
_STEPS = {"attacker": play.play_attacker, "defender": play.play_defender, "both": play.play_both}
_VIEWS = {False: observe.observe, True: observe.observe_scaled, BYTES: observe.observe_flat}  # by `flat`
_RECORDED = "recorded_opponent"  # among a replay's parameters: a trained opponent's name, whose moves the replay holds


class TowerDefense(Game):
    """The game for one learner, who plays one side or both."""

    name = "Tower defense"
    config_class = Config
    view_parameters = (
        "flat",
        "nested_info",
        "side",
        "difficulty",
        "opponent",
        "allow_multiple_actions",
        "map_seed",
        "fixed_seed",
    )
    compact_flat = BYTES
    reset_options = ("roads",)
    bots = (*LEVELS, CHAMPION)

    def __init__(self, config: Config, policy: Any = None) -> None:
        """`policy` plays for the config's `opponent`. A replay has none."""
        super().__init__(config)
        self.sides, self.policy = _SIDES[config.side], policy
        self.other_side = {"attacker": DEFENDER, "defender": ATTACKER}.get(config.side)
        self.meets_expert = bool(self.other_side) and config.difficulty == EXPERT and not config.opponent
        self.layout, self.rules = state.layout(config), state.rules(config)
        view = _VIEWS[config.flat]
        step = play.play_both if config.opponent else _STEPS[config.side]
        self.kernels = Kernels(play.start, step, view, state.is_sound, observe.mask, play.idle)
        self.observation_class = observe.FlatObservation if config.flat else None
        self.observation_space = observation_space(config)
        self.action_space = self._action_space()
        self.choose_maps("roads", config.map_seed, config.fixed_seed)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_pickle, (self.to_pickle(),)

    @classmethod
    def from_params(cls, params: Mapping[str, Any]) -> Self:
        given = dict(params)
        recorded = given.pop(_RECORDED, None)
        config = with_defaults(_level_as_difficulty(given))
        if "map_size" not in params:
            raise ValueError("map_size is required: an integer from 5 to 128")
        return cls(dataclasses.replace(config, opponent=recorded)) if recorded else cls(config)._with_policy()

    def params(self) -> dict[str, Any]:
        params = super().params()
        return params | {"opponent": None, _RECORDED: self.config.opponent} if self.config.opponent else params

    def with_params(self, changes: Mapping[str, Any]) -> Self:
        changes = _level_as_difficulty(changes)
        game = super().with_params(changes)
        scripted = "difficulty" in changes or not game.config.opponent
        if scripted if self.config.opponent else game.config.opponent:
            raise ValueError("a script cannot take a trained opponent's place, nor the reverse: give it to make()")
        if "opponent" in changes:
            return game._with_policy()
        game.policy = self.policy
        return game

    def to_pickle(self) -> Any:
        return super().to_pickle() | ({"policy": self.policy} if self.policy else {})

    @classmethod
    def from_pickle(cls, stored: Any) -> Self:
        params = {name: value for name, value in stored.items() if name != "policy"}
        return cls(Config(**cls.stored_params(params)), stored.get("policy"))

    def for_side(self, side: str) -> "TowerDefense":
        """The same rules for a flat learner of one side, who makes one move a step."""
        view = {"side": side.lower(), "flat": BYTES, "opponent": None, "allow_multiple_actions": False}
        return TowerDefense(dataclasses.replace(self.config, **view, maps=None))  # type: ignore[arg-type]

    @property
    def opponent_columns(self) -> int:
        """How many numbers a trained opponent's action adds after the caller's."""
        if not self.config.opponent:
            return 0
        return self.config.max_num_of_roads * self.config.max_cluster_length if self.other_side == ATTACKER else 1

    def action_reader(self, size: int) -> ActionReader:
        extra = self.for_side(self.other_side).action_space if self.config.opponent and self.other_side else None
        return ActionReader(self.action_space, size, extra)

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
        nobody = np.full(self.config.max_num_of_roads * self.config.max_cluster_length, self.config.enemy_types)
        return self.action_of(nobody, move_count(self.config))

    def bot(self, name: str, seed: int) -> Policy:
        if name not in self.bots:
            return super().bot(name, seed)
        acting = players.for_one_game(self, name, seed)

        def act(observation: Any, state: State) -> Any:
            rows = [player(state) for player in acting]
            return self.action_of(rows[0], rows[-1][0])

        return act

    def batch_bot(self, name: str, seed: int) -> Callable[[Any, Array], Any]:
        acting = [players.for_a_batch(self, side, name, seed + i) for i, side in enumerate(self.sides)]

        def act(batch: Any, wanted: Array) -> Any:
            rows = [player(batch, wanted[:, i if self.agents else 0]) for i, player in enumerate(acting)]
            return self.action_of(rows[0], rows[-1][:, 0])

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

    def action_of(self, wave: Array, move: Any) -> Any:
        """A wave and a single move, or an array of each with a row for each game, in the form of the action space.

        That of a side which the caller does not play is not read.
        """
        config, games, parts = self.config, np.shape(move), {}
        if ATTACKER in self.sides:
            parts[ATTACKER] = wave if config.flat else wave.reshape(*games, config.max_num_of_roads, -1)
        if DEFENDER in self.sides:
            parts[DEFENDER] = flat_defense(config, move if games else int(move))
            if config.allow_multiple_actions and not config.flat:
                parts[DEFENDER] = parts[DEFENDER].reshape(*games, -1, config.map_size, config.map_size)
        if isinstance(self.action_space, spaces.Dict):
            return parts
        if len(parts) == 2:
            return np.concatenate([np.reshape(part, (*games, -1)) for part in parts.values()], -1)
        return parts[self.sides[0]]

    def _with_policy(self) -> Self:
        if (name := self.config.opponent) and self.other_side:
            from playfield.learn import checkpoints

            if name != CHAMPION and not checkpoints.is_checkpoint(name):
                raise unknown("opponent", name, self.bots)
            checkpoint = players.champion(self.other_side) if name == CHAMPION else checkpoints.load(name)
            self.policy = players.trained_policy(checkpoint, self, self.other_side)
        return self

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

    def __init__(self, config: Config, policy: None = None) -> None:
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


def _level_as_difficulty(params: Mapping[str, Any]) -> dict[str, Any]:
    """`opponent="level2"` is `difficulty=2`."""
    name = params.get("opponent")
    if isinstance(name, str) and name.strip().lower() in LEVELS:
        return {**params, "opponent": None, "difficulty": LEVELS.index(name.strip().lower())}
    return dict(params)
