"""A batch as its players use it: observations, actions and rewards by seat, whether it has one seat or several."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode

from playfield._engine.encoder import Encoded, Encoder
from playfield._engine.layout import Array
from playfield._engine.offers import Training
from playfield._engine.registry import IDS
from playfield.envs.making import make_vec
from playfield.players.flat import ForeignGame

Seats = Sequence[tuple[Encoder, Array]]  # some seats of one side, each with some games in ascending order


def places_of(seats: Seats) -> tuple[Array, Array]:
    """The game and the seat of each row."""
    numbers = [np.full(len(games), encoder.seat) for encoder, games in seats]
    return np.concatenate([games for _, games in seats]), np.concatenate(numbers)


def batch_of(env_id: str, size: int, params: Mapping[str, Any], every_seat: Training | None = None) -> Any:
    """A flat batch whose finished games wait to be reset. With `every_seat`, it is that offer's self-play batch."""
    mode = {"autoreset_mode": AutoresetMode.DISABLED}
    if every_seat and not every_seat.self_play:
        raise ValueError(f"{env_id} has no seat for an opponent")
    if env_id not in IDS:
        own = {name: value for name, value in params.items() if name not in ("flat", "num_threads")}
        try:
            return gymnasium.make_vec(env_id, size, "sync", mode, **own)
        except TypeError as error:  # Other packages refuse a parameter with this.
            raise ValueError(f"cannot make {env_id}: {error}") from None
    params = {"flat": True, "mask_in_info": False, **params, **mode, "copy": False}  # Nobody reads `info`.
    if every_seat and every_seat.self_play:
        return every_seat.self_play(size, **{**gymnasium.spec(env_id).kwargs, **params})
    return make_vec(env_id, size, **params)


class SeatedBatch:
    """`envs` comes from `batch_of`, and may be wrapped. Arrays with two axes are by game and seat."""

    def __init__(self, envs: Any) -> None:
        bare = envs.unwrapped
        self.envs, self.size = envs, envs.num_envs
        self.batch: Any = getattr(bare, "batch", None)  # None for another package's environment
        if self.batch is None:
            self.game: Any = ForeignGame(bare.envs[0].spec.id, envs.single_observation_space, envs.single_action_space)
        else:
            self.game = bare.game
        self.seats = range(len(self.game.agents) or 1)
        by_seat = [self.game.seat_space(seat) for seat in self.seats]
        self.actions = [np.zeros((self.size, *space.shape), space.dtype) for space in by_seat]  # for `step`
        self.steps = np.zeros(self.size, np.int64)  # of each game's episode
        # Whether anyone reads the observations. A wrapper may, unless it says otherwise.
        self._observing = self.batch is None or getattr(envs, "reads_observation", envs is not bare)
        self._encoded: dict[Any, Encoded] = {}

    def reset(self, seed: int | None = None, chosen: Array | None = None) -> None:
        options = None if chosen is None else {"reset_mask": chosen}
        self._see(self.envs.reset(seed=seed, options=options)[0])
        self.steps[slice(None) if chosen is None else chosen] = 0

    def refresh(self) -> None:
        """Take up the games as they stand, after `set_state`."""
        self._see(self.envs.unwrapped.observe())
        self.steps[:] = self.batch.states.clock["steps"]

    def observation(self, seat: int) -> Any:
        if not self._observing:
            self._observing, self._observations = True, self.envs.unwrapped.observe()
        return self.game.of_seat(seat, self._observations)

    def encoded(self, encoder: Encoder) -> Encoded:
        """Encoders of one kind share the work."""
        key = type(encoder), encoder.seat, *encoder.shapes.values()
        if key not in self._encoded:
            seen = self.observation(encoder.seat) if encoder.reads_observation else None
            self._encoded[key] = encoder.encode(self.batch, seen)
        return self._encoded[key]

    def inputs(self, seats: Seats, critic: bool = False, into: Encoded | None = None) -> Encoded:
        """What a network reads, with a row for each of these seats' games."""
        parts = []
        for encoder, games in seats:
            encoded = self.encoded(encoder) | (encoder.for_critic(self.batch) if critic else {})
            keys = [key for key in (*encoder.shapes, *encoder.critic_shapes, "mask") if key in encoded]
            chosen = slice(games[0], games[-1] + 1) if games[-1] - games[0] < len(games) else games
            parts.append({key: encoded[key][chosen] for key in keys})
        outs: Mapping[str, Any] = into or dict.fromkeys(parts[0])
        return {
            key: np.concatenate([part[key] for part in parts], out=out, casting="unsafe") for key, out in outs.items()
        }

    def choose_all(self, seats: Seats, choices: Array) -> None:
        """`choices` has the rows of `inputs`."""
        for encoder, games in seats:
            self.choose(encoder, games, choices[: len(games)])
            choices = choices[len(games) :]

    def choose(self, encoder: Encoder, games: Any, choices: Array) -> None:
        """Note the seat's choices in these games as its next actions."""
        space, rows = encoder.choices, _Rows(self.encoded(encoder), games)
        choices = choices.reshape(-1, *space.shape)
        choices = choices.clip(space.low, space.high) if isinstance(space, spaces.Box) else choices
        self.actions[encoder.seat][games] = encoder.decode(rows, choices)

    def step(self) -> tuple[Array, Array, Array]:
        """Play `actions`. Returns the rewards, and which games are terminated and which truncated."""
        agents = self.game.agents
        actions = dict(zip(agents, self.actions, strict=True)) if agents else self.actions[0]
        with contextlib.nullcontext() if self._observing else self._unobserved():
            observations, rewards, terminated, truncated, _ = self.envs.step(actions)
        self._see(observations)
        self.steps += 1
        return np.stack([self.game.of_seat(seat, rewards) for seat in self.seats], 1), terminated, truncated

    def result(self, game: int, seat: int) -> str | None:
        """Whether the seat has won, lost or drawn a finished game; None where there is no winner."""
        return self.batch and self.batch.game_at(game).outcome(self.batch.state(game), seat).result

    @contextlib.contextmanager
    def _unobserved(self) -> Iterator[None]:
        self.batch.io.observing[0] = False
        try:
            yield
        finally:
            self.batch.io.observing[0] = True

    def _see(self, observations: Any) -> None:
        self._observations = observations
        self._encoded.clear()


class _Rows(dict[str, Array]):
    """Some games' rows of each array, copied when they are first read. Decoding reads few of the arrays."""

    def __init__(self, encoded: Encoded, games: Any) -> None:
        self._encoded, self._games = encoded, games

    def __missing__(self, key: str) -> Array:
        return self.setdefault(key, self._encoded[key][self._games])
