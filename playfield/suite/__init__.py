"""Fixed tasks and budgets for anyone's algorithm. `docs/suite.md` is the manual."""

from playfield.suite.counting import Overspent
from playfield.suite.task import Task, tasks

__all__ = ["Overspent", "Task", "tasks"]
