"""The first round, by search: each candidate is played out to the round's end, and only the best stay on offer.

A learner finds about two cells fewer, since the gain comes late and is small beside the luck of a game.
"""

from gym_generals.bots.candidates import HOME, NO_MOVE, RUNS
from gym_generals.bots.features import target_of
from gym_generals.bots.fields import BLANK, COST, DISTANCE, ORDER, STACKS, UNREACHED, steps_from
from gym_generals.bots.view import NOWHERE, Sight
from gym_generals.core.cells import OWN, ROUND
from playfield.kernels import Array, inline, kernel, row, wide

_FIRST_MOVE = 20  # No earlier start takes more land.
# The styles of a playout: how many ticks early a stack leaves the general, and the most army with which it may take
# a cell next to the general. Those cells are all that the last small stacks can reach.
_STYLES = (2, ROUND), (7, 2), (4, ROUND), (9, 3), (6, 6), (3, 4), (0, 3)
_START, _BOARD, _FIRST_STEP, _LANDS = BLANK, COST, DISTANCE, STACKS  # rows of `sight.work` that are no longer needed
_FREE, _BLOCKED = 0, -1  # on the board, in place of an army


@kernel
def keep_best_openings(sight: Sight, charts: Array, home: int, moves: Array) -> None:
    """`moves` has two places for each candidate."""
    lands, start, from_home, most = row(sight.work, _LANDS), row(sight.work, _START), row(charts, HOME), 0
    for cell in range(len(start)):
        is_free = (steps_from(from_home, cell) < UNREACHED) & (sight.army[cell] == 0)
        start[cell] = sight.army[cell] if sight.known[cell] & OWN else _FREE if is_free else _BLOCKED
    for i in range(len(moves) // 2):
        if moves[2 * i] != NO_MOVE and sight.tick >= _FIRST_MOVE:
            lands[i] = 0
            for haste, thrift in _STYLES:
                lands[i] = max(lands[i], _land_after(sight, charts, home, moves[2 * i], haste, thrift))
            most = max(most, wide(lands[i]))
    for i in range(len(moves)):
        if moves[i] != NO_MOVE and (i % 2 or (i if sight.tick < _FIRST_MOVE else lands[i // 2] < most)):
            moves[i] = NO_MOVE


@kernel
def _land_after(sight: Sight, charts: Array, home: int, move: int, haste: int, thrift: int) -> int:
    """The stack that marches takes land until it is spent. Then the general's does, once it can wait no longer."""
    board, start, land = row(sight.work, _BOARD), row(sight.work, _START), 0
    for cell in range(len(board)):
        board[cell] = start[cell]
    head, target = move >> 3, target_of(sight, move)
    for tick in range(sight.tick, ROUND):
        if board[target] != _BLOCKED:  # NOWHERE is the cell off the board.
            land += int(board[target] == _FREE)
            board[target] += board[head] - 1
            board[head], head = 1, target
        board[home] += tick % 2
        head, target = head if board[head] > 1 else home, NOWHERE
        if board[head] > 1 and (head != home or 2 * board[home] + haste >= ROUND - tick - 1):
            target = _towards_land(sight, charts, head, 2 if board[head] > thrift else 1)
    return land


@inline
def _towards_land(sight: Sight, charts: Array, head: int, least_steps: int) -> int:
    """The next cell on the way to the nearest free one, with the most room. Those too near home are the last resort."""
    board, order, first = row(sight.work, _BOARD), row(sight.work, ORDER), row(sight.work, _FIRST_STEP)
    order[0], done, count, best, most = head, 0, 1, NOWHERE, -1
    while done < count and most <= 0:
        for direction in range(4):
            near = wide(sight.neighbours[order[done], direction])
            step, is_new, room = wide(first[done]) if done else near, board[near] > _FREE, 0
            if board[near] == _FREE:
                for onward in range(4):
                    room += int(board[sight.neighbours[near, onward]] == _FREE)
                merit = min(wide(charts[RUNS, near]), board[head] - 1) + room + ROUND * int(room > 0)
                merit *= int(steps_from(row(charts, HOME), near) >= least_steps)
                if merit > most:
                    best, most = step, merit
            for i in range(count if is_new else 0):
                is_new &= order[i] != near
            order[count], first[count] = near, step
            count += int(is_new)
        done += 1
    return best
