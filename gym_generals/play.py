"""An episode from start to end: who moves, and what is paid."""

from gym_generals import maps
from gym_generals.bots import choose
from gym_generals.fog import look_everywhere, survey
from gym_generals.rules import capture, tick
from gym_generals.state import IN_PYTHON, Rules, State, move_of
from gym_generals.view import View
from playfield.kernels import Array, Record, inline, kernel, row

ACTION_SIZE = 5  # pass, row, column, direction, split


@kernel
def start(state: State, rules: Rules, setup: Array) -> None:
    symbols = setup if len(setup) else rules.grid
    if symbols[0]:
        maps.lay(state, rules, symbols)
    else:
        maps.generate(state, rules)
    survey(state)
    for seat in range(2):
        player = state.players[seat]
        capture(state, rules, seat, player.general)
        state.army[player.general] = player.army = 1
        state.last_moves[seat] = rules.params.cells * 8
    look_everywhere(state)


@inline
def play_both(state: State, rules: Rules, action: Array, rewards: Array) -> None:
    """`action` holds A's action and then B's."""
    _advance(state, rules, _given(rules, action, 0), _given(rules, action, 1), rewards)


@inline
def play_npc(state: State, rules: Rules, action: Array, rewards: Array) -> None:
    """`action` holds the caller's action and then, for an opponent in Python, the number of its move."""
    params, reply = rules.params, action[len(action) - 1]
    if params.npc != IN_PYTHON:
        reply = bot_move(state, rules, 1, params.npc, state.plan, params.npc_split_prob, params.npc_idle_prob)
    _advance(state, rules, _given(rules, action, 0), reply, rewards)


@inline
def bot_move(state: State, rules: Rules, seat: int, bot: int, plan: Record, split: float, idle: float) -> int:
    known, army = row(state.known, seat), row(state.known_army, seat)
    view = View(known, army, rules.neighbours, state.clock.steps, state.rng, plan, state.work, state.moves)
    return choose(view, bot, split, idle)


@kernel
def idle(state: State, rules: Rules) -> None:
    state.illegal[0] = state.illegal[1] = False


@inline
def _given(rules: Rules, action: Array, seat: int) -> int:
    if rules.params.numbered:
        return action[seat]
    at = seat * ACTION_SIZE
    if action[at]:
        return rules.params.cells * 8
    return move_of(action[at + 1] * rules.params.width + action[at + 2], action[at + 3], action[at + 4])


@inline
def _advance(state: State, rules: Rules, move_a: int, move_b: int, rewards: Array) -> None:
    tick(state, rules, move_a, move_b)
    for seat in range(len(rewards)):
        rewards[seat] = int(state.players[seat].won) - int(state.players[1 - seat].won)
