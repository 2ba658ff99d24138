"""The rules of one tick: two moves, then victory or growth, then what each player sees."""

from gym_generals.fog import watch
from gym_generals.state import GROWS, MAX_ARMY, OWNED, ROUND, Rules, State, is_mountain
from playfield.kernels.arrays import wide
from playfield.kernels.jit import inline, kernel
from playfield.kernels.rng import below


@kernel
def tick(state: State, rules: Rules, move_a: int, move_b: int) -> None:
    intent_a, intent_b = intent(state, rules, 0, move_a), intent(state, rules, 1, move_b)
    first = 0 if intent_a <= intent_b else 1
    if rules.params.random_ties and intent_a == intent_b and intent_a > 0:
        first = below(state.rng, 2)
    for seat in (first, 1 - first):
        march(state, rules, seat, move_b if seat else move_a, intent_b if seat else intent_a)
    state.clock.steps += 1

    a_stands, b_stands = owns(state, 0, state.players[0].general), owns(state, 1, state.players[1].general)
    state.clock.terminated = not (a_stands and b_stands)
    if a_stands != b_stands:
        conquer(state, rules, 0 if a_stands else 1)
    elif a_stands and state.clock.steps % 2 == 0:
        grow(state, rules)


@inline
def owns(state: State, seat: int, cell: int) -> bool:
    return (wide(state.board[cell]) >> seat) & 1 == 1


@inline
def target_of(rules: Rules, move: int) -> int:
    return wide(rules.neighbours[move >> 3, (move >> 1) & 3])


@inline
def intent(state: State, rules: Rules, seat: int, move: int) -> int:
    """The army that a move means to send: 0 for a pass and for an illegal move, which is reported."""
    source = move >> 3
    army = wide(state.army[source])
    legal = owns(state, seat, source) and army >= 2 and not is_mountain(state.board[target_of(rules, move)])
    state.illegal[seat] = not legal and source < rules.params.cells
    if not legal:
        return 0
    return army // 2 if move & 1 else army - 1


@inline
def march(state: State, rules: Rules, seat: int, move: int, intended: int) -> None:
    source, target = move >> 3, target_of(rules, move)
    sent = min(intended, wide(state.army[source]) - 1)
    if sent <= 0 or not owns(state, seat, source):
        return
    state.army[source] -= sent
    if owns(state, seat, target):
        state.army[target] += sent
        return
    defenders = wide(state.army[target])
    fallen = min(sent, defenders)
    state.army[target] = abs(sent - defenders)
    state.players[seat].army -= fallen
    if owns(state, 1 - seat, target):
        state.players[1 - seat].army -= fallen
    if sent > defenders:
        capture(state, rules, seat, target)


@kernel
def capture(state: State, rules: Rules, seat: int, cell: int) -> None:
    bits = wide(state.board[cell])
    town = int(bits & GROWS != 0)
    if bits & OWNED:
        state.players[1 - seat].land -= 1
        state.players[1 - seat].towns -= town
        watch(state, rules, 1 - seat, cell, -1)
    state.board[cell] = (bits & ~OWNED) | (1 << seat)
    state.players[seat].land += 1
    state.players[seat].towns += town
    watch(state, rules, seat, cell, 1)


@kernel
def conquer(state: State, rules: Rules, seat: int) -> None:
    winner, loser = state.players[seat], state.players[1 - seat]
    for cell in range(rules.params.cells):
        if owns(state, 1 - seat, cell):
            capture(state, rules, seat, cell)
    winner.army += loser.army
    loser.army = 0
    winner.won = True


@inline
def grow(state: State, rules: Rules) -> None:
    """On an even tick each owned general and city gains 1, and at the end of a round so does every owned cell."""
    a, b, board, army = state.players[0], state.players[1], state.board, state.army
    bonus = int(state.clock.steps % ROUND == 0)
    gain_a, gain_b = a.towns + bonus * a.land, b.towns + bonus * b.land
    if a.army + b.army + gain_a + gain_b > MAX_ARMY:
        return
    a.army += gain_a
    b.army += gain_b
    for cell in range(len(board)):
        army[cell] += int(board[cell] & OWNED != 0) * (int(board[cell] & GROWS != 0) + bonus)
