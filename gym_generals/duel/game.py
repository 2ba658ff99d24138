"""Generals as the engine sees it: for one learner against an `npc`, or for two."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from gymnasium import Space, spaces

from gym_generals import migration
from gym_generals.agents import Agent, RandomAgent
from gym_generals.bots import CHAMPION_FILE
from gym_generals.core.cells import Shape
from gym_generals.core.custom_map import CITY_ARMY
from gym_generals.core.game import GeneralsGame
from gym_generals.core.observe import TEAMMATES
from gym_generals.core.play import RuleSet
from gym_generals.core.state import Rules, State
from gym_generals.duel import names
from gym_generals.duel.actions import DictReader, as_dict, move_space
from gym_generals.duel.config import Config
from gym_generals.duel.grid_factory import least_distance, obstacle_counts
from gym_generals.duel.maps import generate
from gym_generals.duel.observe import Observation, observe
from gym_generals.duel.rules import MAX_ARMY, tick
from playfield.envs import ActionReader
from playfield.kernels import NO_LIMIT, Array, Layout
from playfield.plugin import refused, unknown

RewardFn = Callable[[Any, Any, bool, dict[str, Any]], float]


class Generals(GeneralsGame):
    """The caller is general A."""

    name = "Generals"
    config_class = Config
    config: Config
    rule_set = RuleSet(generate, tick, observe)
    observed_as = Observation
    planes = TEAMMATES
    turn_word = "tick"
    reset_options = ("grid", "replay_file")
    object_parameters = ("reward_fn", "agent_objects")
    other_parameters = ("npc",)

    @property
    def reward_fn(self) -> RewardFn | None:
        return self.objects.get("reward_fn")

    @property
    def agent_objects(self) -> tuple[Agent | None, ...]:
        """By seat, the `Agent`s that were given as `agents`."""
        return self.objects.get("agent_objects", ())

    def make_rules(self, departures: Sequence[Sequence[int]] = (), **own: float) -> Rules:
        config, factory = self.config, self.config.grid_factory
        general_a, general_b = [row * self.shape[1] + col for row, col in factory.general_positions or ()] or (-1, -1)
        mountains, cities = obstacle_counts(factory)
        return super().make_rules(
            mountains=mountains,
            least_cities=cities,
            most_cities=cities,
            cells_a_city=1,
            city_armies=10,
            distance=least_distance(factory),
            general_a=general_a,
            general_b=general_b,
            random_ties=config.tie_break == "random",
            split_prob=config.npc_split_prob,
            idle_prob=config.npc_idle_prob,
        )

    # Parameters

    @classmethod
    def from_params(cls, params: Mapping[str, Any]) -> Self:
        rest = dict(params)
        if not ((reward_fn := rest.get("reward_fn")) is None or callable(reward_fn)):
            raise refused("reward_fn", "a function of (observation, action, done, info)", reward_fn)
        if not cls.every_seat:
            rest = names.against_npc(rest.pop("agent", None), _opponent_in(rest) or "random") | rest
        elif (agents := rest.pop("agents", None)) is not None:
            rest = names.face_to_face(agents) | rest
        return super().from_params(rest)

    def with_params(self, changes: Mapping[str, Any]) -> Self:
        if "ids" in changes:
            raise ValueError("ids cannot be changed: give them to make()")
        if (opponent := _opponent_in(changes)) is not None:
            changes = {"ids": (self.config.ids[0], names.id_of(opponent)), **changes}
        return super().with_params(changes)

    @classmethod
    def respelt(cls, params: dict[str, Any]) -> dict[str, Any]:
        """`npc` is `opponents`, and a `RandomAgent` brings its chances."""
        if type(opponent := _opponent_in(params)) is RandomAgent:
            params = {"npc_split_prob": opponent.split_prob, "npc_idle_prob": opponent.idle_prob} | params
        if "npc" in params and (npc := params.pop("npc")) is not None:
            params["opponents"] = npc
        return super().respelt(params)

    @classmethod
    def config_from(cls, params: dict[str, Any]) -> Config:
        known = [field.name for field in dataclasses.fields(Config)]
        for name in params.keys() - known:
            if name in vars(Config.grid_factory).keys() - {"seed"}:
                raise ValueError(f"{name} is a parameter of the maps: pass grid_factory=GridFactory({name}=...)")
            if name == "seed":
                raise ValueError("seed is no parameter of this environment: give it to reset(), or to GridFactory()")
            raise unknown("parameter", name, {*known, "npc", "agent", "agents", "reward_fn", "render_mode"} - {name})
        return Config.build(params)

    def params(self) -> dict[str, Any]:
        return dataclasses.asdict(self.config)

    def arguments(self) -> dict[str, Any]:
        found = super().arguments()
        del found["agent_objects"]
        return found | {"npc": found["opponents"]}

    def to_pickle(self) -> dict[str, Any]:
        return super().to_pickle() | {"grid_factory": vars(self.config.grid_factory)}

    @classmethod
    def from_pickle(cls, stored: Any) -> Self:
        return super().from_pickle(migration.pickled_params(*stored) if isinstance(stored, tuple) else stored)

    def identity(self) -> dict[str, Any]:
        return {"shape": self.shape, "max_steps": self.max_steps, "tie_break": self.config.tie_break}

    def earlier_layout(self, version: int) -> Layout:
        if version > migration.LAST_OWN_STATE:
            return super().earlier_layout(version)
        return migration.duel_layout(self.layout, self.cells, version)

    def migrate(self, old: Any, state: State, version: int) -> None:
        if version <= migration.LAST_OWN_STATE:
            migration.migrate_duel(old, state, self.rules)
        super().migrate(old, state, version)

    # Play

    def champion_file(self, seat: int) -> Path:
        return CHAMPION_FILE

    def seat_entropy(self, seat: int) -> list[int]:
        return []

    def require_fit(self, shape: Shape) -> None:
        if shape != self.shape:
            raise ValueError(
                f"the grid has the shape {shape}, and a batch keeps its own, {self.shape}, as a pool of maps "
                "does: make it with grid=, or with these grid_dims"
            )

    def info(self, states: State) -> dict[str, Any]:
        return self.by_seat(lambda seat: {"illegal_move": states.illegal[:, seat]})

    def observed_fields(self) -> dict[str, Space[Any]]:
        steps = self.max_steps or NO_LIMIT
        most = min(self.cells * (CITY_ARMY + 10 + steps), MAX_ARMY)  # no cell gains more than 1 a tick on average
        counts = {"is_winner": 1, "timestep": steps}
        for side in ("owned", "opponent"):
            counts |= {f"{side}_land_count": self.cells, f"{side}_army_count": most}
        fields: dict[str, Space[Any]] = {
            key: spaces.Discrete(counts[key] + 1) if key in counts else spaces.Box(0, 1, self.shape, np.bool_)  # type: ignore[arg-type]
            for key in Observation._fields[:-1]
        }
        return fields | {"army": spaces.Box(0, most, self.shape, np.int32)}

    def move_space(self) -> Space[Any]:
        return move_space(self.shape)

    def spelt_out(self, move: Any) -> dict[str, Any]:
        return as_dict(move, self.shape)

    def action_reader(self, size: int) -> ActionReader:
        return DictReader(self.action_space, size, self.shape, reply=self.has_replies)

    def seat_reader(self) -> ActionReader:
        return DictReader(self.seat_space(0), 1, self.shape)

    def progress(self, states: State) -> Array:
        """For each game and seat: the lead in land and army, on logarithmic scales. A win takes all the loser has."""
        size = np.log(states.players["land"] + 10) + np.log(states.players["army"] + 10)
        return size - size[:, ::-1]


class TwoSeats(Generals):
    """The caller is both generals."""

    every_seat = True

    @classmethod
    def config_from(cls, params: dict[str, Any]) -> Config:
        config = super().config_from(params)
        if config.ids[0] == config.ids[1]:
            raise ValueError(f"both agents have the id {config.ids[0]!r}: give each its own, as in Agent(id=...)")
        if config.changed().keys() & {"opponents", "npc_split_prob", "npc_idle_prob"}:
            raise ValueError("there is no npc here: the caller plays both generals")
        return config


def _opponent_in(params: Mapping[str, Any]) -> Any:
    """The one player under either name, or None."""
    given = [params[name] for name in ("npc", "opponents") if params.get(name) is not None]
    if len(given) > 1:
        raise ValueError("npc and opponents are two names for one parameter: give one of them")
    listed = given[0] if given and isinstance(given[0], list | tuple) else given
    return listed[0] if listed else None
