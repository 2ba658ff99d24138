"""The contract suite, for any game's author. It needs no test framework."""

from playfield.testing.suite import check_game

__all__ = ["check_game"]
