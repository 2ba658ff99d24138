"""A new world: its resources, and each player's first settler and warrior."""

from eco_civ.board import add_unit, beside, inside
from eco_civ.config import RESOURCE_PERCENT
from eco_civ.map_text import FIRST_START, START_DISTANCE
from eco_civ.state import NOBODY, NONE, Piece, Resource, Rules, State
from playfield.kernels import Array, below, kernel, wide

_ATTEMPTS = 200


@kernel
def generate(state: State, rules: Rules, given: Array) -> None:
    """`given` is empty, or the tiles of `map_text.parsed`."""
    height, width = state.tiles.shape
    for y in range(height):
        for x in range(width):
            state.tiles[y, x].owner, state.tiles[y, x].claim = NOBODY, NONE
    for at, symbol in enumerate(given):
        y, x = divmod(at, width)
        if symbol < FIRST_START:
            state.tiles[y, x].resource = symbol
        else:
            settler = state.units[symbol - FIRST_START, 0]
            settler.y, settler.x = y, x
    if len(given) == 0:
        scatter_resources(state)
        choose_starts(state)
    for seat in range(len(state.players)):
        y, x = wide(state.units[seat, 0].y), wide(state.units[seat, 0].x)
        add_unit(state, rules, seat, Piece.SETTLER.value, y, x)
        guard_y, guard_x = NONE, NONE
        while not inside(state, guard_y, guard_x):
            guard_y, guard_x = beside(y, x, below(state.rng, 4))
        add_unit(state, rules, seat, Piece.WARRIOR.value, guard_y, guard_x)


@kernel
def scatter_resources(state: State) -> None:
    height, width = state.tiles.shape
    wanted = height * width * RESOURCE_PERCENT // 100
    while wanted:
        tile = state.tiles[below(state.rng, height), below(state.rng, width)]
        if tile.resource == Resource.NONE:
            tile.resource = Resource.ENERGY.value + below(state.rng, 3)
            wanted -= 1


@kernel
def choose_starts(state: State) -> None:
    """Write each settler's place into its row. All are drawn again on a clash, which favours no seat."""
    height, width = state.tiles.shape
    players = len(state.players)
    for _ in range(_ATTEMPTS):
        seat = 0
        while seat < players and place(state, seat, below(state.rng, height), below(state.rng, width)):
            seat += 1
        if seat == players:
            return
    # On a crowded map free draws rarely fit. The points of a shifted grid always do.
    rows, columns = (height - 1) // START_DISTANCE + 1, (width - 1) // START_DISTANCE + 1
    top, left = below(state.rng, (height - 1) % START_DISTANCE + 1), below(state.rng, (width - 1) % START_DISTANCE + 1)
    seat = 0
    while seat < players:
        y, x = top + START_DISTANCE * below(state.rng, rows), left + START_DISTANCE * below(state.rng, columns)
        if place(state, seat, y, x):
            seat += 1


@kernel
def place(state: State, seat: int, y: int, x: int) -> bool:
    """Start the seat there, if that is far enough from the earlier seats."""
    for earlier in range(seat):
        other = state.units[earlier, 0]
        if max(abs(other.y - y), abs(other.x - x)) < START_DISTANCE:
            return False
    state.units[seat, 0].y, state.units[seat, 0].x = y, x
    return True
