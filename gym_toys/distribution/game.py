"""DistributionLearning as the engine sees it."""

from functools import cached_property

import numpy as np
from gymnasium import spaces

from gym_toys.distribution import render, rules
from gym_toys.distribution.bots import BOTS
from gym_toys.distribution.config import Config
from gym_toys.distribution.rules import LOWEST_LOG, State
from playfield.envs import ActionReader, Game, Kernels, Outcome, Policy
from playfield.kernels import Array, Kernel, compiled
from playfield.plugin import refused

_MOST_LINES = 20


class LogProbabilityReader(ActionReader):
    """Takes whatever can be normalised, inside the action space or not."""

    def check(self) -> None:
        game = self._first_refused(self.rows)
        if game >= 0:
            name = f"action of game {game}" if len(self.rows) > 1 else "action"
            raise refused(name, "log-probabilities with no NaN or +inf, and not all -inf", self.rows[game].tolist())

    @cached_property
    def _first_refused(self) -> Kernel:
        return compiled(rules.first_without_distribution, self.rows, brief=True).unchecked


class DistributionLearning(Game):
    name = "DistributionLearning"
    config_class = Config
    bots = tuple(BOTS)

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.layout, self.rules = rules.layout(config.nclass), rules.Rules()
        play = rules.play_samples if config.discrete else rules.play_logs
        self.kernels = Kernels(rules.start, play, rules.observe_flat if config.flat else rules.observe, rules.is_sound)
        low, high = (-1, 1) if config.flat else (LOWEST_LOG, 0)
        self.observation_space = spaces.Box(low, high, (config.nclass,), np.float32)
        if not config.discrete:
            self.action_space = spaces.Box(LOWEST_LOG, 0, (config.nclass,), np.float32)
        elif config.flat:
            self.action_space = spaces.MultiDiscrete(np.full(config.nsample, config.nclass))
        else:
            self.action_space = spaces.Box(0, config.nclass - 1, (config.nsample,), np.int64)

    def action_reader(self, size: int) -> ActionReader:
        return (ActionReader if self.config.discrete else LogProbabilityReader)(self.action_space, size)

    def bot(self, name: str, seed: int) -> Policy:
        return BOTS[name](self.config, seed) if name in BOTS else super().bot(name, seed)

    def outcome(self, state: State, seat: int) -> Outcome:
        return Outcome(None, "time ran out")

    def picture(self, state: State, player: int | None = None) -> Array:
        return render.picture(state, self.config.max_steps)

    def text(self, state: State) -> str:
        lines = [f"step {state.clock.steps}", "class  last P       Q"]
        for i, each in enumerate(state.classes[:_MOST_LINES]):
            lines.append(f"{i:5} {each.p:7.4f} {each.q:7.4f} {'#' * round(each.q * 40)}".rstrip())
        if len(state.classes) > _MOST_LINES:
            lines.append(f"and {len(state.classes) - _MOST_LINES:,} more")
        return "\n".join(lines)
