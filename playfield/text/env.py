"""A game whose observations and actions are text."""

import string
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from playfield._engine.actions import first_action
from playfield._engine.game import Outcome
from playfield._engine.seats import Seat
from playfield._util.params import refused
from playfield.envs import GameEnv, make, settings
from playfield.text.answers import LONGEST_ANSWER
from playfield.text.dialogue import Dialogue
from playfield.text.words import words_for

_LONGEST_OBSERVATION = 10**7


def make_text(env_id: str, **params: Any) -> "TextEnv":
    """One game in words. It takes the parameters of `make`."""
    return TextEnv(make(env_id, **params))


class TextEnv(gymnasium.Wrapper[str, str, Any, Any], gymnasium.utils.RecordConstructorArgs):
    """A step is one answer, which may cover many steps of the game. Its reward is the sum of theirs."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self)
        super().__init__(env)
        if self._bare.batch.candidates:
            raise ValueError('a game in words takes answers, so it cannot have flat="candidates"')
        self.observation_space = spaces.Text(_LONGEST_OBSERVATION, charset=string.printable)
        self.action_space = spaces.Text(LONGEST_ANSWER, min_length=0, charset=string.printable)
        self._words = words_for(self._seat)
        self._dialogue: Dialogue | None = None

    def __setattr__(self, name: str, value: Any) -> None:
        """A parameter, or a slip for one, goes to the game."""
        if not (name[0] != "_" and "_words" in vars(self) and settings.assign(self._bare.batch, name, value)):
            super().__setattr__(name, value)

    @property
    def rules(self) -> str:
        """The rules, the goal and how to answer, for the parameters of this episode."""
        return self._words.manual()

    def describe(self, action: Any) -> str:
        """An action of the game itself, `unwrapped`, as the answer that plays it now."""
        move = np.ravel(self._bare.game.move_of(action, 0)).tolist()
        return self._words.describe(self._bare.batch.state(), move)

    def outcome(self) -> Outcome | None:
        return self._bare.outcome()

    @property
    def paths(self) -> list[Path]:
        """The files of `playfield.record`."""
        return self.env.get_wrapper_attr("paths")

    def around(self, wrap: Callable[[Any], Any]) -> "TextEnv":
        """For `playfield.record`, which wraps the game itself."""
        return TextEnv(wrap(self.env))

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[str, dict[str, Any]]:
        _, info = self.env.reset(seed=seed, options=options)
        if self._words.game is not self._bare.game:
            self._words = words_for(self._seat)
        self._dialogue = Dialogue(self._words, self._bare.batch.state())
        return self._told(self._dialogue, info)

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        if not isinstance(action, str):
            raise refused("an answer", "a string", action)
        if self._dialogue is None:
            raise gymnasium.error.ResetNeeded("call reset() first")
        seat, total = self._seat, 0.0
        for move in self._dialogue.moves(action, seat):
            played = first_action(seat.game.actions_of(np.array([move]), 0))
            _, reward, terminated, truncated, info = self.env.step(played)
            total += float(reward)
        text, info = self._told(self._dialogue, info, total)
        return text, total, terminated, truncated, info

    def _told(
        self, dialogue: Dialogue, info: dict[str, Any], reward: float | None = None
    ) -> tuple[str, dict[str, Any]]:
        state, outcome = self._bare.batch.state(), self.outcome()
        examples = [] if outcome else self._words.examples(state)
        own = {"illegal_move": dialogue.illegal, "example_actions": examples, "game_steps": int(state.clock.steps)}
        return dialogue.prompt(state, reward) + (f"\nThe game is over ({outcome})." if outcome else ""), info | own

    @property
    def _bare(self) -> GameEnv:
        return self.env.unwrapped  # type: ignore[return-value]

    @property
    def _seat(self) -> Seat:
        return Seat(self._bare.batch, 0)
