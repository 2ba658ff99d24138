"""Watch, verify or export a recorded episode, or list a folder of them on a page."""

import argparse
import sys

from playfield._util.command import at_least, user_path
from playfield.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="a replay, ours or of generals.io (.gior, .gioreplay); or a folder, for its index"
    )
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--verify", action="store_true", help="play it again without a window; exit 1 if it diverges")
    what.add_argument("--export", metavar="OUT", help="write OUT.gif, OUT.mp4 or a self-contained OUT.html")
    what.add_argument(
        "--pages", type=at_least(0), metavar="N", help="of a folder: draw only its N worst (default: 1000)"
    )
    parser.add_argument("--player", type=at_least(0), help="export only this player's view, where there is fog")
    options.add_settings(parser)


def run(arguments: argparse.Namespace) -> int:
    from playfield.replay import Diverged, Replay, write_index
    from playfield.replay.format import replay_path
    from playfield.replay.index import PAGES

    if arguments.player is not None and not arguments.export:
        raise ValueError("--player goes with --export; in the window, V changes the view")
    path, params = user_path(arguments.file), dict(arguments.settings)
    # The extension may be left out, so `game` means game.replay even beside a folder of that name.
    if path.is_dir() and not (path.name and replay_path(path).is_file()):
        if arguments.verify or arguments.export:
            raise ValueError(f"{path} is a folder: name one replay, or give no option for a page of each")
        print(f"saved {write_index(path, PAGES if arguments.pages is None else arguments.pages, params)}")
        return 0
    if arguments.pages is not None:
        raise ValueError("--pages goes with a folder; for one replay, use --export OUT.html")
    replay = Replay.load(path, params)
    try:
        if arguments.verify:
            replay.verify()
            passed = "come out as recorded" if replay.checksums else "fit the rules"
            print(f"{arguments.file}: all {len(replay.actions)} steps of {replay.env_id} {passed}")
        elif arguments.export:
            replay.export(user_path(arguments.export), arguments.player)
            print(f"saved {arguments.export}")
        else:
            replay.play()
    except Diverged as error:
        print(f"{arguments.file}: {error}", file=sys.stderr)
        return 1
    return 0
