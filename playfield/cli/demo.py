"""Watch random or scripted agents play.

ID is any registered Gymnasium environment, Playfield's or not, also as package:ID. Random agents draw among the
legal actions where there is a mask. With no argument, a lively game is shown.
"""

import argparse
import contextlib
import logging
import secrets
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium

from playfield._engine.offers import Demo
from playfield._engine.registry import IDS, offered
from playfield._util.command import INTERRUPTED, at_least, user_path
from playfield.cli import options
from playfield.render.window import Window, has_display

if TYPE_CHECKING:
    from playfield.evaluate import Episode

_log = logging.getLogger("playfield")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    what.add_argument("env_id", nargs="?", metavar="ID", help="the environment to play")
    what.add_argument("--list", action="store_true", help="list Playfield's IDs and stop")
    parser.add_argument("--agent", help=options.AGENT_HELP)
    parser.add_argument("--seed", type=at_least(0), help="the first episode's seed (default: a random one)")
    parser.add_argument("--episodes", type=at_least(1), default=1, help="how many to play (default: 1)")
    parser.add_argument(
        "--render", choices=("human", "ansi", "none"), default="human", help="a window, text or nothing"
    )
    parser.add_argument(
        "--record", type=user_path, metavar="FILE", help="save FILE.gif, or each episode as FILE.replay"
    )
    options.add_settings(parser)
    parser.set_defaults(demo=None)
    for demo in offered("DEMOS"):  # last, so that a game cannot take one of the flags above
        if demo.flag is not None:
            try:
                if not demo.flag.startswith("-"):
                    raise ValueError("a flag starts with -")
                what.add_argument(
                    demo.flag, dest="demo", action="store_const", const=demo, help=demo.help.replace("%", "%%")
                )
            except (argparse.ArgumentError, ValueError) as error:
                _log.warning("warning: Playfield skips the demo flag %s of %s (%s)", demo.flag, demo.env_id, error)


def run(arguments: argparse.Namespace) -> int:
    if arguments.list:
        print("\n".join(f"{env_id:28}{package}" for env_id, package in IDS.items()))
        return 0
    from playfield.evaluate import Episode, agent_for
    from playfield.players.names import params_for

    demo, mode, record = _chosen(arguments), arguments.render, arguments.record
    if record and record.suffix.lower() not in (".gif", ".replay"):
        raise ValueError(f"cannot record to {record}: the name must end in .gif or .replay")
    gif = record if record and record.suffix.lower() == ".gif" else None
    if mode == "human" and not has_display():
        print("There is no display, so the game plays without a window, at full speed.")
        mode = "none"
    first_seed = secrets.randbelow(10**6) if arguments.seed is None else arguments.seed
    name = arguments.agent or demo.agent
    params = {**params_for(demo.env_id, name), **demo.params, **dict(arguments.settings)}
    episodes: list[Episode] = []
    stop = "window closed"  # why an episode is unfinished
    with contextlib.ExitStack() as stack:
        env = stack.enter_context(_make(demo.env_id, params, mode, bool(gif)))
        if record and not gif:
            from playfield.replay import record as recorded

            env = stack.enter_context(recorded(env, record, name))
        show = _viewer(env, mode, gif, stack)
        for seed in range(first_seed, first_seed + arguments.episodes):
            agent = agent_for(env, name, seed)
            episodes.append(Episode(env, seed))
            try:
                episodes[-1].play([agent], show)
            except KeyboardInterrupt:
                stop = "interrupted"
            if episodes[-1].outcome is None or stop == "interrupted":
                break
    options.print_saved(env)
    opponents = env.unwrapped.game.opponent_names() if demo.env_id in IDS else ()
    against = f" against {', '.join(opponents)}" if opponents else ""
    print(f"{options.game_line(demo.env_id, params)}: {name}{against}")
    _print_episodes(episodes, stop)
    return INTERRUPTED if stop == "interrupted" else 0


def _print_episodes(episodes: Sequence["Episode"], stop: str) -> None:
    print(f"{'episode':>7} {'seed':>8} {'return':>12} {'length':>7}  outcome")
    for number, episode in enumerate(episodes, 1):
        print(f"{number:7} {episode.seed:8} {episode.total:12.3f} {episode.length:7}  {episode.outcome or stop}")
    if len(episodes) > 1:
        totals, lengths = [each.total for each in episodes], [each.length for each in episodes]
        print(f"{'mean':>7} {'':8} {statistics.fmean(totals):12.3f} {statistics.fmean(lengths):7.1f}")


def _chosen(arguments: argparse.Namespace) -> Demo:
    if arguments.env_id:
        return Demo(None, "", options.known_id(arguments.env_id))
    showcases = [demo for demo in offered("DEMOS") if demo.flag is None]
    if not (arguments.demo or showcases or IDS):
        raise ValueError("no game is installed: name an environment, such as CartPole-v1")
    return arguments.demo or (showcases[0] if showcases else Demo(None, "", next(iter(IDS))))


def _make(env_id: str, params: dict[str, Any], mode: str, recording: bool) -> gymnasium.Env[Any, Any]:
    """The demo shows pictures in a window of its own, so any environment can be closed and recorded alike."""
    from playfield.evaluate.jobs import make

    env = make(env_id, params)
    needed = ["rgb_array"] * (mode == "human" or recording) + ["ansi"] * (mode == "ansi")
    if not needed:
        return env
    env.close()
    for each in needed:
        if each not in env.metadata.get("render_modes", ()):
            raise ValueError(f"{env_id} has no {each} render mode: try --render none")
    if len(needed) > 1 and env_id not in IDS:
        raise ValueError(f"{env_id} cannot show text and record pictures at once")
    return make(env_id, params | {"render_mode": needed[0]})


def _viewer(env: Any, mode: str, record: Path | None, stack: contextlib.ExitStack) -> Callable[[], bool]:
    """A function that shows and records the present frame, and returns whether the person still watches."""
    from playfield._engine.watching import watched

    fps = env.metadata.get("render_fps") or 30
    if mode == "human":
        stack.enter_context(watched(fps))
    window = Window(env.spec.id)
    stack.callback(window.close)
    if record:
        from playfield.replay.gif import gif_writer

        add_frame = stack.enter_context(gif_writer(record, fps))

    def show() -> bool:
        frame: Any = env.render() if env.render_mode else None
        if record:
            add_frame(frame)
        if mode == "human":
            window.show(lambda: frame, fps)
        elif mode == "ansi":
            live = sys.stdout.isatty()
            print("\x1b[H\x1b[2J" * live + (env.unwrapped.draw("ansi") if record else frame), flush=live)
            time.sleep(live / fps)
        return not window.dismissed

    return show
