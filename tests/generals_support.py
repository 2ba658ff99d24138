"""What the tests of generals share."""

import numpy as np

from gym_generals import PettingZooGenerals, fog, rules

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
                if not rules.owns(self.state, seat, cell):
                    self.state.army[cell] = 0
                    rules.capture(self.state, game.rules, seat, cell)
                self.state.players[seat].army += army - self.state.army[cell]
                self.state.army[cell] = army
        self.state.clock.steps = tick
        fog.look_everywhere(self.state)
        self.env.set_state(self.env.get_state())  # refuses a position that is not sound

    def step(self, a=PASS, b=PASS):
        _, self.rewards, self.terminated, self.truncated, self.infos = result = self.env.step({"A": a, "B": b})
        return result[0]

    @property
    def armies(self):
        """The board's rows, with B's armies negative and neutral ones as text."""
        sign = {0: str, 1: int, 2: lambda army: -army}
        cells = zip(self.state.board[:-1].tolist(), self.state.army.tolist(), strict=False)
        values = [sign[bits & 3](army) if army or bits & 3 else None for bits, army in cells]
        return np.array(values, object).reshape(self.env.game.shape).tolist()
