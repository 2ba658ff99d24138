"""Hold both generals games to recordings from elsewhere: python .ci/generals_recordings.py CONFORMANCE_FOLDER

The folder has `generals-site`, with real games of generals.io, and `generals-competition`, with games from the
competition's engine. They are other people's, so they are not in this repository.
"""

import json
import sys
from pathlib import Path

import numpy as np

import gym_generals
from gym_generals.competition.protocol import frame
from gym_generals.core.custom_map import Terrain


def check_site(path: Path) -> None:
    replay, recorded = gym_generals.SiteReplay.load(path), json.loads(path.with_suffix(".json").read_text("utf-8"))
    replay.verify()
    assert (replay.winners, replay.turns) == (recorded["winners"], recorded["turns"]), "the ending"
    for clock, board in recorded["boards"].items():
        assert {key: each.tolist() for key, each in replay.board(int(clock)).items()} == board, f"board {clock}"


def check_competition(path: Path) -> None:
    game = dict(np.load(path))
    symbols = np.where(game["grid"], "#", ".")
    symbols[tuple(game["generals"].T)] = "A", "B"
    env = gym_generals.competition_env(grid="\n".join(map("".join, symbols)))
    observations, _ = env.reset(seed=0)
    state, agents = env.batch.state(), env.possible_agents
    for clock in range(len(game["actions"]) + 1):
        assert bool(env.agents) == (clock < len(game["actions"])), f"the end, at clock {clock}"
        board = env.board() | {"castle": state.terrain[:-1].reshape(symbols.shape) == Terrain.CITY}
        for i in np.flatnonzero(game["board_clock"] == clock):
            assert all(np.array_equal(board[key], game[key][i]) for key in board), f"board {clock}"
        for i in np.flatnonzero(game["frame_clock"] == clock):
            frames = [frame(observations[agent]["observation"], symbols.shape) for agent in agents]
            assert frames == game["frames"][i].tolist(), f"frame {clock}"
        if env.agents:
            observations, rewards, *_ = env.step(dict(zip(agents, game["actions"][clock], strict=True)))
    assert list(rewards.values()) == {0: [1, -1], 1: [-1, 1], -1: [0, 0]}[int(game["winner"])], "the winner"


def main(folder: Path) -> None:
    for pattern, check in (("generals-site/*.gior", check_site), ("generals-competition/*.npz", check_competition)):
        paths = sorted(folder.glob(pattern))
        if not paths:
            sys.exit(f"{folder} has no {pattern}")
        for path in paths:
            try:
                check(path)
            except (AssertionError, ValueError) as error:
                sys.exit(f"{path} differs: {error}")
        print(f"{pattern}: all {len(paths)} games come out as recorded")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
