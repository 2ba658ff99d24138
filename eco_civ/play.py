"""An episode from start to end: whose turn it is, who chooses the action, and what is reported."""

from eco_civ import bots, maps
from eco_civ.moves import Act, decode, write_mask
from eco_civ.rules import take_turn
from eco_civ.state import NOBODY, NONE, Pace, Rules, State
from playfield.kernels import Array, fill, inline, kernel

FIELDS = ("action_type", "unit_id", "direction", "city_id", "project_id")
_WIDTH = len(FIELDS)


@kernel
def start(state: State, rules: Rules, setup: Array) -> None:
    maps.generate(state, rules)


@kernel
def play(state: State, rules: Rules, action: Array, rewards: Array) -> None:
    """One turn or one round. `action` holds an action for each seat that the caller plays in it."""
    pace, mover, round_number = rules.params.pace, state.game.turn, state.clock.steps
    clear_report(state)
    while state.clock.steps == round_number:
        seat = state.game.turn
        if rules.bots[seat] == NONE:
            kind, row, option = read(state, rules, action, seat if pace == Pace.ROUND else 0)
        else:
            kind, row, option = bots.choose(state, rules, state.rng, seat, rules.bots[seat])
        take_turn(state, rules, seat, kind, row, option)
        pass_turn(state, rules)
        if pace == Pace.TURN:
            break

    for seat in range(len(state.players)):
        for term in range(state.terms.shape[1]):
            state.reports[seat].reward += state.terms[seat, term]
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
    if rules.params.flat_actions:
        return decode(action[index], state.units.shape[1], state.cities.shape[1], len(rules.projects))
    first = index * _WIDTH
    kind = action[first]
    if kind <= Act.FOUND_CITY:
        return kind, action[first + 1], action[first + 2]
    return kind, action[first + 3], action[first + 4]


@inline
def pass_turn(state: State, rules: Rules) -> None:
    """On to the next player who is still in. A round also ends with the game."""
    first, following, living = NOBODY, NOBODY, 0
    for seat in range(len(state.players) - 1, -1, -1):
        if not state.players[seat].eliminated:
            first, living = seat, living + 1
            following = seat if seat > state.game.turn else following
    state.clock.terminated = living == 1 or (rules.params.pace == Pace.SOLO and first != 0)
    if following == NOBODY or state.clock.terminated:
        state.clock.steps += 1
        following = first
    state.game.turn = following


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
    state.viewer.seat = NOBODY
    fill(state.terms, 0.0)
    for seat in range(len(state.players)):
        state.reports[seat].reward, state.reports[seat].illegal = 0.0, False


@inline
def report_masks(state: State, rules: Rules) -> None:
    if len(state.masks):
        write_mask(state, rules, state.game.turn, state.masks[0])
