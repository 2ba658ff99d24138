"""The engine that all three games run on: a board for any number of players, on maps of any size."""
