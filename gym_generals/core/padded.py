"""What the site's game and the competition's share besides: maps of any size on one board, and five integers a move."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from gymnasium import Space, spaces

from gym_generals.agents import BuiltInAgent, RandomAgent, as_opponent
from gym_generals.bots import IDLE_PROB, SPLIT_PROB
from gym_generals.core.actions import FiveIntegers, MoveReader, five_integers
from gym_generals.core.cells import Shape
from gym_generals.core.config import PaddedConfig
from gym_generals.core.custom_map import MAX_START, CustomMap, Terrain
from gym_generals.core.game import GeneralsGame
from gym_generals.core.observe import Observation
from gym_generals.core.state import MAX_STEPS, Rules, State
from gym_generals.migration import with_former_champion
from playfield.envs import ActionReader
from playfield.kernels import Array


class PaddedGame(GeneralsGame):
    config: PaddedConfig
    observed_as = Observation

    @classmethod
    def respelt(cls, params: dict[str, Any]) -> dict[str, Any]:
        given = params.get("opponents")
        for each in given if isinstance(given, list | tuple) else [given]:
            own_chances = isinstance(each, RandomAgent) and (each.split_prob, each.idle_prob) != (SPLIT_PROB, IDLE_PROB)
            if own_chances or (isinstance(each, BuiltInAgent) and as_opponent(each) is each):
                raise ValueError(f"opponents: a {type(each).__name__} that has been changed can play only the duel")
        return super().respelt(params)

    def make_rules(self, departures: Sequence[Sequence[int]] = (), **own: float) -> Rules:
        least, most = self.config.side_range
        return super().make_rules(departures, least_side=least, most_side=most, **own)

    @property
    def max_steps(self) -> int:
        return self.config.max_steps or MAX_STEPS

    def to_pickle(self) -> dict[str, Any]:
        return super().to_pickle() | self._plain_grid()

    @classmethod
    def from_pickle(cls, stored: Any) -> Self:
        return super().from_pickle(with_former_champion(stored))

    def params(self) -> dict[str, Any]:
        return super().params() | self._plain_grid()

    def with_params(self, changes: Mapping[str, Any]) -> Self:
        game = super().with_params(changes)
        if game.teams != self.teams or not np.array_equal(game.rules.neighbours, self.rules.neighbours):
            raise ValueError(f"{' with '.join(changes)} cannot be changed so: give it to make()")
        return game

    def identity(self) -> dict[str, Any]:
        return {"shape": self.shape, "teams": self.teams, "max_steps": self.max_steps}

    def require_fit(self, shape: Shape) -> None:
        if shape[0] > self.shape[0] or shape[1] > self.shape[1]:
            raise ValueError(f"the grid has the shape {shape}, and the board {self.shape}: make it with pad_to=")

    def info(self, states: State) -> dict[str, Any]:
        out = states.players["out"]
        return self.by_seat(lambda seat: {"illegal_move": states.illegal[:, seat], "eliminated": out[:, seat]})

    def observed_fields(self) -> dict[str, Space[Any]]:
        most, each = MAX_START + self.cells * (MAX_STEPS + 1), (self.players,)
        return {
            "terrain": spaces.Box(0, int(max(Terrain)), self.shape, np.int8),
            "owner": spaces.Box(0, self.players, self.shape, np.int8),
            "army": spaces.Box(0, most, self.shape, np.int32),
            "land_counts": spaces.Box(0, self.cells, each, np.int32),
            "army_counts": spaces.Box(0, most, each, np.int32),
            "dead": spaces.MultiBinary(self.players),
            "teammates": spaces.MultiBinary(self.players),
            "timestep": spaces.Discrete(MAX_STEPS + 1),
        }

    def move_space(self) -> Space[Any]:
        return FiveIntegers([2 + self.builds, *self.shape, 4, 2])

    def spelt_out(self, move: Any) -> Array:
        return five_integers(move, self.shape)

    def action_reader(self, size: int) -> ActionReader:
        return MoveReader(self.action_space, size, self.agents, self.players, self.move_count, self.passes_out_of_range)

    def seat_reader(self) -> ActionReader:
        return MoveReader(self.seat_space(0), 1, (), 1, self.move_count, self.passes_out_of_range)

    def progress(self, states: State) -> Array:
        """For each game and seat: the team's lead over the strongest other, in land and army on logarithmic scales."""
        players, together = states.players, np.equal.outer(self.teams, self.teams)
        land, army = (np.log((players[key] * ~players["dead"]) @ together + 10) for key in ("land", "army"))
        size = land + army
        lead = size - np.where(together, 0, size[:, None]).max(2)
        return lead * ~(players["out"] | states.clock["terminated"][:, None])

    def _plain_grid(self) -> dict[str, Any]:
        return {"grid": vars(self.config.grid)} if isinstance(self.config.grid, CustomMap) else {}
