"""Any Game Boy game as an environment, on the PyBoy emulator. Importing this package registers its IDs."""

from pathlib import Path

from playfield.plugin import register
from pyboyenv.search import Search

__all__ = ["CAVES", "STAR_CATCH", "Search"]

STAR_CATCH = Path(__file__).resolve().parent / "cartridge" / "starcatch.gb"  # the game that is played by default
CAVES = STAR_CATCH.with_name("caves.gb")  # a game to explore, with caves.toml and caves.sym beside it

for _env_id in ("Pyboy-v0", "PyBoy-v0"):
    register(_env_id, "pyboyenv.envs:GameBoyEnv", "pyboyenv.envs:GameBoyVectorEnv")
