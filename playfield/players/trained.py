"""A checkpoint as a player: one forward pass for a whole batch, without PyTorch where its network allows."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces

from playfield._engine.encoder import Encoded, Encoder
from playfield._engine.layout import Array
from playfield._engine.notes import Note
from playfield._engine.offers import Training
from playfield._engine.seats import GameDraws, Seat, Seated
from playfield._util.extras import require
from playfield.players.checkpoints import Checkpoint, under
from playfield.players.flat import FlatEncoder, ForeignGame, choice_counts, encoder_for, rows_of
from playfield.players.opinions import Units, weighed
from playfield.players.player import FIRST_GAME, Agent, Player, action_of, is_ours
from playfield.players.scorer import scores, values
from playfield.players.settings import idle_logits, training_for

# (inputs, memory, fresh, whether the values are wanted) -> outputs, values if it has them, memory
Forward = Callable[[Encoded, Array, Array, bool], tuple[Array, Array | None, Array]]


def misfit(checkpoint: Checkpoint) -> ValueError:
    record = checkpoint.record
    params = ", ".join(f"{name}={value!r}" for name, value in record["params"].items())
    return ValueError(
        f"the checkpoint does not fit this game or seat: it was trained on {record['env_id']}"
        + (f" with {params}" if params else "")
    )


class TrainedPolicy:
    """A checkpoint as the player of one seat in a whole batch. An `encoder` replaces the one that the game offers."""

    def __init__(self, checkpoint: Checkpoint, game: Any, seat: int = 0, encoder: Encoder | None = None) -> None:
        self.checkpoint, self.settings = checkpoint, checkpoint.settings
        self._arguments = checkpoint, game, seat, encoder
        self._offer = offer = training_for(checkpoint.record["env_id"], self.settings.model)
        if encoder is None and game.name not in (checkpoint.record["game"], *offer.also_plays):
            raise misfit(checkpoint)
        flat = checkpoint.params.get("flat") if self.settings.network else None  # Ours scale either form.
        self.encoder = encoder = encoder or encoder_for(offer, game, seat, flat)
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
        self,
        batch: Any,
        observation: Any = None,
        mask: Array | None = None,
        games: Any = slice(None),
        rng: Any = None,
        annotate: Callable[[Note], None] | None = None,
    ) -> Array:
        """The seat's flat action in each of the batch's `games`. Only a dense network needs `observation`.

        Without `rng`, a game's draws follow from its own random stream and its clock, which stay as they are.
        In a batch of one game, `annotate` is told what the network thinks.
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
        if annotate:
            annotate(self._note(batch, encoded, steps == 0))
        rng = rng or GameDraws(batch.states, games, encoder.seat)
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
        outputs, _, self.memory[games] = self._forward(encoded, self.memory[games], fresh, False)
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

    def _note(self, batch: Any, encoded: Encoded, fresh: Array) -> Note:
        """From a pass of its own, so that a recorded game goes as it would without."""
        encoder = self.encoder
        outputs, found, _ = self._forward(encoded | encoder.for_critic(batch), self.memory, fresh, True)
        options = weighed(encoder, encoded, outputs[0])
        if found is None or not self.checkpoint.record["steps_done"]:  # Imitation trains no critic.
            return Note(None, options)
        (gain, offset, shaping), progress = self._units, self._offer.progress
        made = np.ravel(progress(encoder.game, batch.states))[encoder.seat] if shaping and progress else 0
        return Note(gain * found.item() + offset + shaping * made, options)

    @functools.cached_property
    def _units(self) -> Units:
        return Units.of(self.checkpoint, self.encoder.side)


def _forward(checkpoint: Checkpoint, weights: Encoded, offer: Training, encoder: Encoder) -> tuple[Forward, int]:
    """The network as a function of arrays, and the width of its memory."""
    settings, scored = checkpoint.settings, not (offer.network or isinstance(encoder, FlatEncoder))
    checkpoint.require_network()
    if (in_numpy := scores if scored else offer.forward) and not settings.network:
        bias = idle_logits(encoder, settings)
        # In this order, a product with a layer's transpose is quicker.
        own = {name: np.asfortranarray(array) for name, array in under("body.", weights).items()}
        blank = {key: np.zeros((1, *shape), np.float32) for key, shape in encoder.shapes.items()}
        try:
            (in_numpy(own, blank | {"mask": np.ones((1, len(bias)), np.bool_)}) + bias).reshape(bias.shape)
        except ValueError as error:
            raise RuntimeError from error

        def plain(inputs: Encoded, memory: Array, fresh: Array, judged: bool) -> tuple[Array, Array | None, Array]:
            found = values(own, inputs, encoder.critic_shapes) if judged and scored else None
            return in_numpy(own, inputs) + bias, found, memory

        return plain, 0

    require("train", "torch")
    import torch

    from playfield.players.networks.actor_critic import ActorCritic, torch_threads

    network = ActorCritic(offer, encoder, settings).eval()
    network.load_weights(weights)

    def forward(inputs: Encoded, memory: Array, fresh: Array, judged: bool) -> tuple[Array, Array | None, Array]:
        with torch.inference_mode(), torch_threads(1):
            outputs, found, after = network(network.tensors(inputs), *map(network.tensor, (memory, fresh[None])))
        return outputs.numpy(), None if found is None else found.numpy(), after.numpy()

    return forward, network.memory


class Trained(Player):
    """`memory` is that with which a recurrent network goes on, with a row for each game."""

    checkpoint: Checkpoint
    flat = True

    def __init__(self, checkpoint: Checkpoint, name: str | None = None, memory: Array | None = None) -> None:
        super().__init__(name or "a checkpoint", name or checkpoint)
        self.checkpoint, self.memory = checkpoint, memory

    def to_pickle(self) -> dict[str, Any]:
        """The weights go with it, since the file may change."""
        own = {name: getattr(self.checkpoint, name) for name in ("record", "arrays", "network")}
        return {"name": self.name, "checkpoint": own}

    def policy(self, game: Any, seat: int) -> TrainedPolicy:
        try:
            return TrainedPolicy(self.checkpoint, game, seat)
        except ValueError as error:
            raise ValueError(f"{self.name}: {error}") from None

    def seated(self, seat: Seat, seed: int | None) -> "_SeatedPolicy":
        return _SeatedPolicy(self, seat, seed)

    def agent(self, env: Any, seed: int, seat: int = 0) -> Agent:
        """A network that reads the environment's own form reads the observation that it is given."""
        if is_ours(env):
            seated = self.seated(Seat(env.unwrapped.batch, seat), seed)
            own = seated.seat.is_native(seated.seat.flat_form)
            return lambda observation, info: action_of(
                seated.moves(FIRST_GAME, _batch_of_one(observation) if own else None), seated.seat
            )
        game = ForeignGame(env.spec.id if env.spec else "", env.observation_space, env.action_space)
        policy, rng = self.policy(game, 0), np.random.default_rng(seed)

        def act(observation: Any, info: Any) -> Any:
            action = policy.choose(policy.encoder.encode(None, _batch_of_one(observation)), rng)[0]
            return action if np.ndim(action) else int(action)

        return act


class _SeatedPolicy(Seated):
    def __init__(self, player: Trained, seat: Seat, seed: int | None) -> None:
        super().__init__(seat, seed)
        try:
            view, index = seat.view(seat.flat_form)
        except ValueError:
            raise ValueError(f"{player.name}: {misfit(player.checkpoint)}") from None
        self.policy = player.policy(view.game, index)
        self.kept = self.policy.memory = np.zeros((seat.size, self.policy.memory.shape[1]), np.float32)
        if player.memory is not None:
            self.kept[: len(player.memory)] = player.memory[: seat.size]

    def moves(self, games: Array, observations: Any = None) -> Array:
        seat, form = self.seat, self.seat.flat_form
        if observations is None and self.policy.encoder.reads_observation:
            observations = seat.observations(form)
        annotate = seat.annotate if seat.batch.recorders else None
        actions = self.policy.act(seat.view(form)[0], observations, games=games, rng=self.rng, annotate=annotate)
        return actions.reshape(len(games), -1)


def _batch_of_one(observation: Any) -> Any:
    if isinstance(observation, dict):
        return {key: _batch_of_one(inner) for key, inner in observation.items()}
    return np.asarray(observation)[None]
