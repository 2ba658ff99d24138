"""An action is five integers, `kind row col direction split`, or under `flat` the number of the move."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from gym_generals.core.cells import NOT_GIVEN, SURRENDER, Shape, move_of, pass_move
from gym_generals.core.play import MOVE, PASS
from playfield.envs import ActionReader
from playfield.kernels import NO_LIMIT, Array

GIVE_UP = "surrender"  # in a single game, an action too


class FiveIntegers(spaces.MultiDiscrete):
    """`sample` also takes the observation's `action_mask`, and then draws a legal action."""

    def sample(self, mask: Any = None, probability: Any = None) -> Array:
        if not isinstance(mask, np.ndarray):
            return super().sample(mask, probability)
        return five_integers(random_move(mask, self.np_random), mask.shape[:2])


def random_move(mask: Array, rng: np.random.Generator) -> int:
    """One of the moves and builds that a mask of the shape (H, W, 4 or 5) allows, or the pass if there is none."""
    allowed, idle = np.flatnonzero(mask), pass_move(mask.shape[:2])
    if not len(allowed):
        return idle
    choice, split = divmod(int(rng.integers(2 * len(allowed))), 2)
    cell, entry = divmod(int(allowed[choice]), mask.shape[2])
    return idle + 1 + cell if entry == 4 else move_of(cell, entry, split)


def five_integers(moves: Any, shape: Shape) -> Array:
    """The action for the number of a move, or one for each of an array of them."""
    beyond = np.asarray(moves) - pass_move(shape)
    marches, builds = np.where(beyond < 0, moves, 0), np.maximum(beyond - 1, 0)
    kind = MOVE + (beyond >= 0).astype(np.int64) + (beyond > 0)
    return np.stack([kind, *np.divmod((marches >> 3) + builds, shape[1]), marches >> 1 & 3, marches & 1], -1)


class MoveReader(ActionReader):
    """After the caller's actions a row has a column for each player: a surrender, or the move of an opponent."""

    def __init__(self, space: Any, size: int, agents: Sequence[str], players: int, moves: int, loose: bool) -> None:
        super().__init__(space, size, spaces.MultiDiscrete([moves - NOT_GIVEN] * players, start=[NOT_GIVEN] * players))
        self.given = self.rows[:, -players:]
        self.given[:] = NOT_GIVEN
        self._agents, self._anyone_gave_up = agents, False
        self._pass = [PASS, 0, 0, 0, 0] if (space[agents[0]] if agents else space).shape else 0
        if loose:  # Any integers will do.
            self.low[:-players], self.high[:-players] = -NO_LIMIT * 2, NO_LIMIT * 2 - 1

    def read(self, action: Any) -> None:
        if self._anyone_gave_up:
            self.given[0, : len(self._agents) or 1], self._anyone_gave_up = NOT_GIVEN, False
        if type(action) is dict or isinstance(action, Mapping):
            if str in map(type, action.values()):
                action = {agent: self._noted(agent, each) for agent, each in action.items()}
        elif type(action) is str and not self._agents:
            action = self._noted(None, action)
        super().read(action)

    def _noted(self, agent: Any, action: Any) -> Any:
        """Put a surrender in its column, and return something in its place that the kernels will not read."""
        if not (type(action) is str and action.strip().lower() == GIVE_UP and (agent in self._agents or not agent)):
            return action
        self.given[0, self._agents.index(agent) if agent in self._agents else 0], self._anyone_gave_up = SURRENDER, True
        return self._pass
