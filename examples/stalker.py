"""Stalker, a bot for the generals competition in plain Python. It plans ahead, where the scripts go move by move.

It tries many openings in its head, gathers its army along a tree, and leads it round the enemy's land to where the
general is likeliest to be. The champion has never trained against it. Run this file, or from its folder:

    playfield eval GeneralsCompetition-v0 --agent stalker:Stalker --set opponents=hunter
"""

import argparse
import heapq
import math
import random
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np

Cell = tuple[int, int]  # a row and a column
Move = tuple[Cell, Cell]
Routes = tuple[dict[Cell, float], dict[Cell, Cell]]

NOWHERE = (-1, -1)
FOG, MOUNTAIN, GENERAL, FOGGED_OBSTACLE = 0, 2, 4, 5
STEPS = [(-1, 0), (1, 0), (0, -1), (0, 1)]  # up, down, left, right
ROUND = 50  # All land grows once in this many turns.
GATHERING = 22  # moves
LAST_CALL = 28  # Later in a round it takes land, and begins no gathering.
SPENT = 5  # A stack with no more army is given up.
WORTHWHILE = 0.6  # the least army that a move of the gathering must bring
STEALTH = 0.4  # what a step beside the enemy's land costs more
ALARM = 9  # steps from home, within which a stack is a threat
APART = 17  # The generals start at least this many steps apart.
DEATHTOUCH = 800  # From this turn on, any move onto the general wins.


class Stalker:
    home: Cell
    prey: Cell | None  # the enemy's general, once it has been seen
    guards: float  # the army on it
    stack: Cell  # the army that hunts
    plan: list[Move | None]  # the moves to come, where None is a pass
    explored: np.ndarray
    hostile: np.ndarray  # the enemy's land, as last seen
    heat: np.ndarray  # how likely each cell is to hold the enemy's general

    def act(self, observation: dict[str, Any]) -> list[int]:
        """The five integers of a move: the first that one of its rules finds."""
        self.look(observation["observation"])
        move = self.kill() or self.defend() or self.follow_plan() or self.hunt() or self.expand()
        if move is None:
            return [1, 0, 0, 0, 0]
        source, target = move
        self.stack = target if source == self.stack else self.stack
        return [0, *source, STEPS.index((target[0] - source[0], target[1] - source[1])), 0]

    def look(self, seen: dict[str, Any]) -> None:
        """Add an observation to what it remembers."""
        self.turn, terrain = int(seen["timestep"]), seen["terrain"]
        if self.turn == 0:
            self.begin(terrain)
        visible = (terrain != FOG) & (terrain != FOGGED_OBSTACLE)
        for row, col in np.argwhere((seen["owner"] == 2) & ~self.explored):  # Its general is near its land.
            self.heat += 0.7 ** (abs(self.rows - row) + abs(self.cols - col))
        self.explored |= visible
        self.hostile = np.where(visible, seen["owner"] == 2, self.hostile)
        self.army = np.where(visible, seen["army"], np.where(self.hostile, 2, 0))
        self.mine = {cell: int(self.army[cell]) for cell in cells_in(seen["owner"] == 1)}
        for cell in cells_in((terrain == GENERAL) & self.hostile):
            self.prey, self.guards = cell, self.army[cell]
        self.guards += 0.25  # Out of sight, the general may have grown.

    def begin(self, terrain: np.ndarray) -> None:
        ground = set(cells_in((terrain != MOUNTAIN) & (terrain != FOGGED_OBSTACLE)))
        self.around = {(r, c): [(r + dr, c + dc) for dr, dc in STEPS if (r + dr, c + dc) in ground] for r, c in ground}
        self.home, self.prey, self.stack, self.guards = cells_in(terrain == GENERAL)[0], None, NOWHERE, 0
        self.from_home, _ = self.routes(self.home)
        self.rows, self.cols = np.indices(terrain.shape)
        self.explored = self.hostile = np.zeros(terrain.shape, bool)
        self.heat = np.full(terrain.shape, 0.02)
        self.plan = max((self.opening() for _ in range(200)), key=lambda moves: len({m[1] for m in moves if m}))

    def routes(self, root: Cell, cost: Callable[[Cell], float] = lambda cell: 1) -> Routes:
        """Dijkstra's search: what it costs to walk from each cell to the root, and each cell's next step."""
        total, ahead, queue = {root: 0.0}, {}, [(0.0, root)]
        while queue:
            so_far, cell = heapq.heappop(queue)
            for near in self.around[cell]:
                if near not in total and (step := cost(near)) < math.inf:
                    total[near], ahead[near] = so_far + step, cell
                    heapq.heappush(queue, (total[near], near))
        return total, ahead

    def opening(self) -> list[Move | None]:
        """A random first round: the general saves up, and then sends out all that it has, time after time."""
        moves: list[Move | None] = [None] * random.randint(20, 26)
        land, cell, spare, left_at = {self.home}, self.home, 0, 0
        while (turn := len(moves)) < ROUND:
            if spare == 0:
                cell, spare, left_at = self.home, turn // 2 - left_at // 2, turn
            options = [(n not in land, self.from_home[n] + 3 * random.random(), n) for n in self.around[cell]]
            if spare and options:
                is_new, _, near = max(options)
                moves.append((cell, near))
                land.add(near)
                cell, spare = near, spare - is_new
            else:
                moves.append(None)
        return moves

    def gathering(self, root: Cell, budget: float) -> list[Move | None]:
        """Moves that bring much army to the root. The tree grows by its richest branch, and moves from the leaves."""
        steps, ahead = self.routes(root, lambda cell: 1 if cell in self.mine else math.inf)
        tree = {root}
        while True:
            haul, length = dict.fromkeys(tree, 0), dict.fromkeys(tree, 0)
            for cell in ahead:  # The nearest come first.
                if cell not in tree:
                    haul[cell], length[cell] = haul[ahead[cell]] + self.mine[cell] - 1, length[ahead[cell]] + 1
            tips = [cell for cell in ahead if self.mine[cell] > 1 and 0 < length[cell] <= budget + 1 - len(tree)]
            cell = max(tips, key=lambda tip: haul[tip] / length[tip], default=root)
            if not tips or haul[cell] < WORTHWHILE * length[cell]:
                return [(cell, ahead[cell]) for cell in sorted(tree - {root}, key=lambda cell: -steps[cell])]
            while cell not in tree:
                tree.add(cell)
                cell = ahead[cell]

    def strike(self, target: Cell, needed: float, growth: float = 0, reach: float = math.inf) -> Move | None:
        """The first move of the shortest march that brings more than `needed` to the target."""
        steps, ahead = self.routes(target, self.cost_of_step)
        arriving, toll = {target: 0}, {target: 0}
        for cell in ahead:
            arriving[cell] = arriving[ahead[cell]] + self.gain(cell)
            toll[cell] = max(toll[ahead[cell]] - self.gain(cell), 0)  # what must enter the cell to get through
            gets_through = self.gain(cell) > toll[ahead[cell]]
            if gets_through and steps[cell] <= reach and arriving[cell] > needed + growth * steps[cell]:
                self.plan = []
                return cell, ahead[cell]
        return None

    def gain(self, cell: Cell) -> int:
        """What a stack gains, or loses, by passing through a cell."""
        return self.mine[cell] - 1 if cell in self.mine else -int(self.army[cell]) - 1

    def cost_of_step(self, cell: Cell) -> float:
        """About 1, so that of two ways with equally many steps the richer is taken."""
        return 1 / (1 + 0.002 * self.gain(cell)) if self.gain(cell) > 0 else 1.1

    def kill(self) -> Move | None:
        if self.prey is None:
            return None
        return self.strike(self.prey, self.guards, 0.5) if self.turn < DEATHTOUCH else self.strike(self.prey, 0)

    def defend(self) -> Move | None:
        """Destroy the most dangerous stack near home, or else fetch army if the general has too little."""
        near = [cell for cell in cells_in(self.hostile & (self.army > 3)) if self.from_home[cell] <= ALARM]
        arriving = {cell: self.army[cell] - 2 * self.from_home[cell] for cell in near}
        threat = max(near, key=lambda cell: arriving[cell], default=None)
        if threat is None or arriving[threat] < 0:
            return None
        move = self.strike(threat, self.army[threat], reach=self.from_home[threat] + 1)
        if move or arriving[threat] + 3 < self.mine[self.home]:
            return move
        self.plan = []
        return next(iter(self.gathering(self.home, self.from_home[threat] + 1)), None)

    def follow_plan(self) -> Move | None:
        while self.plan:
            move = self.plan.pop(0)
            if move is None or self.mine.get(move[0], 0) > 1:
                return move
        return None

    def hunt(self) -> Move | None:
        """Lead the stack on or, once it is spent, plan to gather a new one where its way leaves the own land."""
        if self.turn < ROUND:
            return None
        if self.mine.get(self.stack, 0) > SPENT and not self.prey:
            step = self.approach(self.stack).get(self.stack)
            return (self.stack, step) if step else None
        if self.turn % ROUND > LAST_CALL and not self.prey and self.expand():
            return None
        self.stack = max(self.mine, key=self.gain)
        ahead = self.approach(self.stack)
        while ahead.get(self.stack) in self.mine:
            self.stack = ahead[self.stack]
        self.plan = self.gathering(self.stack, GATHERING)
        return self.follow_plan()

    def approach(self, start: Cell) -> dict[Cell, Cell]:
        """Each cell's next step towards the likeliest cell, on a way that the enemy sees little of."""
        steps, _ = self.routes(start)
        unseen = [cell for cell in steps if not self.explored[cell]]
        unseen = [cell for cell in unseen if self.from_home[cell] >= APART] or unseen
        goal = self.prey or max(unseen, key=lambda cell: self.heat[cell] / (steps[cell] + 4), default=start)
        watched = {near for cell in cells_in(self.hostile) for near in self.around[cell]}

        def cost(cell: Cell) -> float:
            return 0.8 if cell in self.mine else 1 + STEALTH * (cell in watched) + 0.2 * self.army[cell]

        return self.routes(goal, cost)[1]

    def expand(self) -> Move | None:
        """Take a cell, an enemy's if possible, with the smallest army that can."""
        if self.turn < ROUND:
            return None
        takes = [
            (self.hostile[near], -army, cell, near)
            for cell, army in self.mine.items()
            for near in self.around[cell]
            if near not in self.mine and army > self.army[near] + 1
        ]
        return max(takes)[2:] if takes else None


def cells_in(mask: np.ndarray) -> list[Cell]:
    return [(row, col) for row, col in np.argwhere(mask).tolist()]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--opponent", default="hunter")
    parser.add_argument("--games", type=int, default=20)
    arguments = parser.parse_args()

    env, wins = gymnasium.make("gym_generals:GeneralsCompetition-v0", opponents=arguments.opponent), 0
    for seed in range(arguments.games):
        random.seed(seed)
        bot, observation, over = Stalker(), env.reset(seed=seed)[0], False
        while not over:
            observation, reward, terminated, truncated, _ = env.step(bot.act(observation))
            over = terminated or truncated
        wins += float(reward) > 0
    print(f"Stalker won {wins} of {arguments.games} against {arguments.opponent}")
