"""Play the built-in agents against each other: `python -m gym_generals.ladder`."""

import itertools
from typing import Any, NamedTuple

import numpy as np

from gym_generals import self_play_env
from gym_generals.config import BOTS, Config, GridFactory
from gym_generals.play import bot_move
from gym_generals.rules import tick
from gym_generals.state import PLAN
from playfield.evaluate import intervals
from playfield.kernels import Array, compiled, row

GAMES = 1000
_SPLIT_PROB, _IDLE_PROB = Config.npc_split_prob, Config.npc_idle_prob


class Score(NamedTuple):
    won: int
    lost: int
    drawn: int  # unfinished games too


def match(bot: str, other: str, side: int, games: int = GAMES, swap: bool = True) -> Score:
    """The score of `bot` with random ties. Game i has the seed i; with `swap`, `bot` is general B where i is odd."""
    env = self_play_env(games, grid_factory=GridFactory((side, side)), tie_break="random")
    env.reset(seed=0)
    index = np.arange(games)
    seats = index % 2 * swap
    lineups = np.full((games, 2), BOTS.index(other))
    lineups[index, seats] = BOTS.index(bot)
    arguments = (env.batch.states, env.game.rules, lineups, np.zeros((games, 2), PLAN))
    compiled(_play_out, *arguments)(*arguments)
    env.close()
    won, lost = (int(env.batch.states.players["won"][index, seat].sum()) for seat in (seats, 1 - seats))
    return Score(won, lost, games - won - lost)


def _play_out(states: Any, rules: Any, lineups: Array, plans: Array) -> None:
    for game in range(len(lineups)):
        state = row(states, game)
        while not state.clock.terminated and state.clock.steps < rules.params.max_steps:
            move_a = bot_move(state, rules, 0, lineups[game, 0], plans[game, 0], _SPLIT_PROB, _IDLE_PROB)
            move_b = bot_move(state, rules, 1, lineups[game, 1], plans[game, 1], _SPLIT_PROB, _IDLE_PROB)
            tick(state, rules, move_a, move_b)


def _rate(count: int, games: int) -> str:
    share: Any = intervals.rate(count, games)
    return f"{share['value']:.1%} ({100 * share['low']:.1f} to {100 * share['high']:.1f})"


def main() -> None:
    print("| Match | Board | Won | Lost | Drawn | Win rate (95% interval) |\n|---|---|--:|--:|--:|---|")
    for (bot, other), side in itertools.product(itertools.combinations(reversed(BOTS), 2), (10, 20)):
        score = match(bot, other, side)
        print(f"| {bot.title()} against {other.title()} | {side}x{side} |", *(f"{n} |" for n in score), end=" ")
        print(f"{_rate(score.won, GAMES)} |")
    print("\n| Mirror match, 10x10 | A won | B won | Drawn | A's share of the wins |\n|---|--:|--:|--:|---|")
    for bot in reversed(BOTS):
        score = match(bot, bot, 10, 4 * GAMES, swap=False)
        print(f"| {bot.title()} |", *(f"{n} |" for n in score), f"{_rate(score.won, score.won + score.lost)} |")


if __name__ == "__main__":
    main()
