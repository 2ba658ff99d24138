"""Around a rule set: how an episode starts, who moves what, and what is paid."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

from gym_generals.bots import IDLE_PROB, SCRIPTS, SPLIT_PROB
from gym_generals.bots.scripts import SCRIPT_NAMED, sit_out
from gym_generals.bots.view import view_of
from gym_generals.core.cells import NOT_GIVEN, OFF_THE_BOARD, move_of
from gym_generals.core.fog import keep_news
from gym_generals.core.imagine import imagine
from gym_generals.core.maps import lay, settle
from gym_generals.core.observe import observe_flat, write_flat_mask, write_mask
from gym_generals.core.state import OUTSIDE, STAYED, Rules, State, is_sound, no_move, target_of
from playfield.envs import Kernels
from playfield.kernels import Array, Kernel, Record, inline, kernel
from playfield.players import Turn

ACTION_SIZE = 5  # kind, row, column, direction, split
MOVE, PASS, BUILD = range(3)
RANDOM, EXPANDER, HUNTER, RAIDER, BUILDER = range(len(SCRIPTS))


class RuleSet(NamedTuple):
    """The kernels that make one of the three games what it is."""

    generate: Kernel  # (state, rules): draw the terrain, and each player's `general`
    tick: Kernel  # (state, rules): carry out the `chosen` moves, and all else in a turn
    observe: Kernel  # (state, rules, seat, out): the observation that is not flat
    mask: Kernel = write_mask  # (state, rules, seat, out), like the next
    flat_mask: Kernel = write_flat_mask

    def kernels(self, flat: bool, scripts: frozenset[str]) -> Kernels:
        """Of the scripts, only those that are named get compiled."""
        observe, mask = (observe_flat, self.flat_mask) if flat else (self.observe, self.mask)
        start, play = _start(self.generate), _play(self.tick, scripts)
        return Kernels(start, play, observe, is_sound, _masks(mask), _idle, imagine)


@functools.cache
def _start(generate: Kernel) -> Kernel:
    @kernel
    def start(state: State, rules: Rules, setup: Array) -> None:
        state.revision[0] = rules.params.revision
        given = setup if len(setup) else rules.grid
        if given[0]:
            lay(state, rules, given)
        else:
            generate(state, rules)
        settle(state, rules)

    return start


@functools.cache
def _play(tick: Kernel, scripts: frozenset[str]) -> Kernel:
    seated = (script if name in scripts else sit_out for name, script in SCRIPT_NAMED.items())
    random, expander, hunter, raider, builder = seated

    @inline
    def play(state: State, rules: Rules, action: Array, rewards: Array) -> None:
        params = rules.params
        for seat in range(params.players):
            script, player = rules.scripts[seat], state.players[seat]
            if script == OUTSIDE or player.dead:
                move = _given(rules, action, seat)
            else:
                view = view_of(state, rules, seat, state.rng, (params.split_prob, params.idle_prob))
                if script == HUNTER:
                    move = hunter(view, state.plans[seat])
                elif script == RAIDER:
                    move = raider(view, state.plans[seat])
                elif script == BUILDER:
                    move = builder(view, state.plans[seat])
                elif script == EXPANDER:
                    move = expander(view, state.plans[seat])
                else:
                    move = random(view, state.plans[seat])
            state.chosen[seat] = move
            state.sent[seat] = STAYED
            player.last_move = no_move(rules)
        tick(state, rules)
        keep_news(state, rules)
        if state.clock.terminated or params.players > 2:  # Of two players, neither falls before the end.
            _pay(state, rules, rewards)

    return play


@functools.cache
def asked_from_outside(script: Kernel) -> Kernel:
    """The script as the engine calls it for one of the caller's seats."""

    @inline
    def answer(state: State, rules: Rules, seat: int, turn: Turn) -> None:
        last_move = state.players[seat].last_move
        if last_move >> 3 == turn.memory.spear:  # The caller has moved it, and not as the script advised.
            turn.memory.spear = target_of(rules, last_move)
        turn.move[0] = script(view_of(state, rules, seat, turn.rng, (SPLIT_PROB, IDLE_PROB)), turn.memory)

    return answer


@functools.cache
def _masks(write: Kernel) -> Kernel:
    @kernel
    def masks(state: State, rules: Rules, out: Array) -> None:
        size = len(out) // rules.params.callers
        for seat in range(rules.params.callers):
            write(state, rules, seat, out[seat * size : (seat + 1) * size])

    return masks


@inline
def _given(rules: Rules, action: Array, seat: int) -> int:
    """`action` holds the caller's actions. Any columns after them are the last seats' moves, which go before those."""
    params = rules.params
    size = 1 if params.numbered else ACTION_SIZE
    column = len(action) - params.players + seat
    if column >= params.callers * size and action[column] != NOT_GIVEN:
        return action[column]
    if seat >= params.callers:
        return no_move(rules)
    return action[seat] if params.numbered else numbered(params, action[seat * size :])


@inline
def numbered(params: Record, action: Array | Sequence[int]) -> int:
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
def _pay(state: State, rules: Rules, rewards: Array) -> None:
    """+1 for a win, and -1 in the turn in which the last of a team falls. The episode ends with the caller's seats."""
    playing = False
    for seat in range(rules.params.players):
        player, fallen = state.players[seat], _is_fallen(state, rules, seat)
        if seat < len(rewards):
            rewards[seat] = int(player.won) - int(fallen and not player.out)
            playing |= not fallen
        player.out = fallen
    state.clock.terminated |= not playing


@inline
def _is_fallen(state: State, rules: Rules, seat: int) -> bool:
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
def _idle(state: State, rules: Rules) -> None:
    for seat in range(rules.params.players):
        state.illegal[seat] = False
