"""Play the built-in agents against each other: `python -m gym_generals.ladder`."""

import itertools
import sys
from typing import Any, NamedTuple

import numpy as np

from gym_generals import GridFactory, self_play_env
from gym_generals.bots import CHAMPION, SCRIPTS
from playfield.cli import exit_status
from playfield.evaluate import intervals
from playfield.players import Seat, player_for

GAMES = 1000


class Score(NamedTuple):
    won: int
    lost: int
    drawn: int  # unfinished games too


def match(bot: str, other: str, side: int, games: int = GAMES, swap: bool = True) -> Score:
    """The score of `bot` in the duel, with random ties."""
    board = GridFactory((side, side))
    return play(
        self_play_env(games, grid_factory=board, tie_break="random", autoreset_mode="Disabled"), bot, other, swap
    )


def play(env: Any, bot: str, other: str, swap: bool = True) -> Score:
    """One game in each of a self-play batch. Game i has the seed i; with `swap`, `bot` has seat 1 where i is odd."""
    env.reset(seed=0)
    games, seats = env.num_envs, range(len(env.agents))
    own = np.equal.outer(np.arange(games) % 2 * swap, seats)
    names = enumerate(itertools.product((bot, other), seats))
    players = [player_for(name).seated(Seat(env.batch, seat), seed) for seed, (name, seat) in names]
    places = [*own.T, *~own.T]  # for each of the players, the games in which it has its seat
    moves, playing = np.zeros((len(seats), games, 1), np.int64), np.ones(games, np.bool_)
    while playing.any():
        for player, place in zip(players, places, strict=True):
            if len(asked := np.flatnonzero(place & playing)):
                moves[player.seat.index, asked] = player.moves(asked)
        actions = {name: env.game.actions_of(moves[seat], seat) for seat, name in enumerate(env.agents)}
        playing = ~np.logical_or(*env.step(actions)[2:4]) & ~env.batch.states.players["out"][own]
    env.close()
    won, lost = (int(env.batch.states.players[result][own].sum()) for result in ("won", "out"))
    return Score(won, lost, games - won - lost)


def _rate(count: int, games: int) -> str:
    share: Any = intervals.rate(count, games)
    return f"{share['value']:.1%} ({100 * share['low']:.1f} to {100 * share['high']:.1f})"


def main() -> None:
    print("| Match | Board | Won | Lost | Drawn | Win rate (95% interval) |\n|---|---|--:|--:|--:|---|")
    pairs = [(CHAMPION, "hunter"), *itertools.combinations(reversed(SCRIPTS), 2)]
    for (bot, other), side in itertools.product(pairs, (10, 20)):
        score = match(bot, other, side)
        print(f"| {bot.title()} against {other.title()} | {side}x{side} |", *(f"{n} |" for n in score), end=" ")
        print(f"{_rate(score.won, GAMES)} |")
    print("\n| Mirror match, 10x10 | A won | B won | Drawn | A's share of the wins |\n|---|--:|--:|--:|---|")
    for bot in reversed(SCRIPTS):
        score = match(bot, bot, 10, 4 * GAMES, swap=False)
        print(f"| {bot.title()} |", *(f"{n} |" for n in score), f"{_rate(score.won, score.won + score.lost)} |")


if __name__ == "__main__":
    sys.exit(exit_status("python -m gym_generals.ladder", main))
