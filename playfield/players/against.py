"""From a game whose caller plays every seat, the one in which the caller has the first seat against `opponents`."""

import dataclasses
import functools
from collections.abc import Mapping
from typing import Any

from playfield._engine.compiler import Kernel, kernel
from playfield._engine.game import Game, Outcome
from playfield._engine.layout import Array
from playfield._engine.masks import MaskLayout
from playfield._engine.table import Form
from playfield._util.params import param, player_names
from playfield.kernels.rng import bits
from playfield.players.seated_game import SeatedGame


def against_opponents(table_class: type[Game]) -> type[SeatedGame]:
    """The `game_class` of that game's Gymnasium classes. A seat's action must be the same with and without `flat`."""
    fields = [("opponents", Any, param(("random",), player_names))]
    config_class = dataclasses.make_dataclass("Config", fields, bases=(table_class.config_class,), frozen=True)
    copied = {name: getattr(table_class, name) for name in ("name", "state_version", "reset_options", "bots")}
    own: dict[str, Any] = {"table_class": table_class, "config_class": config_class}
    own["view_parameters"] = (*table_class.view_parameters, "opponents")
    return type(f"{table_class.__name__}AgainstOpponents", (_FirstSeat,), copied | own)


class _FirstSeat(SeatedGame):
    table_class: type[Game]
    pays_opponents = True

    def __init__(self, config: Any, objects: Mapping[str, Any] | None = None) -> None:
        values = {name: value for name, value in vars(config).items() if name != "opponents"}
        self.table = table = self.table_class.from_params(values)
        super().__init__(config, objects)
        for name in ("layout", "rules", "observation_class", "fogged_players", "map_source", "script_memory"):
            setattr(self, name, getattr(table, name))
        for name in ("setup", "earlier_layout", "migrate", "script", "trained_bot", "search_hints"):
            setattr(self, name, getattr(table, name))
        self.kernels = table.kernels._replace(start=_after_a_draw(table.kernels.start))
        self.observation_space, self.action_space = table.of_seat(0, table.observation_space), table.seat_space(0)

    @property
    def seat_count(self) -> int:
        return len(self.table.agents)

    def view_for(self, seat: int, flat: Form) -> tuple[Game, int]:
        return self.table.view_for(seat, flat)

    def planning_view(self, seat: int, flat: Form) -> tuple[Game, int]:
        """The caller's forks keep its opponents."""
        return self.view_for(seat, flat) if seat else super().view_for(seat, flat)

    def info(self, states: Any) -> dict[str, Any]:
        return self.table.info(states).get(self.table.agents[0], {})

    def mask_layout(self) -> MaskLayout:
        return self.table.mask_layout().only(self.table.agents[0])

    def empty_action(self) -> Any:
        return self.table.of_seat(0, self.table.empty_action())

    def outcome(self, state: Any, seat: int) -> Outcome:
        return self.table.outcome(state, seat)

    def picture(self, state: Any, player: int | None = None) -> Array:
        return self.table.picture(state, player)

    def text(self, state: Any) -> str:
        return self.table.text(state)


@functools.cache
def _after_a_draw(start: Kernel) -> Kernel:
    """Opponents draw from the game's random stream, so that must move on even in a game that never uses it."""

    @kernel
    def start_after_a_draw(state: Any, rules: Any, setup: Array) -> None:
        start(state, rules, setup)
        bits(state.rng)

    return start_after_a_draw
