"""Play seeds that training never saw, with trained, random or scripted players in the seats."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch

from eco_civ.moves import write_mask
from eco_civ.offers import SELF_PLAY, STANDING
from eco_civ.state import action_count
from playfield.envs import Batch
from playfield.evaluate import intervals
from playfield.kernels import Array
from playfield.learn import TrainedPolicy, checkpoints
from playfield.players import Seat, player_for

RESULTS = ("return", *STANDING, "equality")
Player = checkpoints.Checkpoint | str  # a run's network for the seat, or a scripted player's name


class Arena(NamedTuple):
    """A run's game, on the seeds from 0."""

    run: checkpoints.Checkpoint
    episodes: int
    threads: int = 1

    def play(self, players: Sequence[Player]) -> Array:
        """`RESULTS` by (episode, seat, result)."""
        form = {"num_threads": self.threads, "autoreset_mode": "Disabled", "copy": False, "mask_in_info": False}
        envs = SELF_PLAY[self.run.record["env_id"]](self.episodes, **self.run.params, **form)
        envs.reset(seed=0)
        policies = {agent: _policy(envs.batch, seat, players[seat]) for seat, agent in enumerate(envs.agents)}
        returns, states = np.zeros((len(players), self.episodes)), envs.batch.states
        while not (states.clock["terminated"] | states.clock["truncated"]).all():
            rewards = envs.step({agent: policy() for agent, policy in policies.items()})[1]
            returns += [*rewards.values()]
        envs.close()
        standing = [states.players[key] for key in STANDING]
        return np.dstack([returns.T, *standing, states.group["equality"][:, None].repeat(len(players), 1)])

    def against(self, player: Player, others: Player) -> tuple[Array, Array]:
        """`RESULTS` by (episode, result), of the player and of the others. The player takes each seat in turn."""
        own = np.eye(len(self.run.sides), dtype=bool)
        results = np.stack([self.play([player if mine else others for mine in row]) for row in own], 1)
        return results[:, own].mean(1), results[:, ~own].mean(1)

    def among_themselves(self, player: Player) -> dict[str, float | None]:
        """A seat's mean `RESULTS` with this player in every seat. Where no project was finished, none has a share."""
        means = dict(zip(RESULTS, self.play([player] * len(self.run.sides)).mean((0, 1)).tolist(), strict=True))
        projects = means["eco_projects"] + means["destructive_projects"]
        return means | {"destructive_share": means["destructive_projects"] / projects if projects else None}


def interval(values: Sequence[float] | Array) -> tuple[float, float]:
    """The mean, and half the width of its 95% Student interval, which is NaN for one value."""
    mean = intervals.mean(np.asarray(values).tolist())
    return mean["value"], np.nan if mean["high"] is None else mean["high"] - mean["value"]


def with_interval(values: Sequence[float] | Array, form: str) -> str:
    return " +/- ".join(format(each, form) for each in interval(values) if not np.isnan(each))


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
