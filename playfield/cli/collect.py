"""Write a Minari dataset of an agent's episodes, or of a folder of replays.

It holds flat observations, actions, rewards and masks, with an episode for each seat. This needs the datasets extra.
"""

import argparse
import contextlib
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from playfield._engine.registry import IDS
from playfield._util.command import at_least, user_path
from playfield.cli import options

_EPISODES = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("env_id", metavar="ID", help="the game")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--agent", help=options.AGENT_HELP)
    source.add_argument("--replays", type=user_path, metavar="FOLDER", help="take the episodes from these replays")
    parser.add_argument("--dataset", required=True, metavar="NAME", help="such as generals/hunter-v0")
    parser.add_argument("--episodes", type=at_least(1), help=f"how many games (default: {_EPISODES}, or every replay)")
    parser.add_argument("--seed", type=at_least(0), help="the agent's first seed (default: 0)")
    options.add_settings(parser)


def run(arguments: argparse.Namespace) -> None:
    from playfield.learn.imitation import datasets

    env_id, refusals = options.known_id(arguments.env_id), list[str]()
    if env_id not in IDS:
        raise ValueError(f"{env_id} is not one of Playfield's games: use Minari's own DataCollector")
    if arguments.replays and arguments.seed is not None:
        raise ValueError("--seed goes with --agent: a replay has its own")
    replays = _read(env_id, arguments, refusals) if arguments.replays else _played(env_id, arguments)
    with contextlib.redirect_stdout(sys.stderr):
        episodes, steps = datasets.write(arguments.dataset, replays, arguments.agent or "replays", refusals)
    for refusal in refusals:
        print(f"left out {refusal}", file=sys.stderr)
    left_out = f"; {len(refusals):,} replays left out" * bool(refusals)
    print(f"{datasets.folder_of(arguments.dataset)}: {episodes:,} episodes, {steps:,} steps{left_out}")


def _read(env_id: str, arguments: argparse.Namespace, refusals: list[str]) -> Iterator[tuple[str, Any]]:
    from playfield.learn.imitation.demonstrations import replays_in

    count = 0
    for path, replay in replays_in(arguments.replays, dict(arguments.settings), refusals):
        if replay.env_id != env_id:
            refusals.append(f"{path.name}: it is a replay of {replay.env_id:.80}")
            continue
        yield path.name, replay
        if (count := count + 1) == arguments.episodes:
            return


def _played(env_id: str, arguments: argparse.Namespace) -> Iterator[tuple[str, Any]]:
    from playfield.evaluate.jobs import Job, play
    from playfield.players.names import is_code, player_for
    from playfield.players.settings import training_for
    from playfield.replay import Replay

    player, first = player_for(arguments.agent), arguments.seed or 0
    flat = {"flat": player.flat or not is_code(arguments.agent)}  # The user's code may want the other.
    params = {**training_for(env_id).params, **flat, **dict(arguments.settings)}
    seeds = range(first, first + (arguments.episodes or _EPISODES))
    with tempfile.TemporaryDirectory() as folder:
        for result in play(Job(env_id, IDS[env_id], params, (player,), seeds, recorded=True)):
            (path := Path(folder, "episode.replay")).write_bytes(result.replay or b"")
            yield f"seed{result.seed}", Replay.load(path)
