"""A run in progress: its games and networks, and one round of collecting and learning."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

import eco_civ
from eco_civ.config import TERMS
from eco_civ.mappo import ppo
from eco_civ.mappo.networks import Actor, Critic, Features
from eco_civ.mappo.settings import joined, split
from eco_civ.moves import Act
from playfield.envs import MAX_BYTES
from playfield.kernels import Array

STANDING = ("gdp", "impact", "resources_destroyed", "eco_projects", "destructive_projects")
EPISODE_COLUMNS = ("return", *(f"term_{name}" for name in TERMS.values()), *STANDING)
ACTION_COLUMNS = tuple(f"share_{kind.name.lower()}" for kind in Act)
FIRST_TRAINING_SEED = 2**32  # Evaluation keeps to the seeds below this.


class Trainer:
    def __init__(self, given: Mapping[str, Any], device: str = "cpu") -> None:
        self.settings, self.config = settings, config = split(given)
        self.device, self.agents, games = _usable(device), config.agents, settings.num_envs
        self.env = eco_civ.self_play_env(games, **vars(config), num_threads=1, autoreset_mode="Disabled")
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(settings.seed)
            self.actors: Any = nn.ModuleList(Actor(config, settings.hidden) for _ in self.agents)
            self.critic = Critic(config, settings.hidden)
        actor: Any = self.actors[0]
        for_units = len(self.agents) * config.max_units_per_agent * actor.unit_in.in_features
        floats = self.env.state_space.shape[0] + for_units
        if (needed := 8 * floats * games * settings.rollout) > MAX_BYTES:  # It is held twice while it is stacked.
            raise ValueError(
                f"a rollout would need {needed / 2**30:.0f} GiB: lower num_envs, rollout or the game's size"
            )
        self.networks = nn.ModuleList([self.actors, self.critic]).to(self.device)
        self.optimizer = torch.optim.Adam(self.networks.parameters(), settings.learning_rate, eps=1e-5, foreach=True)
        self.generator = torch.Generator().manual_seed(settings.seed)
        self.observations, _ = self.env.reset(seed=FIRST_TRAINING_SEED * (settings.seed + 1))
        self.memory = torch.zeros(games, len(self.agents), settings.hidden, device=self.device)
        self.fresh = np.ones(games, bool)
        self.playing = np.ones((games, len(self.agents)), bool)
        self.earned = np.zeros((games, len(self.agents), len(TERMS)))  # in the episodes under way
        self.log: list[dict[str, Any]] = []  # a row for each update and player

    @property
    def updates(self) -> int:
        return len(self.log) // len(self.agents)

    @property
    def steps(self) -> int:
        return self.updates * self.settings.num_envs * self.settings.rollout

    def advance(self) -> None:
        """Play one rollout, learn from it and add it to the log."""
        episodes: list[Array] = []
        steps, seen = zip(*(self._play_round(episodes) for _ in range(self.settings.rollout)), strict=True)
        rollout = ppo.Rollout(*map(torch.stack, zip(*steps, strict=True)))
        features = [Features(*map(torch.stack, zip(*seat, strict=True))) for seat in zip(*seen, strict=True)]
        last = self._tensor(self.env.state())
        losses = ppo.update(
            self.actors, self.critic, self.optimizer, rollout, features, last, self.settings, self.generator
        )

        played = self.steps + self.settings.num_envs * self.settings.rollout
        kinds = np.repeat(np.arange(len(Act)), self.actors[0].sizes)[rollout.actions.cpu().numpy()]
        for seat, agent in enumerate(self.agents):
            counts = np.bincount(kinds[..., seat][rollout.playing[..., seat].cpu().numpy()], minlength=len(Act))
            means = np.mean(episodes, 0)[seat].tolist() if episodes else [None] * len(EPISODE_COLUMNS)
            self.log.append(
                {"step": played, "player": agent, "episodes": len(episodes)}
                | dict(zip(EPISODE_COLUMNS, means, strict=True))
                | dict(zip(ACTION_COLUMNS, (counts / max(counts.sum(), 1)).tolist(), strict=True))
                | {name: values[seat].item() for name, values in losses.items()}
            )

    def state_dict(self) -> dict[str, Any]:
        """All that the run needs to go on exactly, as tensors and plain values."""
        return {
            "settings": joined(self.settings, self.config),
            "networks": self.networks.state_dict(),
            "optimizer": self.optimizer.state_dict(),
            "generator": self.generator.get_state(),
            "games": torch.tensor(np.stack([np.frombuffer(game, np.uint8) for game in self.env.get_state()])),
            "memory": self.memory,
            **{name: torch.tensor(getattr(self, name)) for name in ("fresh", "playing", "earned")},
            "log": self.log,
        }

    def load_state_dict(self, saved: Mapping[str, Any]) -> None:
        self.networks.load_state_dict(saved["networks"])
        self.optimizer.load_state_dict(saved["optimizer"])
        self.generator.set_state(saved["generator"])
        self.env.set_state([game.numpy().tobytes() for game in saved["games"]])
        self.observations, self.log = self.env.observe(), list(saved["log"])
        self.memory.copy_(saved["memory"])
        for name in ("fresh", "playing", "earned"):
            getattr(self, name)[:] = saved[name].numpy()

    def _play_round(self, episodes: list[Array]) -> tuple[ppo.Rollout, list[Features]]:
        """One step of every game. The results of those that end go to `episodes`."""
        env, masks, fresh = self.env, self.env.action_masks(), self._tensor(self.fresh)
        seen, choices = [], []
        for seat, (agent, actor) in enumerate(zip(self.agents, self.actors, strict=True)):
            seen.append(actor.features(self.observations[agent], masks[agent]))
            choices.append(actor.act(seen[-1], self.memory[:, seat], fresh, self.generator))
        actions, log_probs, memory = (torch.stack(parts, 1) for parts in zip(*choices, strict=True))
        before = self._tensor(env.state()), fresh, self.memory, actions, log_probs, self._tensor(self.playing)

        by_agent = dict(zip(self.agents, actions.T.cpu().numpy(), strict=True))
        self.observations, rewards, terminated, truncated, infos = env.step(by_agent)
        reports, over = [infos[agent] for agent in self.agents], terminated | truncated
        self.earned += columns([report["reward_terms"] for report in reports], *TERMS.values())
        # Truncation is an end like any other: what counts is the episode's return, and the critic sees the time.
        ended = columns(reports, "eliminated")[..., 0] | over[:, None]
        if over.any():
            results = [self.earned.sum(2, keepdims=True), self.earned, columns(reports, *STANDING)]
            episodes.extend(np.concatenate(results, 2)[over])
            self.earned[over] = 0
            self.observations, _ = env.reset(options={"reset_mask": over})
        self.memory, self.fresh, self.playing = memory, over, ~ended | over[:, None]
        paid = np.stack([rewards[agent] for agent in self.agents], 1).astype(np.float32)
        return ppo.Rollout(*before, self._tensor(paid), self._tensor(ended)), seen

    def _tensor(self, array: Array) -> Tensor:
        return torch.as_tensor(array, device=self.device)


def columns(reports: list[Mapping[str, Array]], *keys: str) -> Array:
    """Values from each player's `info`, by (game, player, key)."""
    return np.array([[report[key] for key in keys] for report in reports]).transpose(2, 0, 1)


def _usable(device: str) -> torch.device:
    try:
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ValueError(f"cannot use the device {device!r}: {str(error).splitlines()[0][:200]}") from None
    return torch.device(device)
