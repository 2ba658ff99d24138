"""Watch agents play: `python demo.py -h` lists the choices. This is the `playfield demo` command."""

import importlib
import sys
from pathlib import Path

from playfield.cli import main

if __name__ == "__main__":
    for tools in sorted(Path(__file__).parent.glob("*/tools.py")):  # the checkout's games, installed or not
        importlib.import_module(tools.parent.name)
    sys.exit(main(["demo", *sys.argv[1:]]))
