"""A player at the bot's end of the protocol. An exported bot is this, with all that it reaches, as plain Python."""

import sys
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from gym_generals.bots import choose
from gym_generals.competition.protocol import Frame, read_frame
from gym_generals.features import ROW_SIZE, Sight, describe, unpacked
from gym_generals.multiplayer.actions import five_integers
from gym_generals.multiplayer.custom_map import Terrain
from gym_generals.multiplayer.fog import TERRAIN_BITS, in_sight, out_of_sight
from gym_generals.state import PLAN, STRUCTURE, WORK_ROWS, neighbours
from gym_generals.view import View
from playfield.learn import scores


class Memory:
    """What the frames so far have shown, in the form in which the game itself keeps it."""

    def __init__(self, shape: tuple[int, int]) -> None:
        cells = shape[0] * shape[1]
        self.neighbours, self.last_move = neighbours(*shape), cells * 8
        self.known, self.army = np.full(cells + 1, STRUCTURE, np.uint8), np.zeros(cells + 1, np.int32)
        self.work = np.zeros((WORK_ROWS, cells + 1), np.int32)

    def take_in(self, frame: Frame) -> None:
        cells = zip(*(grid.ravel().tolist() for grid in (frame.terrain, frame.owner, frame.army)), strict=True)
        for cell, (terrain, owner, army) in enumerate(cells):
            bits = TERRAIN_BITS[terrain]
            if terrain in (Terrain.FOG, Terrain.OBSTACLE):
                self.known[cell] = out_of_sight(bits, int(self.known[cell])) if frame.clock else bits
            else:
                self.known[cell], self.army[cell] = in_sight(bits, owner == 1, owner == 1, owner == 0), army


Player = Callable[[Memory, Frame], int]  # gives the number of a move


def scripted(bot: int, split_prob: float, idle_prob: float) -> Player:
    words, plan = np.random.default_rng(0).integers(1, 2**32, 4, np.uint32), np.zeros(1, PLAN)[0]

    def move(memory: Memory, frame: Frame) -> int:
        moves = np.zeros(4 * len(memory.known), np.int32)
        view = View(memory.known, memory.army, memory.neighbours, frame.clock, words, plan, memory.work, moves)
        return choose(view, bot, split_prob, idle_prob)

    return move


def trained(stored: Mapping[str, Any], greedy: bool, idle_bias: float) -> Player:
    weights, rng, row = dict(stored), np.random.default_rng(0), np.empty((1, ROW_SIZE), np.float32)

    def move(memory: Memory, frame: Frame) -> int:
        totals = frame.land, frame.total, frame.enemy_land, frame.enemy_total
        sight = Sight(memory.known, memory.army, memory.neighbours, frame.clock, *totals, memory.last_move, memory.work)
        describe(sight, row[0])
        inputs = unpacked(row)
        logits = scores(weights, inputs)[0] + (0 if greedy else rng.gumbel(size=inputs["mask"].size))
        logits[0] += idle_bias
        return inputs["moves"][0, np.where(inputs["mask"][0], logits, -np.inf).argmax()]

    return move


def serve(player: Player) -> None:
    """Play one game on standard input and output."""
    _, height, width = map(int, sys.stdin.readline().split())
    memory = Memory((height, width))
    while frame := read_frame(sys.stdin, height):
        memory.take_in(frame)
        memory.last_move = int(player(memory, frame))
        print(*five_integers(memory.last_move, (height, width)), flush=True)
