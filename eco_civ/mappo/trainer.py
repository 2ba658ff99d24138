"""A run in progress: Playfield's PPO on a self-play batch, with a network for each seat, and its log."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from gymnasium.vector import VectorWrapper

from eco_civ import offers
from eco_civ.config import World
from eco_civ.mappo.settings import GAMES, joined, split
from eco_civ.moves import Act
from playfield import learn
from playfield.kernels import Array

STANDING = ("gdp", "impact", "resources_destroyed", "eco_projects", "destructive_projects")
ACTION_COLUMNS = tuple(f"share_{kind.name.lower()}" for kind in Act)
FIRST_TRAINING_SEED = 2**32  # Evaluation keeps to the seeds below this.


def self_play_batch(game: str, config: World, size: int) -> Any:
    make = offers.SELF_PLAY[GAMES[game][0]]
    return make(size, **vars(config), num_threads=1, autoreset_mode="Disabled", copy=False, mask_in_info=False)


def standing(states: Any) -> Array:
    """`STANDING` by game and seat."""
    return np.stack([states.players[key] for key in STANDING], 2)


class Tally(VectorWrapper):
    """Counts what the log tells. For a `team`, it pays every player the mean reward."""

    reads_observation = False

    def __init__(self, envs: Any, team: bool) -> None:
        super().__init__(envs)
        self._batch, self._team, terms, seats = envs.batch, team, envs.game.terms, len(envs.agents)
        self._terms = [*terms.values()]
        self.columns = ("return", *(f"term_{name}" for name in terms), *STANDING)
        self.earned = np.zeros((self.num_envs, seats, len(terms)))  # in the episodes under way
        self.episodes: list[Array] = []  # of those that have ended, `columns` by seat
        self.kinds = np.zeros((seats, len(Act)))  # how often each seat has played each type of action

    def step(self, actions: Any) -> Any:
        states = self._batch.states
        playing = ~states.players["eliminated"]
        observations, rewards, terminated, truncated, infos = self.env.step(actions)
        self.earned += states.terms[..., self._terms]
        np.add.at(self.kinds, (playing.nonzero()[1], states.ledgers["kind"][playing]), 1)
        if (over := terminated | truncated).any():
            results = [self.earned.sum(2, keepdims=True), self.earned, standing(states)]
            self.episodes.extend(np.concatenate(results, 2)[over])
            self.earned[over] = 0
        paid = np.stack([*rewards.values()], 1)
        return observations, dict(zip(rewards, self._shared(paid).T, strict=True)), terminated, truncated, infos

    def potential(self, game: Any, states: Any) -> Array:
        return self._shared(offers.still_to_come(game, states))

    def _shared(self, by_seat: Array) -> Array:
        return np.broadcast_to(by_seat.mean(1, keepdims=True), by_seat.shape) if self._team else by_seat


class Run:
    def __init__(self, given: Mapping[str, Any], device: str = "cpu") -> None:
        self.settings, self.config = settings, config = split(given)
        self.agents, self.envs = config.agents, self_play_batch(settings.game, config, settings.num_envs)
        self._tally, for_learner = Tally(self.envs, settings.team), learn.Settings.build(settings.for_learner())
        offer, seed = (
            offers.models(GAMES[settings.game][0])[for_learner.model],
            FIRST_TRAINING_SEED * (settings.seed + 1),
        )
        offer = dataclasses.replace(offer, progress=self._tally.potential)
        self.trainer = learn.Trainer(self._tally, offer, for_learner, settings.seed * len(self.agents), _usable(device))
        self.envs.reset(seed=seed)
        if settings.actor == "options":  # The first episodes start late, so that each update sees all phases of a game.
            self.envs.batch.states.clock["steps"] = np.arange(settings.num_envs) * config.max_steps // settings.num_envs
        self.trainer.refresh()
        self.log: list[dict[str, Any]] = []  # a row for each update and player

    @property
    def updates(self) -> int:
        return len(self.log) // len(self.agents)

    @property
    def steps(self) -> int:
        return self.updates * self.settings.num_envs * self.settings.rollout

    def advance(self) -> None:
        """Play one rollout, learn from it and add it to the log."""
        tally, played = self._tally, self.steps + self.settings.num_envs * self.settings.rollout
        tally.episodes, tally.kinds[:] = [], 0
        report = self.trainer.advance(min(self.updates / self.settings.updates, 1))
        for seat, agent in enumerate(self.agents):
            means = np.mean(tally.episodes, 0)[seat].tolist() if tally.episodes else [None] * len(tally.columns)
            losses, counts = report.losses[agent], tally.kinds[seat]
            self.log.append(
                {"step": played, "player": agent, "episodes": len(tally.episodes)}
                | dict(zip(tally.columns, means, strict=True))
                | dict(zip(ACTION_COLUMNS, (counts / max(counts.sum(), 1)).tolist(), strict=True))
                | {"policy_loss": losses.get("policy_loss", 0.0), "value_loss": losses.get("value_loss", 0.0) / 2}
                | {"policy_entropy": losses.get("entropy", 0.0)}
            )

    def state_dict(self) -> dict[str, Any]:
        """All that the run needs to go on exactly, as tensors and plain values."""
        return {
            "settings": joined(self.settings, self.config),
            "arrays": {name: torch.tensor(array) for name, array in self.trainer.state().items()},
            "generator": self.trainer.generator.get_state(),
            "games": torch.tensor(np.stack([np.frombuffer(game, np.uint8) for game in self.envs.get_state()])),
            "memory": torch.stack([self.trainer.learners[agent].memory for agent in self.agents], 1),
            "earned": torch.tensor(self._tally.earned),
            "log": self.log,
        }

    def load_state_dict(self, saved: Mapping[str, Any]) -> None:
        self.trainer.load_state({name: tensor.numpy() for name, tensor in saved["arrays"].items()})
        self.trainer.generator.set_state(saved["generator"])
        self.envs.set_state([game.numpy().tobytes() for game in saved["games"]])
        self.trainer.refresh()
        for seat, agent in enumerate(self.agents):
            self.trainer.learners[agent].memory.copy_(saved["memory"][:, seat])
        self._tally.earned[:], self.log = saved["earned"].numpy(), list(saved["log"])


def _usable(device: str) -> str:
    try:
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ValueError(f"cannot use the device {device!r}: {str(error).splitlines()[0][:200]}") from None
    return device
