"""The loop over an episode, for the demo, a person's game, an evaluation and a tournament alike."""

import contextlib
from collections.abc import Callable, Sequence
from typing import Any

from pettingzoo import ParallelEnv

from playfield._engine.game import Outcome
from playfield.players.player import Agent


def closing_all(agents: Sequence[Any]) -> contextlib.ExitStack:
    """Closes those of the agents that run a program."""
    stack = contextlib.ExitStack()
    for agent in agents:
        stack.callback(getattr(agent, "close", lambda: None))
    return stack


class Episode:
    """Resets any Gymnasium or PettingZoo parallel environment, and keeps the first seat's score from there on."""

    def __init__(self, env: Any, seed: int | None) -> None:
        self.env, self.seed = env, seed
        self._seats: list[str] = env.possible_agents if isinstance(env, ParallelEnv) else []
        self.observation, self.info = env.reset(seed=seed)
        self.total, self.length = 0.0, 0
        self.outcome: Outcome | None = None  # None while it goes on
        self.measures: dict[str, float] = {}  # the game's own, once it has ended

    def play(self, agents: Sequence[Agent], show: Callable[[], bool] = lambda: True) -> None:
        """Let an agent for each seat play to the end, or until `show`, which follows each choice, returns False."""
        with closing_all(agents):
            while self.outcome is None:
                action = self.choice(agents)  # before a window opens, since the first call may compile
                if not show():
                    return
                self.step(action)
        show()

    def step(self, action: Any) -> None:
        self.observation, reward, terminated, truncated, self.info = self.env.step(action)
        if self._seats:
            reward, terminated = reward.get(self._seats[0], 0.0), terminated.get(self._seats[0], True)
        self.total, self.length = self.total + float(reward), self.length + 1
        if not self.env.agents if self._seats else terminated or truncated:
            bare = self.env.unwrapped
            own = bare.outcome() if hasattr(bare, "game_class") else None
            if own:
                self.measures = bare.game.measures(bare.batch.state(), 0)
            self.outcome = own or Outcome(None, "terminated" if terminated else "truncated")

    def choice(self, agents: Sequence[Agent]) -> Any:
        """What `step` takes, from an agent for each seat."""
        if not self._seats:
            return agents[0](self.observation, self.info)
        by_name = dict(zip(self._seats, agents, strict=True))
        return {name: by_name[name](self.observation[name], self.info[name]) for name in self.env.agents}
