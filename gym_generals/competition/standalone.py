"""A player at the bot's end of the protocol. An exported bot is this, with all that it reaches, as plain Python."""

import sys
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from gym_generals.bots import IDLE_PROB, SPLIT_PROB
from gym_generals.bots.mind import Mind
from gym_generals.bots.scripts import SCRIPT_NAMED
from gym_generals.competition.protocol import Frame, read_frame
from gym_generals.core.actions import five_integers
from gym_generals.core.custom_map import Terrain
from gym_generals.core.fog import ENEMYS, IN_FOG, IN_SIGHT, NOBODYS, ONES_OWN, TERRAIN_BITS
from playfield.learn import scores

Player = Callable[[Mind], int]  # gives the number of a move
SIDE = 21  # A network has learnt on a board padded to this, and one of its features counts the padding.


def take_in(mind: Mind, frame: Frame) -> None:
    """Add a frame to what is known, as `fog.look` does inside the game."""
    padding = [(0, side - used) for side, used in zip(mind.shape, frame.army.shape, strict=True)]
    terrain, known = np.pad(frame.terrain, padding, constant_values=Terrain.MOUNTAIN).ravel(), mind.known[:-1]
    whose = np.array([NOBODYS, ONES_OWN, ENEMYS])[np.pad(frame.owner, padding).ravel()]
    fogged = np.isin(terrain, (Terrain.FOG, Terrain.OBSTACLE))
    remembered = IN_FOG[terrain, known] if frame.clock else TERRAIN_BITS[terrain]
    known[:] = np.where(fogged, remembered, IN_SIGHT[terrain, whose])
    np.copyto(mind.army[:-1], np.pad(frame.army, padding).ravel(), "unsafe", ~fogged)
    mind.tick = frame.clock
    mind.totals = frame.land, frame.total, frame.enemy_land, frame.enemy_total


def scripted(name: str) -> Player:
    words = np.random.default_rng(0).integers(1, 2**32, 4, np.uint32)
    return lambda mind: SCRIPT_NAMED[name](*mind.for_script(words, SPLIT_PROB, IDLE_PROB))


def trained(stored: Mapping[str, Any], model: str, greedy: bool, idle_bias: float) -> Player:
    weights, rng = dict(stored), np.random.default_rng(0)

    def move(mind: Mind) -> int:
        inputs = mind.encoded(model)
        logits = scores(weights, inputs)[0] + (0 if greedy else rng.gumbel(size=inputs["mask"].size))
        logits[0] += idle_bias
        return inputs["moves"][0, np.where(inputs["mask"][0], logits, -np.inf).argmax()]

    return move


def serve(player: Player) -> None:
    """Play one game on standard input and output."""
    _, height, width = map(int, sys.stdin.readline().split())
    mind = Mind((max(height, SIDE), max(width, SIDE)), builds=True)
    while frame := read_frame(sys.stdin, height):
        take_in(mind, frame)
        mind.last_move = int(player(mind))
        print(*five_integers(mind.last_move, mind.shape), flush=True)
