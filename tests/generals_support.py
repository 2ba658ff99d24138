"""What the tests of generals share."""

import numpy as np

from gym_generals import Agent, PettingZooGenerals
from gym_generals.core import board, fog

UP, DOWN, LEFT, RIGHT = range(4)
PASS = {"pass": 1, "cell": (0, 0), "direction": 0, "split": 0}


def move(row, col, direction, split=0):
    return {"pass": 0, "cell": (row, col), "direction": direction, "split": split}


class Table:
    """A game on a given map. `a` and `b` map cells to the armies that each player starts with."""

    def __init__(self, grid, a=(), b=(), tick=0, seed=0, **params):
        self.env = PettingZooGenerals(mask_in_info=False, **params)
        self.env.reset(seed=seed, options={"grid": grid})
        self.state, game = self.env.batch.state(), self.env.game
        for seat, armies in enumerate((dict(a), dict(b))):
            for (row, col), army in armies.items():
                cell = row * game.shape[1] + col
                board.set_owner(self.state, game.rules, cell, seat)
                board.set_army(self.state, cell, army)
        self.state.clock.steps = tick
        fog.look(self.state, game.rules, 2)
        self.env.set_state(self.env.get_state())  # refuses a position that is not sound

    def step(self, a=PASS, b=PASS):
        _, self.rewards, self.terminated, self.truncated, self.infos = result = self.env.step({"A": a, "B": b})
        return result[0]

    @property
    def armies(self):
        """The board's rows, with B's armies negative and neutral ones as text."""
        sign = {-1: str, 0: int, 1: lambda army: -army}
        cells = zip(self.state.owner[:-1].tolist(), self.state.army.tolist(), strict=False)
        values = [sign[owner](army) if army or owner >= 0 else None for owner, army in cells]
        return np.array(values, object).reshape(self.env.game.shape).tolist()


class Walker(Agent):
    """Plays a random legal move in any of the games, and counts its turns: it passes on every seventh."""

    flat = True

    def reset(self):
        self.turns = 0

    def act(self, observation):
        self.turns += 1
        allowed = np.flatnonzero(observation["action_mask"])
        return self.rng.choice(allowed) if self.turns % 7 else allowed[-1]
