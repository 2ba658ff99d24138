"""An episode's start, and one step."""

from playfield.kernels import Array, below, fill, kernel, uniform, wide
from pyboyenv import referee
from pyboyenv.pyboy_internals import (
    NO_BANK,
    held_buttons,
    hold_buttons,
    play_frame,
    read_byte,
    restore,
    set_clock,
    write_ram,
)
from pyboyenv.state import Ending, Observation, Rules, State

_LONGEST_SETUP = 600  # frames


@kernel
def start(state: State, rules: Rules, setup: Array) -> None:
    board, settings, starts = state.machine.board, rules.settings, len(rules.starts)
    restore(state.segments, rules.starts[below(state.rng, starts) if starts > 1 else 0])
    set_clock(board, settings.clock_runs)
    if len(rules.dice):
        _throw_dice(state, rules.dice)
    for left in range(below(state.rng, settings.noop_max + 1) if settings.noop_max else 0, 0, -1):
        if not play_frame(board, left == 1):
            break  # The first step will say so.
    state.progress.ending = Ending.NONE.value
    referee.begin(state, rules, 0, 0)
    state.progress.frames_due = len(state.frames)


@kernel
def _throw_dice(state: State, dice: Array) -> None:
    """Memory is zero at power-on, and a game sets its generator up as it starts, which would undo an earlier throw."""
    board = state.machine.board
    for _ in range(_LONGEST_SETUP):
        if _any_set(board, dice) or not play_frame(board, True):
            break
    for address in dice:
        write_ram(board, address, below(state.rng, 256))


@kernel
def imagine(state: State, rules: Rules, seat: int) -> None:
    """Nobody knows which of a ROM's bytes are secret, but for the `dice`. Observing the RAM shows even those."""
    if rules.settings.observation != Observation.RAM:
        for address in rules.dice:
            write_ram(state.machine.board, address, below(state.rng, 256))


@kernel
def _any_set(board: int, addresses: Array) -> bool:
    bits = 0
    for address in addresses:
        bits |= read_byte(board, NO_BANK, address)
    return bits != 0


@kernel
def idle(state: State, rules: Rules) -> None:
    state.report.events = 0
    fill(state.fired, 0)
    fill(state.paid, 0.0)


@kernel
def play(state: State, rules: Rules, action: Array, rewards: Array) -> None:
    board, settings, chosen = state.machine.board, rules.settings, 0
    for i in range(len(action)):  # one number, or a bit for each button
        chosen += wide(action[i]) << i
    wanted = held_buttons(board) & wide(rules.controls[chosen, 0]) | wide(rules.controls[chosen, 1])
    idle(state, rules)
    for frame in range(settings.frame_skip):
        if frame == settings.hold_frames:
            wanted = 0
        if wanted != held_buttons(board) and not (settings.stickiness and uniform(state.rng) < settings.stickiness):
            hold_buttons(board, wanted)
        last = frame == settings.frame_skip - 1
        runs = play_frame(board, last)
        rewards[0] += referee.judge(state, rules)
        if not runs:
            referee.note(state, Ending.LOCKED_UP.value, 1, True)
        if state.clock.terminated:
            if runs and not last:  # That frame was not drawn, so the last picture takes one more.
                play_frame(board, True)
                referee.read_numbers(state, rules)
            break
    state.progress.frames_due = 1
    state.clock.steps += 1
