"""A checkpoint's network, playing one game at a time."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from gymnasium import Space, spaces

from playfield._engine.game import Game
from playfield._engine.layout import Array
from playfield._engine.offers import Board
from playfield.learn.checkpoints import Checkpoint
from playfield.learn.networks import Network, choice_counts
from playfield.learn.settings import Settings, training_for


def network_for(env_id: str, game: Game, observations: Space[Any], actions: Space[Any], settings: Settings) -> Network:
    board = training_for(env_id).board
    return Network(observations, actions, settings, board(game) if board else None)


def weights_in(checkpoint: Checkpoint) -> dict[str, torch.Tensor]:
    """The network's `state_dict`."""
    arrays = checkpoint.arrays.items()
    return {name: torch.tensor(array) for name, array in arrays if name.startswith("body.")}


@contextlib.contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """Sums are rounded differently on each number of threads."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def misfit(checkpoint: Checkpoint) -> ValueError:
    record = checkpoint.record
    return ValueError(
        f"the checkpoint does not fit this game or seat: it was trained on {record['env_id']} with "
        + ", ".join(f"{name}={value!r}" for name, value in record["params"].items())
    )


class TrainedPolicy:
    """The spaces are the flat ones of one seat of the game of this name, and `idle` gives that seat's empty action."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        game: str,
        board: Board | None,
        observations: Space[Any],
        actions: Any,
        idle: Callable[[], Any],
    ) -> None:
        self._settings, self._actions, self._idle = checkpoint.settings, actions, idle
        if checkpoint.record["game"] != game:
            raise misfit(checkpoint)
        try:
            with torch.random.fork_rng([]):  # The first weights are drawn from the caller's generator.
                self._network = Network(observations, actions, self._settings, board)
            self._network.load_state_dict(weights_in(checkpoint))
            self._spread = np.exp(checkpoint.arrays["log_std"]) if isinstance(actions, spaces.Box) else None
        except (RuntimeError, KeyError):
            raise misfit(checkpoint) from None
        if self._settings.idle_bias:
            self._network.favour(idle(), actions, self._settings.idle_bias)

    def act(self, step: int, observation: Any, mask: Callable[[], Array | None], rng: np.random.Generator) -> Any:
        """The action for an episode's step number `step`."""
        if step % self._settings.interval:
            return self._idle()
        with torch.inference_mode(), torch_threads(1):
            scores = self._network(_batch_of_one(observation))[0, :-1].numpy()
        space, greedy = self._actions, self._settings.greedy
        if self._spread is not None:
            drawn = scores if greedy else rng.normal(scores, self._spread)
            return np.clip(drawn.reshape(space.shape), space.low, space.high).astype(space.dtype)
        if not greedy:
            scores = scores + rng.gumbel(size=len(scores))
        allowed = mask()
        if allowed is not None:
            scores = np.where(np.ravel(allowed), scores, -np.inf)
        picks = [int(part.argmax()) for part in np.split(scores, np.cumsum(choice_counts(space))[:-1])]
        return picks[0] if isinstance(space, spaces.Discrete) else np.reshape(picks, space.shape)


def _batch_of_one(observation: Any) -> Any:
    if isinstance(observation, dict):
        return {key: _batch_of_one(inner) for key, inner in observation.items()}
    return torch.from_numpy(np.array(observation, np.float32, ndmin=1))[None]
