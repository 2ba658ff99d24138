"""Play seeds that training never saw, with trained, random or scripted players in the seats."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from eco_civ.config import BOTS
from eco_civ.moves import write_mask
from eco_civ.offers import SELF_PLAY, STANDING
from eco_civ.state import action_count
from playfield.envs import Batch
from playfield.evaluate import intervals
from playfield.kernels import Array
from playfield.learn import TrainedPolicy, checkpoints
from playfield.players import Seat, player_for

LEARNER = "mappo"
PLAYERS = (LEARNER, *BOTS)
RESULTS = ("return", *STANDING, "equality")
Run = checkpoints.Checkpoint
Player = Run | str  # a run's network for the seat, or a scripted player's name


def play(run: Run, players: Sequence[Player], episodes: int) -> Array:
    """The run's game with these players, on the seeds from 0. Returns `RESULTS` by (episode, seat, result)."""
    make = SELF_PLAY[run.record["env_id"]]
    envs = make(episodes, **run.params, num_threads=1, autoreset_mode="Disabled", copy=False, mask_in_info=False)
    envs.reset(seed=0)
    policies = {agent: _policy(envs.batch, seat, players[seat]) for seat, agent in enumerate(envs.agents)}
    returns, over, states = np.zeros((len(players), episodes)), np.zeros(episodes, bool), envs.batch.states
    while not over.all():
        _, rewards, terminated, truncated, _ = envs.step({agent: policy() for agent, policy in policies.items()})
        returns += [*rewards.values()]
        over = terminated | truncated
    envs.close()
    standing = [states.players[key] for key in STANDING]
    return np.dstack([returns.T, *standing, states.group["equality"][:, None].repeat(len(players), 1)])


def against(run: Run, player: Player, others: Player, episodes: int) -> tuple[Array, Array]:
    """`RESULTS` by (episode, result), of the player and of the others. The player takes each seat in turn."""
    own = np.eye(len(run.sides), dtype=bool)
    results = np.stack([play(run, [player if mine else others for mine in row], episodes) for row in own], 1)
    return results[:, own].mean(1), results[:, ~own].mean(1)


def among_themselves(run: Run, player: Player, episodes: int) -> dict[str, Any]:
    """A seat's mean `RESULTS` with this player in every seat. Where no project was finished, none has a share."""
    results = play(run, [player] * len(run.sides), episodes)
    means = dict(zip(RESULTS, results.mean((0, 1)).tolist(), strict=True))
    projects = means["eco_projects"] + means["destructive_projects"]
    return means | {"destructive_share": means["destructive_projects"] / projects if projects else None}


def interval(values: Any) -> tuple[float, float]:
    """The mean, and half the width of its 95% Student interval, which is NaN for one value."""
    mean = intervals.mean(np.asarray(values).tolist())
    return mean["value"], np.nan if mean["high"] is None else mean["high"] - mean["value"]


def comparison(run: Run, episodes: int) -> str:
    lines = [
        f"Against random players on {episodes} unseen seeds, in every seat, with 95% intervals:",
        f"{'player':12}{'return':>17}{'GDP':>8}{'impact':>8}{'destroyed':>11}",
    ]
    for name in PLAYERS:
        results = against(run, run if name == LEARNER else name, "random", episodes)[0]
        (mean, margin), (gdp, impact, destroyed) = interval(results[:, 0]), results[:, 1:4].mean(0)
        lines.append(f"{name:12}{f'{mean:,.0f} +/- {margin:,.0f}':>17}{gdp:8.1f}{impact:8.1f}{destroyed:11.1f}")
    return "\n".join(lines)


def _policy(batch: Batch, seat: int, player: Player) -> Callable[[], Array]:
    rng = np.random.default_rng(seat)

    def any_legal() -> Array:
        mask = batch.rows_of(write_mask, action_count(batch.game.config), np.int8, seat)
        return (mask + rng.random(mask.shape)).argmax(1)

    if isinstance(player, str):
        script = player_for(player).seated(Seat(batch, seat), seat)
        return any_legal if player == "random" else lambda: script.moves(np.arange(batch.size))[:, 0]
    policy, draws = TrainedPolicy(player, batch.game, seat), _TorchDraws(seat)
    return lambda: policy.act(batch, rng=draws)


class _TorchDraws:
    """The noise by which `torch.multinomial` draws, so that a run's scores are the same in every release."""

    def __init__(self, seed: int) -> None:
        self._generator = torch.Generator().manual_seed(seed)

    def gumbel(self, size: tuple[int, int]) -> Array:
        return -torch.empty(size).exponential_(generator=self._generator).log().numpy()
