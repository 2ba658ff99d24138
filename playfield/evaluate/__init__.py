"""Players, episodes, evaluations and tournaments. `docs/training.md` is the manual."""

from playfield.evaluate import intervals
from playfield.evaluate.agents import Agent, agent_for
from playfield.evaluate.episode import Episode

__all__ = ["Agent", "Episode", "agent_for", "intervals"]
