"""The board as text, for the `ansi` render mode."""

from gym_generals.config import Config
from gym_generals.state import CITY, GENERAL, OWNED, State, is_mountain

_KEY = "a, b: the owner, before the army; * general, + city, # mountain, . empty"


def status(state: State, config: Config) -> str:
    clock = f"tick {state.clock.steps}" + (f"/{config.max_steps}" if config.max_steps else "")
    winners = [name for name, player in zip(config.ids, state.players, strict=True) if player.won]
    if winners:
        return f"{clock}: {winners[0]} wins"
    return f"{clock}: a draw" if state.clock.terminated or state.clock.truncated else clock


def text(state: State, config: Config) -> str:
    labels = [_label(bits, army) for bits, army in zip(state.board[:-1].tolist(), state.army.tolist(), strict=False)]
    pad, width = max(4, *map(len, labels)), config.shape[1]
    rows = [" ".join(label.rjust(pad) for label in labels[i : i + width]) for i in range(0, len(labels), width)]
    scores = [
        f"{letter}: {name}, army {player.army}, land {player.land}"
        for letter, name, player in zip("ab", config.ids, state.players, strict=True)
    ]
    heading = ["".join(c if c.isprintable() else " " for c in line) for line in (status(state, config), *scores)]
    return "\n".join([*heading, *rows, _KEY, ""])


def _label(bits: int, army: int) -> str:
    if not bits & (OWNED | CITY):
        return "#" if is_mountain(bits) else "."
    return ("*" if bits & GENERAL else "+" if bits & CITY else "") + ("", "a", "b")[bits & OWNED] + str(army)
