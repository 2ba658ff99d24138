"""Any Game Boy game as an environment, on the PyBoy emulator. Importing this package registers its IDs."""

from pathlib import Path

from playfield.plugin import register
from pyboyenv.search import Search

__all__ = ["STAR_CATCH", "Search"]

STAR_CATCH = Path(__file__).resolve().parent / "cartridge" / "starcatch.gb"  # the bundled game

for _env_id in ("Pyboy-v0", "PyBoy-v0"):
    register(_env_id, "pyboyenv.envs:GameBoyEnv", "pyboyenv.envs:GameBoyVectorEnv")
