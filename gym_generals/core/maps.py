"""Put a map on the board: a given one, or one that a game draws with these parts."""

import numpy as np

from gym_generals.core.board import add_town, set_owner
from gym_generals.core.cells import FAR, ORDER, STEPS
from gym_generals.core.custom_map import CELL_SIZE, NOBODY, Terrain
from gym_generals.core.fog import light, look, survey
from gym_generals.core.state import RULED_OUT, Rules, State, no_move
from playfield.kernels import Array, below, fill, inline, kernel, row, wide


@inline
def between(rng: Array, least: int, most: int) -> int:
    return least + below(rng, most - least + 1)


@kernel
def clear(state: State, rules: Rules, height: int, width: int) -> None:
    """Plains of this size, and mountains beyond them."""
    state.map.height, state.map.width = height, width
    fill(state.terrain, Terrain.MOUNTAIN.value)
    fill(state.owner, NOBODY)
    fill(state.army, 0)
    for line in range(height):
        for cell in range(line * rules.params.width, line * rules.params.width + width):
            state.terrain[cell] = Terrain.PLAIN.value
    for seat in range(rules.params.players):
        state.players[seat].general = rules.params.cells


@kernel
def lay(state: State, rules: Rules, encoded: Array) -> None:
    height, width = encoded[0], encoded[1]
    clear(state, rules, height, width)
    for i in range(height * width):
        cell, at = i // width * rules.params.width + i % width, 2 + CELL_SIZE * i
        state.terrain[cell], state.army[cell] = encoded[at], encoded[at + 2]
        if encoded[at + 1] != NOBODY:
            state.players[encoded[at + 1]].general = cell
        if encoded[at + 3]:
            light(state, rules, cell)


@kernel
def any_cell(state: State, rules: Rules, terrain: int) -> int:
    """A random cell of the map with this terrain, of which there must be one."""
    while True:
        cell = below(state.rng, state.map.height) * rules.params.width + below(state.rng, state.map.width)
        if state.terrain[cell] == terrain:
            return cell


@kernel
def walk(state: State, rules: Rules, starts: int, farthest: int) -> int:
    """Over plains, from the first `starts` cells of the row ORDER. Returns how many cells that row then lists.

    They are the ones within `farthest` steps, nearest first, and the row STEPS has their distances.
    """
    order, steps, done, count = row(state.work, ORDER), row(state.work, STEPS), 0, starts
    fill(steps, FAR)
    for i in range(starts):
        steps[order[i]] = 0
    while done < count and steps[order[done]] < farthest:
        cell = np.uint32(order[done])
        onward = wide(steps[cell]) + 1
        done += 1
        for direction in range(4):
            near = rules.neighbours[cell, direction]
            is_new = int((steps[near] == FAR) & (state.terrain[near] == Terrain.PLAIN))
            order[count] = near  # Each is written down, and kept only if it is new: a branch would cost more.
            steps[near] += is_new * (onward - FAR)
            count += is_new
    return count


@inline
def distance_between(state: State, rules: Rules, a: int, b: int) -> int:
    """In rows plus columns, the short way round on a torus."""
    width = rules.params.width
    rows, cols = abs(a // width - b // width), abs(a % width - b % width)
    if rules.neighbours[0, 0] != rules.params.cells:
        return min(rows, state.map.height - rows) + min(cols, state.map.width - cols)
    return rows + cols


@kernel
def note_spawn_rule(state: State, rules: Rules, too_near: int) -> None:
    """Fill `state.doubt`: generals begin on the cells that the last walk reached, and `too_near` is for close ones."""
    for seat in range(rules.params.players):
        for cell in range(rules.params.cells + 1):
            near = distance_between(state, rules, cell, state.players[seat].general) < rules.params.distance
            state.doubt[seat, cell] = RULED_OUT if state.work[STEPS, cell] == FAR else too_near * near


@kernel
def settle(state: State, rules: Rules) -> None:
    """Begin the game on the terrain that is there, with each player on the cell that is `general`."""
    cells = rules.params.cells
    survey(state, rules)
    for seat in range(rules.params.players):
        player = state.players[seat]
        player.last_move, player.dead = no_move(rules), player.general == cells
        if not player.dead:
            state.terrain[player.general], state.army[player.general] = Terrain.GENERAL.value, 1
            set_owner(state, rules, player.general, seat)
        news = state.news[seat]
        news.army = news.income = player.army
        news.peaceful = True
    list_exits_and_towns(state, rules)
    look(state, rules, rules.params.players)


@kernel
def list_exits_and_towns(state: State, rules: Rules) -> None:
    for cell in range(rules.params.cells):
        exits, terrain = 0, wide(state.terrain[cell])
        for direction in range(4):
            exits |= int(state.terrain[rules.neighbours[cell, direction]] != Terrain.MOUNTAIN) << (8 * direction)
        state.exits[cell] = exits
        if terrain == Terrain.GENERAL or terrain == Terrain.CITY or terrain == Terrain.SWAMP:
            add_town(state, cell)
