"""Play seeds that training never saw, with trained, random or scripted players in the seats."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

import eco_civ
from eco_civ.config import BOTS
from eco_civ.mappo.trainer import STANDING, Trainer, columns
from playfield.evaluate import intervals
from playfield.kernels import Array

LEARNER = "mappo"
PLAYERS = (LEARNER, *BOTS)
RESULTS = ("return", *STANDING)


def play(trainer: Trainer, players: Sequence[str], episodes: int) -> Array:
    """One of `PLAYERS` in each seat, on the seeds from 0. Returns `RESULTS` by (episode, seat, result)."""
    env = eco_civ.self_play_env(episodes, **vars(trainer.config), num_threads=1, autoreset_mode="Disabled")
    observations, infos = env.reset(seed=0)
    policies = {agent: _policy(trainer, env, seat, players[seat]) for seat, agent in enumerate(env.agents)}
    returns, over = np.zeros((episodes, len(players), 1)), np.zeros(episodes, bool)
    while not over.all():
        masks = env.action_masks()
        actions = {agent: policy(observations[agent], masks[agent]) for agent, policy in policies.items()}
        observations, rewards, terminated, truncated, infos = env.step(actions)
        returns += columns([rewards], *env.agents).transpose(0, 2, 1)
        over = terminated | truncated
    env.close()
    return np.concatenate([returns, columns([infos[agent] for agent in env.agents], *STANDING)], 2)


def against_random(trainer: Trainer, player: str, episodes: int) -> Array:
    """`RESULTS` by (episode, result). The player takes each seat in turn, and the seats are averaged."""
    seats = range(len(trainer.agents))
    lineups = ([player if other == seat else "random" for other in seats] for seat in seats)
    return np.mean([play(trainer, lineup, episodes)[:, seat] for seat, lineup in enumerate(lineups)], 0)


def interval(values: Array) -> tuple[float, float]:
    """The mean, and half the width of its 95% Student interval."""
    mean: Any = intervals.mean(values.tolist())
    return mean["value"], mean["high"] - mean["value"]


def comparison(trainer: Trainer, episodes: int) -> str:
    lines = [
        f"Against random players on {episodes} unseen seeds, in every seat, with 95% intervals:",
        f"{'player':10}{'return':>17}{'GDP':>8}{'impact':>8}{'destroyed':>11}",
    ]
    for player in PLAYERS:
        results = against_random(trainer, player, episodes)
        (mean, margin), (gdp, impact, destroyed) = interval(results[:, 0]), results[:, 1:4].mean(0)
        lines.append(f"{player:10}{f'{mean:,.0f} +/- {margin:,.0f}':>17}{gdp:8.1f}{impact:8.1f}{destroyed:11.1f}")
    return "\n".join(lines)


def _policy(trainer: Trainer, env: Any, seat: int, player: str) -> Callable[[Any, Array], Any]:
    if player == "random":
        rng = np.random.default_rng(seat)
        return lambda observation, mask: (mask + rng.random(mask.shape)).argmax(1)
    if player != LEARNER:
        bot, states = env.game.bot(player, seat), [env.batch.state(i) for i in range(env.num_envs)]
        return lambda observation, mask: [bot(None, state)[env.agents[seat]] for state in states]
    actor, generator = trainer.actors[seat], torch.Generator().manual_seed(seat)
    memory = torch.zeros(env.num_envs, trainer.settings.hidden, device=trainer.device)
    never = torch.zeros(env.num_envs, dtype=torch.bool, device=trainer.device)

    def act(observation: Any, mask: Array) -> Array:
        nonlocal memory
        action, _, memory = actor.act(actor.features(observation, mask), memory, never, generator)
        return action.cpu().numpy()

    return act
