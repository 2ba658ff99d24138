"""Generals as the engine sees it: for one learner against an `npc`, or for two."""

import dataclasses
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
from gymnasium import Space, spaces

from gym_generals import observe, play, seating, state
from gym_generals.actions import MoveReader
from gym_generals.agents import Agent, Mind
from gym_generals.batch_bots import ScriptedMoves, TrainedMoves
from gym_generals.config import BOTS, CHAMPION, NAME, PLAYERS, PYTHON, Config, checked_grid, shape_of
from gym_generals.encoder import CandidateEncoder
from gym_generals.spaces import action_space, as_dict, as_dicts, as_move, observation_space, pass_move, random_move
from gym_generals.state import State
from gym_generals.trained import ChampionAgent, champion
from playfield.envs import NO_SETUP, ActionReader, Game, Kernels, MaskLayout, ObservationBuffers, Outcome, Policy
from playfield.kernels import Array, Kernel, compiled, row
from playfield.plugin import refused, unknown

RewardFn = Callable[[Any, Any, bool, dict[str, Any]], float]


class Generals(Game):
    """The caller is general A. `players` and `reward_fn` are Python objects, so they are no part of `params`."""

    name = NAME
    config_class = Config
    reset_options = ("grid", "replay_file")
    bots = PLAYERS
    state_version = 2

    def __init__(
        self, config: Config, players: seating.Players = (None, None), reward_fn: RewardFn | None = None
    ) -> None:
        super().__init__(config)
        if not (reward_fn is None or callable(reward_fn)):
            raise refused("reward_fn", "a function of (observation, action, done, info)", reward_fn)
        self.players, self.reward_fn, self.shape = players, reward_fn, config.shape
        self.fogged_players = config.ids
        if reward_fn is None:
            self.return_range = (-1.0, 1.0)
        self.layout, self.rules = state.layout(self.shape), state.rules(config)
        view, mask = (observe.observe_flat, observe.mask_flat) if config.flat else (observe.observe, observe.mask)
        step = play.play_both if self.agents else play.play_npc
        self.kernels = Kernels(play.start, step, view, state.is_sound, mask, play.idle)
        self.observation_class = None if config.flat else observe.Observation
        self.observation_space = self._spaces(lambda: observation_space(self.shape, config.max_steps, config.flat))
        self.action_space = self._spaces(lambda: action_space(self.shape, config.flat))
        self._observers: dict[Kernel, Kernel] = {}
        self.choose_maps("grid", config.grid_factory.seed, repeats=True)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.config, self.players, self.reward_fn)

    @classmethod
    def from_params(cls, params: Mapping[str, Any]) -> Self:
        rest = dict(params)
        reward_fn = rest.pop("reward_fn", None)
        players, settings = cls._seated(rest)
        names = [field.name for field in dataclasses.fields(Config)]
        for name in settings.keys() - names:
            if name in vars(Config.grid_factory).keys() - {"seed"}:
                raise ValueError(f"{name} is a parameter of the maps: pass grid_factory=GridFactory({name}=...)")
            if name == "seed":
                raise ValueError("seed is no parameter of this environment: give it to reset(), or to GridFactory()")
            raise unknown("parameter", name, {*names, "agent", "agents", "reward_fn", "render_mode"} - {name})
        return cls(Config.build(settings), players, reward_fn)

    _seated = staticmethod(seating.against_npc)

    def params(self) -> dict[str, Any]:
        return dataclasses.asdict(self.config)

    def arguments(self) -> dict[str, Any]:
        return super().arguments() | {"reward_fn": self.reward_fn}

    def with_params(self, changes: Mapping[str, Any]) -> Self:
        if "reward_fn" in changes or "ids" in changes:
            raise ValueError("reward_fn and ids cannot be changed: give them to make()")
        settings = dict(changes)
        if "npc" in changes and not self.agents:
            (_, npc), seated = seating.against_npc({"npc": changes["npc"]})
            if npc or self.players[1]:
                raise ValueError(f"npc can be changed only among {BOTS}: give any other to make()")
            settings |= {"npc": seated["npc"], "ids": (self.config.ids[0], seated["ids"][1])}
            if not isinstance(changes["npc"], str):
                settings = {name: value for name, value in seated.items() if name.startswith("npc_")} | settings
        return type(self)(Config.build(vars(self.config) | settings), self.players, self.reward_fn)

    def to_pickle(self) -> Any:
        return self.params(), self.players, self.reward_fn

    @classmethod
    def from_pickle(cls, stored: Any) -> Self:
        params, players, reward_fn = stored
        return cls(Config(**params), players, reward_fn)

    def identity(self) -> dict[str, Any]:
        return {"shape": self.shape, "max_steps": self.max_steps, "tie_break": self.config.tie_break}

    def migrate(self, old: Any, state: State, version: int) -> None:
        state.last_moves[:] = pass_move(self.shape)

    def on_grid(self, grid: str | None) -> Self:
        """This game with another `grid` parameter."""
        return type(self)(dataclasses.replace(self.config, grid=grid), self.players, self.reward_fn)

    def setup(self, options: Mapping[str, Any]) -> Array:
        if options.get("grid") is None:
            return NO_SETUP
        grid = checked_grid("grid", options["grid"])
        if shape_of(grid) != self.shape:
            raise ValueError(
                f"the grid has the shape {shape_of(grid)}, and a batch keeps its own, {self.shape}, as a pool of maps "
                "does: make it with grid=, or with these grid_dims"
            )
        return state.symbols(grid)

    def info(self, states: State) -> dict[str, Any]:
        return self._by_seat(lambda seat: {"illegal_move": states.illegal[:, seat]})

    def action_reader(self, size: int) -> ActionReader:
        return MoveReader(self.action_space, size, self.shape, reply=self.config.npc == PYTHON)

    def mask_layout(self) -> MaskLayout:
        shape = (pass_move(self.shape) + 1,) if self.config.flat else (*self.shape, 4)
        return MaskLayout(self._by_seat(lambda seat: shape))

    def empty_action(self) -> Any:
        return self._by_seat(lambda seat: self.action_of(pass_move(self.shape)))

    def random_action(self, masks: Any, rng: np.random.Generator) -> Any:
        if self.config.flat:
            return super().random_action(masks, rng)
        by_seat = [masks[agent] for agent in self.agents] or [masks]
        return self._by_seat(lambda seat: self.action_of(random_move(by_seat[seat], rng)))

    def action_of(self, move: int) -> Any:
        """A move in the form of one player's action space."""
        return move if self.config.flat else as_dict(move, self.shape)

    def move_in(self, action: Any, flat: bool) -> int:
        """Check one player's action, in either form, and return the number of its move."""
        reader = self._readers[bool(flat)]
        reader.read(action)
        return as_move(reader.rows[0].tolist(), self.shape)

    def bot(self, name: str, seed: int) -> Policy:
        if name not in self.bots:
            return super().bot(name, seed)
        rng, minds = np.random.default_rng(seed), [Mind(self.shape), Mind(self.shape)]
        trained = ChampionAgent(seed=seed) if name == CHAMPION else None

        def act(state: State, seat: int) -> Any:
            if state.clock.steps <= minds[seat].tick:
                minds[seat] = Mind(self.shape)
            mind = minds[seat]
            mind.known[:], mind.army[:], mind.tick = state.known[seat], state.known_army[seat], int(state.clock.steps)
            if trained is None:
                return self.action_of(mind.choose(name, rng, Config.npc_split_prob, Config.npc_idle_prob))
            own, enemy, mind.last_move = state.players[seat], state.players[1 - seat], int(state.last_moves[seat])
            mind.totals = int(own.land), int(own.army), int(enemy.land), int(enemy.army)
            return self.action_of(trained.choose(mind))

        return lambda observation, state: self._by_seat(lambda seat: act(state, seat))

    def encoder(self, seat: int) -> CandidateEncoder:
        return CandidateEncoder(self, seat)

    def batch_bot(self, name: str, seed: int) -> Callable[[Any, Array], Any]:
        encoders = [self.encoder(seat) for seat in range(2)]
        choose = TrainedMoves(champion(), encoders, seed) if name == CHAMPION else ScriptedMoves(name, seed)

        def act(batch: Any, wanted: Array) -> Any:
            moves = choose(batch, wanted).T
            return self._by_seat(lambda seat: moves[seat] if self.config.flat else as_dicts(moves[seat], self.shape))

        return act

    def observation(self, state: State, seat: int, flat: bool) -> Any:
        """A seat's observation in either form, whichever this game uses."""
        outputs = self._outputs[flat]
        buffers = outputs.allocate()
        self._call(observe.observe_flat if flat else observe.observe, state, seat, row(buffers, 0))
        return outputs.select(buffers, 0)

    def observation_for(self, agent: Agent, state: State, seat: int) -> Any:
        """What `agent.act` takes."""
        if not agent.flat:
            return self.observation(state, seat, flat=False)
        mask = np.empty(pass_move(self.shape) + 1, np.int8)
        self._call(observe.legal_moves, state, seat, mask)
        return {"observation": self.observation(state, seat, flat=True), "action_mask": mask}

    def outcome(self, state: State, seat: int) -> Outcome:
        if state.players[seat].won:
            return Outcome("win", "took the enemy's general")
        if state.players[1 - seat].won:
            return Outcome("loss", "lost the general")
        return Outcome("draw", "both generals fell" if state.clock.terminated else "time ran out")

    def picture(self, state: State, player: int | None = None) -> Array:
        from gym_generals.render import picture

        return picture(state, self.config, player)

    def text(self, state: State) -> str:
        from gym_generals.text import text

        return text(state, self.config)

    def _by_seat(self, value: Callable[[int], Any]) -> Any:
        return {agent: value(seat) for seat, agent in enumerate(self.agents)} if self.agents else value(0)

    def _spaces(self, make: Callable[[], Space[Any]]) -> Space[Any]:
        return spaces.Dict([(agent, make()) for agent in self.agents]) if self.agents else make()

    @cached_property
    def _readers(self) -> list[MoveReader]:
        return [MoveReader(action_space(self.shape, flat), 1, self.shape) for flat in (False, True)]

    @cached_property
    def _outputs(self) -> list[ObservationBuffers]:
        forms = (False, observe.Observation), (True, None)
        return [
            ObservationBuffers(observation_space(self.shape, self.max_steps, flat), kind, 1) for flat, kind in forms
        ]

    def _call(self, kernel: Kernel, state: State, seat: int, out: Any) -> None:
        if kernel not in self._observers:
            self._observers[kernel] = compiled(kernel, state, self.rules, seat, out).unchecked
        self._observers[kernel](state, self.rules, seat, out)


class TwoSeats(Generals):
    """The caller is both generals."""

    def __init__(
        self, config: Config, players: seating.Players = (None, None), reward_fn: RewardFn | None = None
    ) -> None:
        if config.ids[0] == config.ids[1]:
            raise ValueError(f"both agents have the id {config.ids[0]!r}: give each its own, as in Agent(id=...)")
        if config.changed().keys() & {"npc", "npc_split_prob", "npc_idle_prob"}:
            raise ValueError("there is no npc here: the caller plays both generals")
        self.agents = config.ids
        super().__init__(config, players, reward_fn)

    _seated = staticmethod(seating.face_to_face)
