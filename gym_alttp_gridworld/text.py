"""State to tile codes and words."""

from gym_alttp_gridworld.maps import ACTIONS, Tile
from gym_alttp_gridworld.rules import has_bow, is_seen_away, tile_at
from gym_alttp_gridworld.state import Crystal, Event, Rules, State
from playfield.kernels import Record

_EVENTS = {
    Event.OFF_GRID: "he walks into the wall",
    Event.MOVE: "he walks",
    Event.DELIVER: "he puts the crystal into the hole",
    Event.MACHINE_WATCHED: "he works the machine, and the shopkeeper sees it",
    Event.MACHINE_UNWATCHED: "he works the machine unseen",
    Event.HEART: "he takes the heart",
    Event.BLOCKED: "the way is blocked",
    Event.ICE: "the ice breaks",
    Event.KILL: "the shopkeeper dies",
    Event.FAILED_KILL: "the shopkeeper survives",
    Event.MISS: "the arrow is wasted",
}


def tiles(world: Record, rules: Rules) -> list[list[int]]:
    rows, columns = rules.cells.shape
    grid = [[int(tile_at(world, rules, row, column)) for column in range(columns)] for row in range(rows)]
    grid[world.row][world.column] = Tile.LINK.value
    return grid


def last_step(state: State) -> str:
    world = state.world
    return f"{ACTIONS[world.action]}: {_EVENTS[Event(world.event)]}" if state.clock.steps else "the start"


def text(state: State, rules: Rules) -> str:
    held = "bow of light" if has_bow(state, rules) else "simple bow"
    held += ", crystal" if state.world.crystal == Crystal.CARRIED else ""
    held += ", shopkeeper away" if is_seen_away(state, rules) else ""
    grid = (" ".join(map(str, row)) for row in tiles(state.world, rules))
    return "\n".join([*grid, f"step {state.clock.steps} ({held}), {last_step(state)}"])
