"""The board as text, for the `ansi` render mode."""

from typing import TYPE_CHECKING

from gym_generals.core.custom_map import LETTERS, NOBODY, Terrain
from gym_generals.core.state import State

if TYPE_CHECKING:
    from gym_generals.core.game import GeneralsGame

_SIGNS: dict[int, str] = {Terrain.GENERAL: "*", Terrain.CITY: "+", Terrain.SWAMP: "~", Terrain.DESERT: ":"}
_KEY = "a letter: the owner, before the army; * general, + city, ~ swamp, : desert, # mountain, . empty"


def status(game: "GeneralsGame", state: State) -> str:
    clock = f"{game.turn_word} {state.clock.steps}" + (f"/{game.config.max_steps}" if game.config.max_steps else "")
    winners = [name for name, player in zip(game.fogged_players, state.players, strict=True) if player.won]
    if winners:
        return f"{clock}: {winners[0]}" + (" wins" if len(winners) == 1 else "'s team wins")
    if state.clock.terminated and state.players["out"][0] and not game.agents:
        return f"{clock}: {game.fogged_players[0]} is out"
    return f"{clock}: a draw" if state.clock.terminated or state.clock.truncated else clock


def standing(game: "GeneralsGame", state: State, seat: int) -> str:
    """A player's team, if there are teams, and whether the player is dead."""
    teams = sorted(set(game.teams))
    team = f"team {teams.index(game.teams[seat]) + 1}" if len(teams) < game.players else ""
    return ", ".join(filter(None, (team, "dead" * bool(state.players[seat].dead))))


def text(game: "GeneralsGame", state: State) -> str:
    planes = (game.cropped(state, each).tolist() for each in (state.terrain, state.owner, state.army))
    labels = [list(map(label, *rows)) for rows in zip(*planes, strict=True)]
    pad = max(4, *(len(each) for row in labels for each in row))
    scores = [
        f"{LETTERS[seat].lower()}: {name}, army {player.army}, land {player.land}, {standing(game, state, seat)}"
        for seat, (name, player) in enumerate(zip(game.fogged_players, state.players, strict=True))
    ]
    heading = ["".join(c if c.isprintable() else " " for c in line) for line in (status(game, state), *scores)]
    rows = [" ".join(each.rjust(pad) for each in row) for row in labels]
    return "\n".join([*(line.removesuffix(", ") for line in heading), *rows, _KEY, ""])


def label(terrain: int, owner: int, army: int) -> str:
    sign = _SIGNS.get(terrain, "")
    if owner == NOBODY and not army and terrain != Terrain.CITY:
        return sign or ("#" if terrain == Terrain.MOUNTAIN else ".")
    return sign + ("" if owner == NOBODY else LETTERS[owner].lower()) + str(army)
