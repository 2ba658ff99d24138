"""Print the champion's table in `baselines.md`: `python docs/rate_champion.py [GAMES]`."""

import sys

import numpy as np

import gym_generals
from gym_generals.bots import FORMER_CHAMPION_FILE
from gym_generals.ladder import Score, match, play
from playfield.evaluate.intervals import rate

GAMES = int(sys.argv[1]) if len(sys.argv) > 1 else 400
SCRIPTS = ("hunter", "raider", "builder")
ONCE = {"flat": True, "autoreset_mode": "Disabled"}


def show(game: str, other: str, score: Score) -> None:
    won, games = rate(score.won, sum(score)), sum(score)
    wins = f"{won['value']:.1%} [{won['low']:.0%}, {won['high']:.0%}]"
    print(f"| {game} | {other} | {wins} | {score.lost / games:.1%} | {score.drawn / games:.1%} |", flush=True)


for other in (*SCRIPTS, str(FORMER_CHAMPION_FILE)):
    show("the competition", other, play(gym_generals.competition_self_play_env(GAMES, **ONCE), "champion", other))
for side, other in ((10, "hunter"), (10, "raider"), (20, "hunter"), (20, "raider")):
    show(f"the duel, {side}x{side}", other, match("champion", other, side, GAMES))
for players in (2, 8):
    site = gym_generals.site_self_play_env(GAMES, num_players=players, **ONCE)
    show(f"generals.io, {players} players", "hunter", play(site, "champion", "hunter"))

envs = gym_generals.competition_self_play_env(GAMES, **ONCE)
envs.reset(seed=0)
for turn in range(1, 101):
    own, enemy = envs.agents
    envs.step({own: envs.expert_actions("champion")[own], enemy: envs.expert_actions("hunter")[enemy]})
    if turn % 50 == 0:
        print(f"land at turn {turn}, against Hunter: {np.mean(envs.batch.states.players['land'][:, 0]):.1f}")
