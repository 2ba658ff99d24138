"""Around a turn: who moves what, and what is paid."""

from typing import Any

from gym_generals.bots import choose
from gym_generals.config import Config
from gym_generals.multiplayer.state import NOT_GIVEN, OFF_THE_BOARD, Rules, State, no_move
from gym_generals.state import IN_PYTHON, move_of
from gym_generals.view import View
from playfield.kernels import Array, inline, kernel, row

ACTION_SIZE = 5  # kind, row, column, direction, split
MOVE, PASS, BUILD = range(3)
_SPLIT_PROB, _IDLE_PROB = Config.npc_split_prob, Config.npc_idle_prob


@inline
def read_moves(state: State, rules: Rules, action: Array, callers: int) -> None:
    """`action` holds the caller's actions, and then a column for each player, with a move that goes before them."""
    params = rules.params
    for seat in range(params.players):
        move = action[len(action) - params.players + seat]
        if move == NOT_GIVEN and seat < callers:
            move = action[seat] if params.numbered else numbered(params, action[seat * ACTION_SIZE :])
        state.chosen[seat] = no_move(rules) if move == NOT_GIVEN else move
        state.players[seat].last_move = no_move(rules)


@inline
def numbered(params: Any, action: Any) -> int:
    """The move that five integers stand for, whatever they are."""
    kind, line, col, direction, split = action[0], action[1], action[2], action[3], action[4]
    if kind == PASS:
        return params.cells * 8
    if 0 <= line < params.height and 0 <= col < params.width:
        if kind == BUILD:
            return params.cells * 8 + 1 + line * params.width + col
        if kind == MOVE and 0 <= direction < 4 and 0 <= split < 2:
            return move_of(line * params.width + col, direction, split)
    return OFF_THE_BOARD


@inline
def add_bots_moves(state: State, rules: Rules) -> None:
    for seat in range(rules.params.players):
        if rules.bots[seat] != IN_PYTHON and not state.players[seat].dead:
            known, army, plan = row(state.known, seat), row(state.known_army, seat), state.plans[seat]
            view = View(known, army, rules.neighbours, state.clock.steps, state.rng, plan, state.work, state.moves)
            state.chosen[seat] = choose(view, rules.bots[seat], _SPLIT_PROB, _IDLE_PROB)


@inline
def pay(state: State, rules: Rules, rewards: Array) -> None:
    """+1 for a win, and -1 in the turn in which the last of a team falls. The episode ends with the caller's seats."""
    playing = False
    for seat in range(rules.params.players):
        player, fallen = state.players[seat], is_fallen(state, rules, seat)
        if seat < len(rewards):
            rewards[seat] = int(player.won) - int(fallen and not player.out)
            playing |= not fallen
        player.out = fallen
    state.clock.terminated |= not playing


@inline
def is_fallen(state: State, rules: Rules, seat: int) -> bool:
    """Whether the seat's team has lost. Where the last players all die at once, the game is drawn instead."""
    if not state.players[seat].dead or state.players[seat].out:
        return bool(state.players[seat].out)
    others_live = False
    for other in range(rules.params.players):
        if not state.players[other].dead:
            if rules.teams[other] == rules.teams[seat]:
                return False
            others_live = True
    return others_live


@kernel
def idle(state: State, rules: Rules) -> None:
    for seat in range(rules.params.players):
        state.illegal[seat] = False
