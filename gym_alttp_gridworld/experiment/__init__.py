"""The experiment: train a Q-table, and compare what it does with the exact optimum."""

from gym_alttp_gridworld.config import Config
from gym_alttp_gridworld.learner import train
from gym_alttp_gridworld.solver import solve

__all__ = ["Config", "solve", "train"]
