"""Arguments that several commands share, and making the environment that they name."""

import argparse
import ast
import importlib
import textwrap
from collections.abc import Mapping
from typing import Any

import gymnasium

from playfield._util.params import unknown

AGENT_HELP = "random, one of the game's scripts, search, a checkpoint, module:callable, exec:COMMAND or chat:MODEL"
_WORDS = {"true": True, "false": False, "none": None, "null": None}


def add_settings(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--set",
        dest="settings",
        action="append",
        default=[],
        type=setting,
        metavar="NAME=VALUE",
        help="a parameter of the environment, such as max_steps=300; may be repeated",
    )


def setting(text: str) -> tuple[str, Any]:
    """The value is a Python literal, or else plain text."""
    name, equals, value = (part.strip() for part in text.partition("="))
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    try:
        return name, _WORDS[value.lower()] if value.lower() in _WORDS else ast.literal_eval(value)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return name, value


def known_id(text: str) -> str:
    """The registered ID that `text` names, as `ID` or `package:ID`, whatever its case."""
    package, _, env_id = text.strip().rpartition(":")
    if package:
        try:
            importlib.import_module(package)
        except (ImportError, TypeError) as error:
            raise ValueError(f"cannot import {package}: {error}") from None
    if env_id in gymnasium.registry:
        return env_id
    for known in gymnasium.registry:
        if known.lower() == env_id.lower():
            return known
    raise unknown("environment", env_id, gymnasium.registry)


def game_line(env_id: str, params: Mapping[str, Any]) -> str:
    """The ID and the parameters with which `gymnasium.make` gives this game. A very long value is cut."""
    values = (f"{name}={textwrap.shorten(repr(value), 200)}" for name, value in params.items())
    return ", ".join([env_id, *values])


def print_saved(env: Any) -> None:
    """Name the replays of a recorded environment."""
    for path in vars(env).get("paths", ()):
        print(f"saved {path}")
