"""What the tests of the site's game and the competition's share: positions as text, and .gior files of our own."""

import json
import re

import numpy as np

import gym_generals
from gym_generals.core import board, fog
from gym_generals.core.custom_map import Terrain
from gym_generals.view.text import text

UP, DOWN, LEFT, RIGHT = range(4)
PASS = [1, 0, 0, 0, 0]
_CELL = re.compile(r"([*+~:#]?)\.?([a-p]?)(-?\d*)")
_TERRAIN = {"": Terrain.PLAIN, "*": Terrain.GENERAL, "+": Terrain.CITY, "#": Terrain.MOUNTAIN}
_TERRAIN |= {"~": Terrain.SWAMP, ":": Terrain.DESERT}


def move(row, col, direction, split=0):
    return [0, row, col, direction, split]


class Position:
    """A game in the position that `cells` shows, as the `ansi` mode writes it, with / between the rows."""

    def __init__(self, cells, clock=0, competition=False, **params):
        rows = [[_CELL.fullmatch(word).groups() for word in row.split()] for row in cells.split("/")]
        flat = [cell for row in rows for cell in row]
        if competition:
            symbols = [
                [who.upper() if sign == "*" else "#" if sign == "#" else "." for sign, who, _ in r] for r in rows
            ]
            self.env = gym_generals.competition_env(grid="\n".join(map("".join, symbols)), **params)
        else:
            generals = sorted((who, cell) for cell, (sign, who, _) in enumerate(flat) if sign == "*")
            terrain = [[_TERRAIN[sign] for sign, _, _ in row] for row in rows]
            grid = {"terrain": terrain, "army": np.zeros_like(terrain), "generals": [cell for _, cell in generals]}
            self.env = gym_generals.site_env(grid=grid, **params)
        self.env.reset(seed=0)
        self.state, rules = self.env.batch.state(), self.env.game.rules
        for cell, (sign, who, army) in enumerate(flat):
            board.set_army(self.state, cell, int(army or 0))
            if who and sign != "*":
                board.set_owner(self.state, rules, cell, ord(who) - ord("a"))
            if competition and sign == "+":
                board.set_terrain(self.state, cell, Terrain.CITY)
                board.add_town(self.state, cell)
        fog.look(self.state, rules, rules.params.players)
        self.state.clock.steps = self.state.map.last_moved = clock
        self.env.set_state(self.env.get_state())  # refuses a position that is not sound

    def step(self, *actions):
        """The first players' actions; the others pass. Returns the new position."""
        given = dict(zip(self.env.possible_agents, actions, strict=False))
        result = self.env.step({agent: given.get(agent, PASS) for agent in self.env.agents})
        self.observations, self.rewards, self.terminated, self.truncated, self.infos = (
            {int(agent.removeprefix("player_")): value for agent, value in each.items()} for each in result
        )
        return str(self)

    def __str__(self):
        rows = text(self.env.game, self.state).splitlines()[1 + self.env.game.players : -1]
        return " / ".join(" ".join(row.split()) for row in rows)


def compress(content):
    """LZ-String, over UTF-16 units."""
    units = [chr(unit) for unit in np.frombuffer(content.encode("utf-16-le", "surrogatepass"), "<u2")]
    codes, size, bits, previous, at = {}, 3, [], "", 0

    def put(number, width):
        bits.extend(number >> place & 1 for place in range(width))

    while at < len(units):
        piece = units[at]
        if piece in codes:
            while at + len(piece) < len(units) and piece + units[at + len(piece)] in codes:
                piece += units[at + len(piece)]
            put(codes[piece], size.bit_length())
        else:
            put(ord(piece) > 255, size.bit_length())
            put(ord(piece), 16 if ord(piece) > 255 else 8)
            codes[piece], size = size, size + 1
        if previous:
            codes[previous + piece[0]], size = size, size + 1
        previous, at = piece, at + len(piece)
    put(2, size.bit_length())
    return np.packbits(np.array(bits, np.uint8)).tobytes()


def own_game(seed=0, bot="hunter", **params):
    """The fields of a .gior file for a game between our bots, its boards by clock, and its winners."""
    env = gym_generals.site_env(**{"sides": (7, 9), "max_steps": None, **params})
    env.reset(seed=seed)
    game, state = env.game, env.batch.state()
    terrain, boards, moves = game.cropped(state, state.terrain).copy(), [env.board()], []
    (height, width), act = terrain.shape, game.bot(bot, seed)
    while env.agents:
        actions = act(None, state)
        for seat, (kind, row, col, direction, split) in enumerate(each.tolist() for each in actions.values()):
            if kind == 0 and not state.players[seat].dead:
                down, right = ((-1, 0), (1, 0), (0, -1), (0, 1))[direction]
                target = (row + down) % height * width + (col + right) % width
                moves.append([seat, row * width + col, target, split, len(boards) - 1])
        env.step({agent: actions[agent] for agent in env.agents})
        boards.append(env.board())
    cities, mountains = (np.flatnonzero(terrain == kind).tolist() for kind in (Terrain.CITY, Terrain.MOUNTAIN))
    generals = [int(np.flatnonzero(boards[0]["owner"] == seat)[0]) for seat in range(game.players)]
    fields = [game.config.version, "ours", width, height, [f"bot {seat}" for seat in range(game.players)], [], cities]
    fields += [boards[0]["army"].ravel()[cities].tolist(), generals, mountains, moves, [], game.config.teams]
    fields += [None] * 8 + [[7] * game.config.torus + [0] * game.config.leapfrog]
    return fields, boards, np.flatnonzero(state.players["won"]).tolist()


def write_gior(path, fields, changes=()):
    """`changes` replaces fields by their index."""
    fields = dict(enumerate(fields)) | dict(changes)
    path.write_bytes(compress(json.dumps([fields.get(i) for i in range(max(fields) + 1)], ensure_ascii=False)))
    return path
