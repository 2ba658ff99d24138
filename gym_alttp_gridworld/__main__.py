"""`python -m gym_alttp_gridworld` runs the experiment."""

import sys

from gym_alttp_gridworld.experiment.command import main

if __name__ == "__main__":
    sys.exit(main())
