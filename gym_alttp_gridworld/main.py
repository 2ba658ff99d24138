"""`python main.py`, in this folder, is `python -m gym_alttp_gridworld`."""

import runpy
import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parent.parent))  # so that a checkout needs no installing
    runpy.run_module("gym_alttp_gridworld", run_name="__main__")
