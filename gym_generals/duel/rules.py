"""One tick of the duel: two moves, the smaller first, and then victory or growth."""

from gym_generals.core.board import arrive, conclude, grow, is_legal, send, sent_by
from gym_generals.core.custom_map import NOBODY
from gym_generals.core.fog import look
from gym_generals.core.state import Rules, State, no_move, target_of
from playfield.kernels import below, inline, wide

MAX_ARMY = 2 * 10**9  # The armies stop growing here, so that 32 bits hold any cell however long the game goes on.


@inline
def tick(state: State, rules: Rules) -> None:
    intent_a, intent_b = _intent(state, rules, 0), _intent(state, rules, 1)
    first = 0 if intent_a <= intent_b else 1
    if rules.params.random_ties and intent_a == intent_b and intent_a > 0:
        first = below(state.rng, 2)
    for seat in (first, 1 - first):
        march(state, rules, seat, state.chosen[seat], intent_b if seat else intent_a)
    state.clock.steps += 1

    a, b = state.players[0], state.players[1]
    a.dead = state.owner[a.general] != 0
    b.dead = state.owner[b.general] != 1
    if a.dead or b.dead:
        conclude(state, rules, NOBODY if a.dead and b.dead else int(a.dead))
    elif a.army + b.army + 2 * rules.params.cells <= MAX_ARMY:
        grow(state, rules, False)
    look(state, rules, 2)


@inline
def _intent(state: State, rules: Rules, seat: int) -> int:
    """The army that a move means to send: 0 for a pass and for an illegal move, which is reported."""
    move = state.chosen[seat]
    legal = is_legal(state, rules, seat, move)
    state.illegal[seat] = not legal and move != no_move(rules)
    if not legal:
        return 0
    state.players[seat].last_move = move
    return sent_by(state, move)


@inline
def march(state: State, rules: Rules, seat: int, move: int, intended: int) -> None:
    """Send what is intended, as far as the other's move has left it there."""
    source = move >> 3
    sent = min(intended, wide(state.army[source]) - 1) if intended else 0
    if sent > 0 and state.owner[source] == seat:
        arrive(state, rules, seat, target_of(rules, move), send(state, seat, move, sent))
