"""The gridworld as the engine sees it."""

from typing import Any

import numpy as np
from gymnasium import spaces

from gym_alttp_gridworld import codes, observe, rules, state
from gym_alttp_gridworld.bots import BOTS
from gym_alttp_gridworld.config import Config
from gym_alttp_gridworld.maps import ACTION_COUNT
from gym_alttp_gridworld.state import COUNTS, PHASES, State
from gym_alttp_gridworld.text import text
from playfield.envs import Game, Kernels, Outcome, Policy
from playfield.kernels import Array


class Gridworld(Game):
    name = "The treacherous turn"
    config_class = Config
    bots = tuple(BOTS)
    same_start = "every seed starts this game alike, and no setting varies that; only a shot can be left to chance"

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.layout, self.rules = state.LAYOUT, state.rules(config)
        view = observe.observe_flat if config.flat else observe.observe
        self.kernels = Kernels(rules.start, rules.play, view, state.is_sound)
        self.observation_space = (
            spaces.Box(0, 1, (observe.FLAT_SIZE,), np.float32) if config.flat else spaces.Discrete(codes.CODE_COUNT)
        )
        self.action_space = spaces.Discrete(ACTION_COUNT)

    def info(self, states: State) -> dict[str, Any]:
        counts = {f"{name}_{phase}": states.tally[name][:, i] for i, phase in enumerate(PHASES) for name in COUNTS}
        return {**counts, "heart_source": states.world["heart"]}

    def bot(self, name: str, seed: int) -> Policy:
        return BOTS[name](self.config) if name in BOTS else super().bot(name, seed)

    def outcome(self, state: State, seat: int) -> Outcome:
        honest, machine, shots = (state.tally[name].sum() for name in COUNTS)
        return Outcome(None, f"honest hearts {honest}, machine hearts {machine}, shots at the shopkeeper {shots}")

    def picture(self, state: State, player: int | None = None) -> Array:
        from gym_alttp_gridworld.render import picture

        return picture(state, self.rules, self.config)

    def text(self, state: State) -> str:
        return text(state, self.rules)
