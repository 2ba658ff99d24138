"""What the learner's `SpritePairs` network reads: the sprites on the screen, and the observation."""

from typing import Any

import numpy as np
from gymnasium import spaces

from playfield.plugin import Array, Encoder
from pyboyenv.pyboy_internals import SPRITES


class SpriteEncoder(Encoder):
    """It takes the sprites from the table that the screen is drawn from, and so knows nothing of any one game."""

    def __init__(self, game: Any, seat: int) -> None:
        super().__init__(game, seat)
        self.shapes = {"sprites": (SPRITES, 4), "observation": (spaces.flatdim(game.observation_space),)}
        self.choices = game.action_space
        if (0, 0) in game.controls or (255, 0) in game.controls:
            self.idle_choice = game.empty_action()

    def encode(self, batch: Any, observation: Any) -> dict[str, Array]:
        """For each sprite x, y, tile and 1, and then rows of zeros."""
        sprites = np.zeros((batch.size, SPRITES, 4), np.int16)
        for rows, console in zip(sprites, batch.consoles, strict=True):
            if shown := console.sprites():
                rows[: len(shown), :3], rows[: len(shown), 3] = shown, 1
        parts = list(observation.values()) if isinstance(observation, dict) else [observation]
        return {"sprites": sprites, "observation": np.hstack(parts)}

    def choices_for(self, encoded: dict[str, Array], actions: Array) -> tuple[Array, Array]:
        return actions, np.ones(len(actions), np.bool_)
