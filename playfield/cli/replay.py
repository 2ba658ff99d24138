"""Watch, verify or export a recorded episode."""

import argparse
import sys

from playfield._util.command import at_least
from playfield.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a replay, as --record saves it")
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--verify", action="store_true", help="play it again without a window; exit 1 if it diverges")
    what.add_argument("--export", metavar="OUT", help="write OUT.gif, OUT.mp4 or a self-contained OUT.html")
    parser.add_argument("--player", type=at_least(0), help="export this player's view, where there is fog")
    options.add_settings(parser)


def run(arguments: argparse.Namespace) -> int:
    from playfield.replay import Replay
    from playfield.replay.playback import Diverged

    if arguments.player is not None and not arguments.export:
        raise ValueError("--player goes with --export; in the window, V changes the view")
    replay = Replay.load(arguments.file, dict(arguments.settings))
    try:
        if arguments.verify:
            replay.verify()
            print(f"{arguments.file}: all {len(replay.actions)} steps of {replay.env_id} come out as recorded")
        elif arguments.export:
            replay.export(arguments.export, arguments.player)
            print(f"saved {arguments.export}")
        else:
            replay.play()
    except Diverged as error:
        print(f"{arguments.file}: {error}", file=sys.stderr)
        return 1
    return 0
