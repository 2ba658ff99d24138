"""A player that does not learn, but plans in forks: `playfield suite run examples.reference:search ...`."""

from playfield.suite import Task


def search(task: Task, seed: int) -> str:
    """It gets little effort, so that scoring takes minutes. A Game Boy's playouts are by far the slowest."""
    return "search?playouts=8&depth=8&interval=16" if task.name == "star-catch" else "search?playouts=16"
