"""A checkpoint as a player: one forward pass for a whole batch, without PyTorch where its network allows."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces

from playfield._engine.encoder import Encoded, Encoder
from playfield._engine.layout import Array
from playfield._engine.offers import Training
from playfield._util.extras import require
from playfield.players.checkpoints import Checkpoint, under
from playfield.players.flat import FlatEncoder, choice_counts, encoder_for, rows_of
from playfield.players.scorer import scores
from playfield.players.settings import idle_logits, training_for

Forward = Callable[[Encoded, Array, Array], tuple[Array, Array]]  # (inputs, memory, fresh) -> outputs, memory


def misfit(checkpoint: Checkpoint) -> ValueError:
    record = checkpoint.record
    params = ", ".join(f"{name}={value!r}" for name, value in record["params"].items())
    return ValueError(
        f"the checkpoint does not fit this game or seat: it was trained on {record['env_id']}"
        + (f" with {params}" if params else "")
    )


class TrainedPolicy:
    """Plays one seat of `game`. An `encoder` takes the place of the one that the checkpoint's game offers."""

    def __init__(self, checkpoint: Checkpoint, game: Any, seat: int = 0, encoder: Encoder | None = None) -> None:
        self._arguments, self.settings = (checkpoint, game, seat, encoder), checkpoint.settings
        offer = training_for(checkpoint.record["env_id"], self.settings.model)
        if encoder is None and game.name not in (checkpoint.record["game"], *offer.also_plays):
            raise misfit(checkpoint)
        self.encoder = encoder = encoder or encoder_for(offer, game, seat)
        try:
            weights = checkpoint.weights(encoder.side)
            self._forward, width = _forward(checkpoint, weights, offer, encoder)
            self._spread = np.exp(weights["log_std"]) if isinstance(encoder.choices, spaces.Box) else None
        except (RuntimeError, KeyError):
            raise misfit(checkpoint) from None
        self.memory = np.zeros((0, width), np.float32)  # of a recurrent network: a row for each game

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments, {"memory": self.memory}

    def act(
        self, batch: Any, observation: Any = None, mask: Array | None = None, games: Any = slice(None), rng: Any = None
    ) -> Array:
        """The seat's flat action in each of the batch's `games`. Only a dense network needs `observation`.

        Without `rng`, a game's draws follow from its own random stream and its clock, which stay as they are.
        """
        encoder, steps = self.encoder, batch.states.clock["steps"]
        games = np.arange(batch.size)[games]
        due = steps[games] % self.settings.interval == 0
        actions = np.zeros(0) if due.all() else np.repeat([encoder.idle()], len(games), 0)
        if not due.any():
            return actions
        given = {"mask": mask} if isinstance(encoder, FlatEncoder) else {}
        encoded, games = encoder.encode(batch, observation, **given), games[due]
        encoded = encoded if len(games) == batch.size else rows_of(encoded, games)
        rng = rng or _GameDraws(batch.states.rng[games], steps[games], encoder.seat)
        chosen = encoder.decode(encoded, self.choose(encoded, rng, games, steps[games] == 0))
        if due.all():
            return chosen
        actions[due] = chosen
        return actions

    def choose(self, encoded: Encoded, rng: Any, games: Array | None = None, fresh: Array | None = None) -> Array:
        """A choice for each row. A recurrent network keeps a memory for each of `games`, and wipes it if `fresh`."""
        space, rows = self.encoder.choices, len(encoded[next(iter(self.encoder.shapes))])
        games = np.arange(rows) if games is None else games
        if (missing := games[-1] + 1 - len(self.memory)) > 0:
            self.memory = np.pad(self.memory, [(0, missing), (0, 0)])
        fresh = np.zeros(rows, np.bool_) if fresh is None else fresh
        outputs, self.memory[games] = self._forward(encoded, self.memory[games], fresh)
        if self._spread is not None:
            drawn = outputs if self.settings.greedy else rng.normal(outputs, self._spread)
            return np.clip(drawn.reshape(rows, *space.shape), space.low, space.high).astype(space.dtype)
        if not self.settings.greedy:
            outputs = outputs + rng.gumbel(size=outputs.shape)
        if "mask" in encoded:
            outputs = np.where(encoded["mask"], outputs, -np.inf)
        if isinstance(space, spaces.Discrete):
            return outputs.argmax(1)
        parts = np.split(outputs, np.cumsum(choice_counts(space))[:-1], 1)
        return np.stack([part.argmax(1) for part in parts], 1).reshape(rows, *space.shape)


def _forward(checkpoint: Checkpoint, weights: Encoded, offer: Training, encoder: Encoder) -> tuple[Forward, int]:
    """The network as a function of arrays, and the width of its memory."""
    settings, scored = checkpoint.settings, not (offer.network or isinstance(encoder, FlatEncoder))
    checkpoint.require_network()
    if (in_numpy := scores if scored else offer.forward) and not settings.network:
        own, bias = under("body.", weights), idle_logits(encoder, settings)
        blank = {key: np.zeros((1, *shape), np.float32) for key, shape in encoder.shapes.items()}
        try:
            (in_numpy(own, blank | {"mask": np.ones((1, len(bias)), np.bool_)}) + bias).reshape(bias.shape)
        except ValueError as error:
            raise RuntimeError from error
        return lambda inputs, memory, fresh: (in_numpy(own, inputs) + bias, memory), 0

    require("train", "torch")
    import torch

    from playfield.players.networks.actor_critic import ActorCritic, torch_threads

    network = ActorCritic(offer, encoder, settings).eval()
    network.load_weights(weights)

    def forward(inputs: Encoded, memory: Array, fresh: Array) -> tuple[Array, Array]:
        with torch.inference_mode(), torch_threads(1):
            outputs, _, after = network(network.tensors(inputs), network.tensor(memory), network.tensor(fresh[None]))
        return outputs.numpy(), after.numpy()

    return forward, network.memory


class _GameDraws:
    """Two methods of NumPy's generator, whose row for each game is a SplitMix64 hash of that game's own numbers."""

    _GOLDEN, _FIRST, _SECOND = np.array([0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB], np.uint64)

    def __init__(self, streams: Array, steps: Array, seat: int) -> None:
        low, high = np.ascontiguousarray(streams).view(np.uint64).T
        self._keys = self._mixed(low ^ self._mixed(high + (steps * 64 + seat).astype(np.uint64) * self._GOLDEN))

    def gumbel(self, size: tuple[int, int]) -> Array:
        return -np.log(-np.log(self._uniform(size[1])))

    def normal(self, means: Array, spread: Array) -> Array:
        radius, angle = np.split(self._uniform(2 * means.shape[1]), 2, 1)
        return means + spread * np.sqrt(-2 * np.log(radius)) * np.cos(2 * np.pi * angle)

    def _uniform(self, count: int) -> Array:
        bits = self._mixed(self._keys[:, None] + np.arange((count + 1) // 2, dtype=np.uint64) * self._GOLDEN)
        return ((bits.view(np.uint32)[:, :count] >> 9).astype(np.float32) + 0.5) * 2.0**-23

    def _mixed(self, bits: Array) -> Array:
        bits = (bits ^ (bits >> 30)) * self._FIRST
        bits = (bits ^ (bits >> 27)) * self._SECOND
        return bits ^ (bits >> 31)
