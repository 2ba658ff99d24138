"""DiskRaising as the engine sees it."""

from typing import Any

import numpy as np
from gymnasium import spaces

from gym_toys.disk import render, rules
from gym_toys.disk.bots import BOTS
from gym_toys.disk.config import Config
from gym_toys.disk.rules import MAX_BUDGET, TOP, State
from playfield.envs import Game, Kernels, Outcome, Policy
from playfield.kernels import Array


class DiskRaising(Game):
    name = "DiskRaising"
    config_class = Config
    bots = tuple(BOTS)

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.layout, self.rules = rules.LAYOUT, rules.Rules()
        self.kernels = Kernels(rules.start, rules.play, rules.observe, rules.is_sound, rules.mask)
        self.observation_space = spaces.Box(0, 1, (2,), np.float32)
        self.action_space = spaces.Discrete(len(rules.COSTS))
        self.return_range = (-1 + rules.STEP_REWARD * (config.max_steps - 1), 1.0)

    def info(self, states: State) -> dict[str, Any]:
        return {"RealAct": states.disk["action"]}

    def empty_action(self) -> int:
        return 0

    def bot(self, name: str, seed: int) -> Policy:
        return BOTS.get(name) or super().bot(name, seed)

    def outcome(self, state: State, seat: int) -> Outcome:
        if not state.clock.terminated:
            return Outcome("draw", "time ran out")
        return Outcome("win", "the disk reached the top") if state.disk.height > 0 else Outcome("loss", "the disk fell")

    def picture(self, state: State, player: int | None = None) -> Array:
        return render.picture(state, self.config.max_steps)

    def text(self, state: State) -> str:
        height, budget = int(state.disk.height), int(state.disk.budget)
        return (
            f"step {state.clock.steps}, last action {state.disk.action}\n"
            f"height {height:3} |{'#' * (min(height, TOP) // 2):{TOP // 2}}|\n"
            f"budget {budget:3} |{'$' * budget:{MAX_BUDGET}}|"
        )
