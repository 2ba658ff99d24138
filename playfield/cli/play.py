"""Play a game yourself, with mouse and keyboard, against its built-in opponents. The window lists the controls."""

import argparse
import contextlib
import secrets
from pathlib import Path
from typing import Any

from gymnasium.envs.registration import load_env_creator

from playfield.cli import options
from playfield.command import at_least
from playfield.registry import IDS, offered


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("env_id", metavar="ID", help="one of the IDs of `playfield demo --list`")
    parser.add_argument("--seed", type=at_least(0), help="the first game's seed (default: a random one)")
    parser.add_argument("--record", metavar="FILE.replay", help="save each game as a replay")
    options.add_settings(parser)


def run(arguments: argparse.Namespace) -> None:
    from playfield.replay import record
    from playfield.stage import Stage

    env_id = options.known_id(arguments.env_id)
    entry_points = dict(offered("CONTROLS", IDS[env_id])) if env_id in IDS else {}
    if env_id not in entry_points:
        raise ValueError(f"{env_id} has no controls for a person: `playfield demo --list` shows our games")
    controls_class: Any = load_env_creator(entry_points[env_id])
    if arguments.record and Path(arguments.record).suffix.lower() not in ("", ".replay"):
        raise ValueError(f"cannot record to {arguments.record}: record a .replay, and export that")
    env: Any = options.make(env_id, dict(arguments.settings))
    if env is not env.unwrapped:
        raise ValueError("use max_steps in place of max_episode_steps")
    env = record(env, arguments.record) if arguments.record else env
    seed = secrets.randbelow(10**6) if arguments.seed is None else arguments.seed
    with contextlib.ExitStack() as stack:
        stack.callback(options.print_saved, env)
        stack.enter_context(env)
        stage = stack.enter_context(contextlib.closing(Stage(env.game.name, controls_class.steps_per_second or 0)))
        while stage.is_open:
            env.reset(seed=seed)
            print(f"seed {seed}: {_episode(env, controls_class(env.game, env.batch.state()), stage)}", flush=True)
            seed += 1


def _episode(env: Any, controls: Any, stage: Any) -> str:
    """Play until the window closes or, after the end, the person asks for another game. Returns the last status."""
    from playfield.stage import Click, Key

    total, length, shown = 0.0, 0, -1
    waits = controls.steps_per_second is None

    def step() -> None:
        nonlocal total, length
        if not env.outcome() and (action := controls.action()) is not None:
            _, reward, _, _, info = env.step(action)
            controls.feedback(info)
            total, length = total + reward, length + 1

    def status() -> str:
        return f"step {length}, return {total:.3f}" + (f"; {env.outcome()}" if env.outcome() else "")

    while stage.is_open:
        outcome = env.outcome()
        if shown != length:
            shown, picture = length, env.game.picture(controls.state, None if outcome else controls.player)
        stage.show(picture, status() + ". N: a new game" * bool(outcome), controls.help(), controls.marks())
        for event in stage.events():
            if env.outcome() and event == Key("n", True):
                return status()
            if isinstance(event, Key):
                (controls.press if event.down else controls.release)(event.name)
            elif isinstance(event, Click):
                controls.click(*event)
            if waits and not stage.paused:
                step()
        for _ in range(int(not stage.paused) if waits else stage.steps_due()):
            step()
    return status()
