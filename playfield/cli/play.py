"""Play a game yourself, with mouse and keyboard, against its built-in opponents. The window lists the controls."""

import argparse
import contextlib
import secrets
from typing import Any

from gymnasium.envs.registration import load_env_creator

from playfield._engine.registry import IDS, offered
from playfield._util.command import at_least, user_path
from playfield.cli import options
from playfield.render import Click, InteractiveWindow, Key

_KEYS_PER_SECOND = 10  # the pace of a game that waits for the person


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("env_id", metavar="ID", help="one of the IDs of `playfield demo --list`")
    parser.add_argument("--agent", help=f"your opponent, as with --set opponents=: {options.AGENT_HELP}")
    parser.add_argument("--seed", type=at_least(0), help="the first game's seed (default: a random one)")
    parser.add_argument("--record", type=user_path, metavar="FILE.replay", help="save each game as a replay")
    options.add_settings(parser)


def run(arguments: argparse.Namespace) -> None:
    from playfield._engine.watching import watched
    from playfield.evaluate import Episode
    from playfield.evaluate.jobs import make
    from playfield.replay import record

    env_id = options.known_id(arguments.env_id)
    entry_points = dict(offered("CONTROLS", IDS[env_id])) if env_id in IDS else {}
    if env_id not in entry_points:
        raise ValueError(f"{env_id} has no controls for a person: `playfield demo --list` shows our games")
    controls_class: Any = load_env_creator(entry_points[env_id])
    if arguments.record and arguments.record.suffix.lower() not in ("", ".replay"):
        raise ValueError(f"cannot record to {arguments.record}: record a .replay, and export that")
    params = dict(arguments.settings) | ({"opponents": arguments.agent} if arguments.agent else {})
    seed = secrets.randbelow(10**6) if arguments.seed is None else arguments.seed
    with watched(controls_class.steps_per_second or _KEYS_PER_SECOND), contextlib.ExitStack() as stack:
        env = stack.enter_context(make(env_id, params))
        if env is not env.unwrapped:
            raise ValueError("use max_steps in place of max_episode_steps")
        if arguments.record:
            env = record(env, arguments.record, "a person")
            stack.callback(options.print_saved, env)
            stack.enter_context(env)
        window = stack.enter_context(
            contextlib.closing(InteractiveWindow(env.game.name, controls_class.steps_per_second or 0))
        )
        while window.is_open:
            episode = Episode(env, seed)
            status = _play(episode, controls_class(env.game, env.batch.state()), window)
            print(f"seed {seed}: {status}", flush=True)
            seed += 1


def _play(episode: Any, controls: Any, window: InteractiveWindow) -> str:
    """Play until the window closes or, after the end, the person asks for another game. Returns the last status."""
    shown, waits = -1, controls.steps_per_second is None

    def step() -> None:
        if not episode.outcome and (action := controls.action()) is not None:
            episode.step(action)
            controls.feedback(episode.info)

    def status() -> str:
        return f"step {episode.length}, return {episode.total:.3f}" + f"; {episode.outcome}" * bool(episode.outcome)

    while window.is_open:
        outcome = episode.outcome
        if shown != episode.length:
            shown, picture = episode.length, controls.game.picture(controls.state, None if outcome else controls.player)
        window.show(picture, status() + ". N: a new game" * bool(outcome), controls.help(), controls.marks())
        for event in window.events():
            if episode.outcome and event == Key("n", True):
                return status()
            if isinstance(event, Key):
                (controls.press if event.down else controls.release)(event.name)
            elif isinstance(event, Click):
                controls.click(*event)
            if waits and not window.paused:
                step()
        for _ in range(int(not window.paused) if waits else window.steps_due()):
            step()
    return status()
