"""Offer a game as text over OpenEnv's protocol.

Each client gets a game of its own. Nobody is asked for a password, so think before you change --host.
"""

import argparse
import contextlib
import os
import socket

from playfield._util.command import at_least
from playfield._util.extras import require
from playfield._util.params import integer
from playfield.cli import options

_NO_TELEMETRY = {"GRADIO_ANALYTICS_ENABLED": "False", "HF_HUB_DISABLE_TELEMETRY": "1", "OTEL_SDK_DISABLED": "true"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("env_id", metavar="ID", help="the game to offer")
    options.add_settings(parser)
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: 127.0.0.1)")
    parser.add_argument("--port", type=int, default=8000, help="0 takes any that is free (default: 8000)")
    parser.add_argument("--sessions", type=at_least(1), default=64, help="the most clients at once (default: 64)")


def run(arguments: argparse.Namespace) -> None:
    from playfield.text import make_text

    env_id, params = options.known_id(arguments.env_id), dict(arguments.settings)
    address = arguments.host, integer(0, 65535)("--port", arguments.port)
    with contextlib.closing(make_text(env_id, **params)) as env:  # It refuses or compiles before a client waits.
        env.reset()
    require("serve", "openenv")
    os.environ.update(_NO_TELEMETRY)
    import uvicorn

    from playfield.text.server import LARGEST_MESSAGE, application

    app = application(env_id, params, arguments.sessions)
    with socket.create_server(address, family=socket.AF_INET6 if ":" in arguments.host else socket.AF_INET) as listener:
        print(f"serving {env_id} on http://{arguments.host}:{listener.getsockname()[1]}", flush=True)
        uvicorn.Server(uvicorn.Config(app, ws_max_size=LARGEST_MESSAGE, log_level="warning")).run([listener])
