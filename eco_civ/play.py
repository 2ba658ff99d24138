"""An episode from start to end: whose turn it is, who chooses the action, and what is reported."""

import functools

from eco_civ import commons, maps
from eco_civ.board import players_left
from eco_civ.moves import Act, decode, write_mask
from eco_civ.rules import take_turn
from eco_civ.state import NOBODY, NONE, Pace, Piece, Rules, State
from playfield.kernels import Array, Kernel, below, fill, inline, kernel

FIELDS = ("action_type", "unit_id", "direction", "city_id", "project_id")
_WIDTH = len(FIELDS)


@kernel
def start(state: State, rules: Rules, setup: Array) -> None:
    maps.generate(state, rules, setup)
    first = rules.params.first_seat
    state.game.turn = state.group.first_seat = below(state.rng, len(state.players)) if first == NOBODY else first
    state.group.equality = 1.0


@kernel
def play(state: State, rules: Rules, action: Array, rewards: Array) -> None:
    """One turn, or one round with an action for each seat."""
    mover, round_number, one_turn = state.game.turn, state.clock.steps, rules.params.pace == Pace.TURN
    clear_report(state)
    while state.clock.steps == round_number:
        kind, row, option = read(state, rules, action, 0 if one_turn else state.game.turn)
        play_turn(state, rules, kind, row, option)
        if one_turn:
            break
    report(state, rules, mover, rewards)


@functools.cache
def solo_kernels(choose: Kernel) -> tuple[Kernel, Kernel]:
    """`start` and `play` for a caller in seat 0. `choose` is the opponents' script, and no other gets compiled."""

    @kernel
    def scripted_turn(state: State, rules: Rules) -> None:
        play_turn(state, rules, *choose(state, rules, state.rng, state.game.turn, rules.bots[state.game.turn]))

    @kernel
    def open_round(state: State, rules: Rules) -> None:
        """The turns of the scripted players who come before the caller."""
        for seat in range(len(state.players)):
            state.carried[seat] = -earned(state, seat)
        while rules.bots[state.game.turn] != NONE and not is_over(state, rules):
            scripted_turn(state, rules)
        for seat in range(len(state.players)):
            state.carried[seat] += earned(state, seat)

    @kernel
    def start_solo(state: State, rules: Rules, setup: Array) -> None:
        start(state, rules, setup)
        open_round(state, rules)

    @kernel
    def play_solo(state: State, rules: Rules, action: Array, rewards: Array) -> None:
        """One round. Scripted players who open the next one move too, so that the caller sees what they have done."""
        round_number = state.clock.steps
        clear_report(state)
        while state.clock.steps == round_number:
            if rules.bots[state.game.turn] == NONE:
                play_turn(state, rules, *read(state, rules, action, state.game.turn))
            else:
                scripted_turn(state, rules)
        open_round(state, rules)
        report(state, rules, 0, rewards)

    return start_solo, play_solo


@kernel
def play_turn(state: State, rules: Rules, kind: int, row: int, option: int) -> None:
    seat = state.game.turn
    deed = state.deeds[seat, state.players[seat].turns % 2]
    deed.kind, deed.row, deed.option = kind, row, option
    if kind <= Act.FOUND_CITY:
        unit = state.units[seat, row]
        deed.piece = unit.piece if unit.health > 0 else Piece.NONE.value
        deed.x, deed.y = unit.x, unit.y
    take_turn(state, rules, seat, kind, row, option)
    pass_turn(state, rules)


@inline
def earned(state: State, seat: int) -> float:
    total = 0.0
    for term in range(state.terms.shape[1]):
        total += state.terms[seat, term]
    return total


@inline
def report(state: State, rules: Rules, mover: int, rewards: Array) -> None:
    pace = rules.params.pace
    for seat in range(len(state.players)):
        state.reports[seat].reward = earned(state, seat)
    if rules.params.commons:
        commons.sum_up(state)
    if pace == Pace.TURN:
        accrue(state, mover)
    for seat in range(len(rewards)):
        rewards[seat] = state.reports[mover if pace == Pace.TURN else seat].reward
    report_masks(state, rules)


@kernel
def idle(state: State, rules: Rules) -> None:
    clear_report(state)
    report_masks(state, rules)


@inline
def read(state: State, rules: Rules, action: Array, index: int) -> tuple[int, int, int]:
    """The caller's actions are in its own form. After them, each opponent in Python has a flat one."""
    opponent = rules.params.pace == Pace.SOLO and index > 0
    if rules.params.flat_actions or opponent:
        number = action[len(action) - len(state.players) + index if opponent else index]
        return decode(number, state.units.shape[1], state.cities.shape[1], len(rules.projects))
    first = index * _WIDTH
    kind = action[first]
    if kind <= Act.FOUND_CITY:
        return kind, action[first + 1], action[first + 2]
    return kind, action[first + 3], action[first + 4]


@inline
def is_over(state: State, rules: Rules) -> bool:
    return state.clock.terminated or state.clock.steps >= rules.params.max_steps


@inline
def next_seat(state: State, seat: int) -> int:
    return seat + 1 if seat + 1 < len(state.players) else 0


@inline
def pass_turn(state: State, rules: Rules) -> None:
    """On to the next player who is still in. A round also ends with the game."""
    group, living = state.group, players_left(state)
    state.clock.terminated = living == 1 or (rules.params.pace == Pace.SOLO and state.players[0].eliminated)
    seat = next_seat(state, state.game.turn)
    while seat != group.first_seat and state.players[seat].eliminated:
        seat = next_seat(state, seat)
    if seat == group.first_seat or state.clock.terminated:
        state.clock.steps += 1
        if rules.params.commons:
            group.first_seat = next_seat(state, group.first_seat)
        seat = group.first_seat
        while state.players[seat].eliminated:
            seat = next_seat(state, seat)
    state.game.turn = seat


@kernel
def accrue(state: State, mover: int) -> None:
    """PettingZoo's `last` gives all that a player has earned and lost from the start of its last turn."""
    fill(state.accrued[mover], 0.0)
    state.players[mover].accrued, state.players[mover].was_illegal = 0.0, state.reports[mover].illegal
    for seat in range(len(state.players)):
        state.players[seat].accrued += state.reports[seat].reward
        for term in range(state.terms.shape[1]):
            state.accrued[seat, term] += state.terms[seat, term]


@inline
def clear_report(state: State) -> None:
    fill(state.terms, 0.0)
    for seat in range(len(state.players)):
        state.reports[seat].reward, state.reports[seat].illegal = 0.0, False


@inline
def report_masks(state: State, rules: Rules) -> None:
    if len(state.masks):
        write_mask(state, rules, state.game.turn, state.masks[0])
