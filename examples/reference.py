"""A player that does not learn, but plans in forks: `playfield suite run examples.reference:search ...`."""

from playfield.suite import Task


def search(task: Task, seed: int) -> str:
    return "search"
