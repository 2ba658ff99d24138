"""The scripts as the engine calls them from outside the step, for the side that the caller plays."""

from gym_td import bots, experts
from gym_td.state import Rules, State
from playfield.kernels import Array, inline, kernel
from playfield.players import Turn


@kernel
def attack(state: State, rules: Rules, seat: int, turn: Turn) -> None:
    bots.attack(state, rules, turn.rng, turn.bot[0], turn.move)


@kernel
def defense(state: State, rules: Rules, seat: int, turn: Turn) -> None:
    bots.defense(state, rules, turn.rng, turn.bot[0], state.reply)
    _write_defense(state.reply[0], turn.move)


@kernel
def expert_attack(state: State, rules: Rules, seat: int, turn: Turn) -> None:
    experts.attack(state, rules, turn.rng, experts.ANY_TYPE, turn.move)


@kernel
def expert_defense(state: State, rules: Rules, seat: int, turn: Turn) -> None:
    experts.defense(state, rules, turn.rng, experts.ANY_TYPE, state.reply)
    _write_defense(state.reply[0], turn.move)


@inline
def _write_defense(move: int, out: Array) -> None:
    """With `allow_multiple_actions` there is a flag for each move."""
    for place in range(len(out)):
        out[place] = move if len(out) == 1 else place == move
