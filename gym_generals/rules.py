"""The rules of one tick: two moves, then victory or growth, then what each player sees."""

from gym_generals.fog import look, look_around, look_everywhere, watch
from gym_generals.state import MAX_ARMY, OWNED, ROUND, Rules, State, is_mountain
from playfield.kernels import below, inline, kernel, wide


@inline
def tick(state: State, rules: Rules, move_a: int, move_b: int) -> None:
    intent_a, intent_b = intent(state, rules, 0, move_a), intent(state, rules, 1, move_b)
    first = 0 if intent_a <= intent_b else 1
    if rules.params.random_ties and intent_a == intent_b and intent_a > 0:
        first = below(state.rng, 2)
    captures = 0
    for seat in (first, 1 - first):
        captures += march(state, rules, seat, move_b if seat else move_a, intent_b if seat else intent_a)
    state.clock.steps += 1

    a_stands, b_stands = owns(state, 0, state.players[0].general), owns(state, 1, state.players[1].general)
    state.clock.terminated = not (a_stands and b_stands)
    if a_stands != b_stands:
        conquer(state, rules, 0 if a_stands else 1)
    elif a_stands and state.clock.steps % 2 == 0:
        grow(state, rules)

    for move, intended in ((move_a, intent_a), (move_b, intent_b)):
        if intended and captures:
            look_around(state, rules, target_of(rules, move))
        elif intended:
            look(state, move >> 3)
            look(state, target_of(rules, move))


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
    state.last_moves[seat] = move if legal else rules.params.cells * 8
    if not legal:
        return 0
    return army // 2 if move & 1 else army - 1


@inline
def march(state: State, rules: Rules, seat: int, move: int, intended: int) -> int:
    """Carry out a move. Returns 1 if a cell changed hands."""
    source, target = move >> 3, target_of(rules, move)
    sent = min(intended, wide(state.army[source]) - 1) if owns(state, seat, source) else 0
    state.sent[seat] = max(sent, 0)
    if sent <= 0:
        return 0
    state.army[source] -= sent
    if owns(state, seat, target):
        state.army[target] += sent
        return 0
    defenders = wide(state.army[target])
    fallen = min(sent, defenders)
    state.army[target] = abs(sent - defenders)
    state.players[seat].army -= fallen
    if owns(state, 1 - seat, target):
        state.players[1 - seat].army -= fallen
    if sent > defenders:
        capture(state, rules, seat, target)
    return int(sent > defenders)


@kernel
def capture(state: State, rules: Rules, seat: int, cell: int) -> None:
    bits = wide(state.board[cell])
    if bits & OWNED:
        state.players[1 - seat].land -= 1
        watch(state, rules, 1 - seat, cell, -1)
    state.board[cell] = (bits & ~OWNED) | (1 << seat)
    state.players[seat].land += 1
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
    look_everywhere(state)


@inline
def grow(state: State, rules: Rules) -> None:
    """On an even tick each owned general and city gains 1, and at the end of a round so does every owned cell."""
    cells, i = rules.params.cells, 0
    if state.players[0].army + state.players[1].army + 2 * cells > MAX_ARMY:
        return
    while state.towns[i] < cells:
        recruit(state, wide(state.towns[i]))
        i += 1
    if state.clock.steps % ROUND == 0:
        for cell in range(cells):
            recruit(state, cell)


@inline
def recruit(state: State, cell: int) -> None:
    if state.board[cell] & OWNED:
        state.army[cell] += 1
        state.players[int(owns(state, 1, cell))].army += 1
        look(state, cell)
