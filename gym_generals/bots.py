"""The scripted players. Each turns a `View` into the number of a move."""

from gym_generals.hunter import hunt
from gym_generals.state import ENEMY, EXPANDER, HUNTER, OWN, is_mountain
from gym_generals.view import View, can_move, no_move
from playfield.kernels.arrays import row, wide
from playfield.kernels.jit import kernel
from playfield.kernels.rng import below, uniform


@kernel
def choose(view: View, bot: int, split_prob: float, idle_prob: float) -> int:
    """The move of a bot, by its place in `BOTS`. The two chances are those of the random one."""
    if bot == HUNTER:
        return hunt(view)
    if bot == EXPANDER:
        return draw_move(view, 1)
    if uniform(view.rng) < idle_prob:
        return no_move(view)
    move = draw_move(view, 0)
    return move + 1 if move != no_move(view) and uniform(view.rng) < split_prob else move


@kernel
def draw_move(view: View, greed: int) -> int:
    """A random legal move. With a `greed` of 1 it takes an enemy cell if any does, or else a neutral one."""
    known, army, moves, sources, source_count = view.known, view.army, view.moves, row(view.work, 0), 0
    # A candidate is written down first and counted only if it qualifies, which spares a branch in each loop.
    for cell in range(len(known) - 1):
        sources[source_count] = cell
        source_count += int(can_move(view, cell))
    best, count = 1, 0
    for i in range(source_count):
        cell = wide(sources[i])
        sent = wide(army[cell]) - 1
        for direction in range(4):
            target = view.neighbours[cell, direction]
            bits = wide(known[target])
            takes = greed & int(bits & OWN == 0) & int(sent > army[target])
            rank = int(not is_mountain(bits)) * (1 + takes * (1 + int(bits & ENEMY != 0)))
            if rank > best:
                best, count = rank, 0
            moves[count] = cell * 8 + direction * 2
            count += int(rank == best)
    return wide(moves[below(view.rng, count)]) if count else no_move(view)
