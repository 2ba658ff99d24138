"""Players, episodes, evaluations and tournaments. `docs/training.md` is the manual."""

from playfield.evaluate import intervals
from playfield.evaluate.episode import Episode
from playfield.players.names import agent_for
from playfield.players.player import Agent

__all__ = ["Agent", "Episode", "agent_for", "intervals"]
