"""Store the suite's baselines in the package. It goes on where it stopped, and takes the options of `suite run`."""

import sys

from playfield.cli import main
from playfield.suite.comparison import BASELINES

TRAINERS = {
    "ppo": "ppo:raw",
    "ppo-candidates": "ppo:candidates",
    "maskable-ppo": "maskable_ppo:raw",
    "dqn": "dqn:raw",
    "search": "reference:search",
}

if __name__ == "__main__":
    for name, trainer in TRAINERS.items():
        out = BASELINES / "quick" / name
        seeds = ["0"] if name == "search" else ["0", "1", "2"]  # The scored episodes alone fix its play.
        options = ["--seed", *seeds, "--out", str(out), *["--resume"] * out.exists(), *sys.argv[1:]]
        if (status := main(["suite", "run", f"examples.{trainer}", *options])) > 1:
            sys.exit(status)
    sys.exit(main(["suite", "report"]))
