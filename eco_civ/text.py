"""The world as text, for the `ansi` render mode."""

from eco_civ.config import World
from eco_civ.state import NOBODY, Piece, State
from playfield.kernels import Record

_KEY = "C city, W warrior, S settler, e energy, m material, w water, x destroyed; a digit is the owner"


def text(state: State, config: World) -> str:
    rows = (" ".join(map(_tile, row)) for row in state.tiles)
    accounts = (
        f"{agent}: money {player.money}, GDP {player.gdp}, impact {player.impact}"
        + ", eliminated" * bool(player.eliminated)
        for agent, player in zip(config.agents, state.players, strict=True)
    )
    return "\n".join([f"round {state.clock.steps}/{config.max_steps}", *rows, *accounts, _KEY, ""])


def _tile(tile: Record) -> str:
    if tile.piece != Piece.NONE:
        return f"{' CWS'[tile.piece]}{tile.side}"
    return ("x" if tile.scar else ".emw"[tile.resource]) + (" " if tile.owner == NOBODY else str(tile.owner))
