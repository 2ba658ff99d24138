"""The loop of training: play a rollout on a batch, and let each side learn from it."""

import json
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from playfield._engine.encoder import Encoded, Encoder
from playfield._engine.layout import Array
from playfield._engine.offers import Training
from playfield.learn.players import NamedPlayer
from playfield.learn.ppo.learner import Learner
from playfield.learn.ppo.lineups import Lineups
from playfield.learn.ppo.pool import Pool
from playfield.learn.ppo.tally import Tally
from playfield.learn.seats import SeatedBatch, places_of
from playfield.players.checkpoints import Checkpoint, prefix_of, prefixed, under
from playfield.players.flat import encoder_for, rows_of
from playfield.players.networks.actor_critic import ActorCritic
from playfield.players.settings import Settings

IN_PLAY = "play/"  # what the names of the arrays of the games in progress begin with
_NEVER = 1e18  # a cut that no episode reaches, even when it is shared out among the games


class Episode(NamedTuple):
    """How a finished game went for one of the learner's seats. `total` has no shaping in it."""

    side: str
    total: float
    result: str | None


class Report(NamedTuple):
    losses: dict[str, dict[str, float]]  # by side
    episodes: list[Episode]
    columns: dict[str, dict[str, float]]  # the game's own figures, by side


class Trainer:
    """PPO on `envs`, a flat batch without autoreset, which it resets with `seed`.

    The learner plays every seat, but in the games that `Lineups` gives to the `opponents` or to the pool. There it
    takes one of `own_seats`, by default of all.
    """

    def __init__(
        self,
        envs: Any,
        offer: Training,
        settings: Settings,
        seed: int,
        device: str = "cpu",
        opponents: Sequence[NamedPlayer] = (),
        own_seats: Sequence[int] | None = None,
    ) -> None:
        self.seated = seated = SeatedBatch(envs)
        self._offer, self._settings, self.updates = offer, settings, 0
        self._seed = seed
        self.generator = torch.Generator().manual_seed(seed % 2**63)
        self._rng = rng = np.random.default_rng(seed)
        self.seconds: dict[str, float] = defaultdict(float)  # of CPU time, by part of the loop
        self.encoders = [encoder_for(offer, seated.game, seat) for seat in seated.seats]
        self._check()
        np.empty(2**25 - 2**16, np.uint8)  # Once glibc has freed this, it keeps each update's tensors for the next.
        seated.reset(seed)
        self.lineups = Lineups(settings, seated, opponents, seated.seats if own_seats is None else own_seats, rng)
        # A side's rows are those of its first seat, in the games where the learner has it, then those of the next.
        self._rows: dict[str, list[tuple[Encoder, Array]]] = {}
        for encoder in self.encoders:
            if len(games := np.flatnonzero(self.lineups.learning[:, encoder.seat])):
                self._rows.setdefault(encoder.side, []).append((encoder, games))
        self._places = {side: places_of(rows) for side, rows in self._rows.items()}
        self.learners: dict[str, Learner] = {}
        for index, (side, rows) in enumerate(self._rows.items()):
            network = ActorCritic(offer, rows[0][0], settings, seed + index).to(device)
            self.learners[side] = Learner(network, settings, self._inputs(side), self.generator)
        if self.lineups.pooled.any():
            networks = {side: learner.network for side, learner in self.learners.items()}
            self.lineups.pool = Pool(networks, self.encoders, settings, rng, self.generator)
        self._returns = np.zeros(self.lineups.learning.shape)
        # Games that last to `max_steps` would stay in step, and each update would see one phase of the game alone.
        longest = (seated.game.max_steps or _NEVER) if settings.stagger else _NEVER
        self._cuts = np.arange(1, seated.size + 1) / seated.size * longest
        columns = offer.columns(seated.game) if offer.columns else ()
        self._tally = Tally(columns, seated.size, [encoder.side for encoder in self.encoders]) if columns else None

    def advance(self, spent: float = 0.0) -> Report:
        """One rollout and one update, with this share of the budget `spent`."""
        settings, episodes, self._clock = self._settings, [], time.process_time()
        for step in range(settings.n_steps):
            self._choose(step)
            episodes += self._play(step, spent)
        losses = {}
        for side, learner in self.learners.items():
            last_values = learner.values(self._inputs(side), self.seated.steps[self._places[side][0]] == 0)
            losses[side] = learner.update(last_values, spent)
        self.updates += 1
        if self.lineups.pool and self.updates % settings.pool_every == 0:
            self.lineups.pool.add()
        self._spend("update")
        return Report(losses, episodes, self._tally.take() if self._tally else {})

    def refresh(self) -> None:
        """Take up the games as they stand, after `set_state`."""
        self.seated.refresh()

    def state(self) -> dict[str, Array]:
        """A copy of all that training goes on from. Another package's games have no snapshots, and are left out."""
        arrays = self._learnt()
        if self.lineups.pool:
            arrays |= prefixed("pool/", self.lineups.pool.state())
        return arrays | prefixed(IN_PLAY, self._play_state() if self.seated.batch else {})

    def load_state(self, arrays: Mapping[str, Array]) -> None:
        """Raises RuntimeError or KeyError if it does not fit. If it has no games, the present ones go on."""
        for side, learner in self.learners.items():
            own = under(prefix_of(side, list(self.learners)), arrays)
            learner.network.load_weights(own)
            learner.load_state(own)
        if self.lineups.pool:
            self.lineups.pool.load_state(under("pool/", arrays))
        if play := under(IN_PLAY, arrays):
            self._load_play_state(play)

    def checkpoint(self, env_id: str, params: Mapping[str, Any]) -> Checkpoint:
        """A copy of the networks, which is a player. `env_id` and `params` are those of the games."""
        settings = vars(self._settings) | {"model": self._offer.name}
        record: dict[str, Any] = {"env_id": env_id, "game": self.seated.game.name, "params": dict(params)}
        record |= {"settings": settings, "sides": list(self.learners), "seed": self._seed}
        record["steps_done"] = self.updates * self.seated.size * self._settings.n_steps
        return Checkpoint(record, self._learnt(), self._settings.network)

    def _learnt(self) -> dict[str, Array]:
        arrays: dict[str, Array] = {}
        for side, learner in self.learners.items():
            arrays |= prefixed(prefix_of(side, list(self.learners)), learner.network.weights() | learner.state())
        return arrays

    def _in_play(self) -> dict[str, Array]:
        """The live arrays that follow the games in progress."""
        arrays = {"returns": self._returns, "cuts": self._cuts, **self.lineups.in_play()}
        if self._tally:
            arrays["sums"] = self._tally.sums
        for side, learner in self.learners.items():
            arrays |= {f"memory/{side}": learner.memory, f"discounted/{side}": learner.discounted}
        return arrays

    def _play_state(self) -> dict[str, Array]:
        snapshots = self.seated.envs.unwrapped.get_state()
        arrays = {name: live.copy() for name, live in self._in_play().items()}
        arrays["games"] = np.frombuffer(b"".join(snapshots), np.uint8)
        arrays["sizes"] = np.array([len(snapshot) for snapshot in snapshots])
        arrays["generator"] = self.generator.get_state().numpy()
        arrays["rng"] = np.frombuffer(json.dumps(self._rng.bit_generator.state).encode(), np.uint8)
        for index, opponent in enumerate(self.lineups.opponents):
            arrays |= prefixed(f"opponent/{index}/", opponent.state())
        return arrays

    def _load_play_state(self, arrays: Mapping[str, Array]) -> None:
        """What a run of an earlier release does not hold stays as it is in a new one."""
        games = np.split(arrays["games"], np.cumsum(arrays["sizes"])[:-1])
        self.seated.envs.unwrapped.set_state([game.tobytes() for game in games])
        self.refresh()
        for name, live in self._in_play().items():
            live[...] = arrays.get(name, live)
        self.generator.set_state(torch.tensor(arrays["generator"], dtype=torch.uint8))
        if "rng" in arrays:
            self._rng.bit_generator.state = json.loads(arrays["rng"].tobytes())
        for index, opponent in enumerate(self.lineups.opponents):
            opponent.load_state(under(f"opponent/{index}/", arrays))

    def _choose(self, step: int) -> None:
        for side, learner in self.learners.items():
            rollout, (games, seats) = learner.rollout, self._places[side]
            self._inputs(side, {key: array[step] for key, array in rollout.inputs.items()})
            rollout.playing[step] = ~self._out()[games, seats]
            self._spend("encoder")
            choices = learner.act(step, self.seated.steps[games] == 0)
            self.seated.choose_all(self._rows[side], choices)
            self._spend("forward")

    def _play(self, step: int, spent: float) -> list[Episode]:
        """One step of the learner, which is `interval` steps of the game. Those after a game's end change nothing."""
        shaping = self._settings.shaping_at(spent)
        seated, before, rewards = self.seated, self._potential(shaping), np.zeros(self._returns.shape)
        playing = self.lineups.learning & ~self._out()
        for phase in range(self._settings.interval):
            for encoder in self.encoders if phase == 1 else ():
                seated.actions[encoder.seat][:] = encoder.idle()
            if self.lineups.act():
                self._spend("opponents")
            paid, terminated, truncated = seated.step()
            if self._tally:
                self._tally.note_step(seated.batch.states, playing)
                playing &= ~(terminated | truncated)[:, None]
            rewards += paid
            self._spend("game")
        self._returns += rewards
        if limit := self._settings.reward_clip:
            rewards = rewards.clip(-limit, limit)
        rewards += self._potential(shaping) - before
        if self._settings.team:
            rewards[:] = rewards.mean(1, keepdims=True)
        finished, out = terminated | truncated, self._out()
        if spent < self._settings.free_losses and not self._settings.self_play:
            # Otherwise the discount pays a learner that mostly loses for dragging its games out, and it never attacks.
            np.maximum(rewards, 0, out=rewards, where=terminated[:, None] | out)
        over = finished | (seated.steps >= self._cuts)
        cut = over & ~(terminated if self._settings.bootstrap else finished)
        for side, learner in self.learners.items():
            rollout, (games, seats) = learner.rollout, self._places[side]
            rollout.rewards[step], rollout.ended[step] = rewards[games, seats], over[games] | out[games, seats]
            rollout.cut[step] = cut[games] & ~out[games, seats]
            if len(rows := np.flatnonzero(rollout.cut[step])):
                final = rows_of(self._inputs(side), rows)
                rollout.final_values[step, rows] = learner.values(final, np.zeros(len(rows), np.bool_), rows)
        episodes = self._restart(over, finished) if over.any() else []
        self._spend("game")
        return episodes

    def _restart(self, over: Array, finished: Array) -> list[Episode]:
        seated, episodes = self.seated, []
        # Counting the first episodes that end before their cuts would favour the short ones.
        counted = finished & (self._cuts >= (seated.game.max_steps or 0))
        for game in np.flatnonzero(over).tolist():
            for seat in np.flatnonzero(self.lineups.learning[game]).tolist():
                side, totals = self.encoders[seat].side, self._returns[game]
                if counted[game]:
                    episodes.append(Episode(side, float(totals[seat]), seated.result(game, seat)))
                self.lineups.draw(game, side, _score(episodes[-1], totals) if counted[game] else None)
        self._returns[over] = 0
        self._cuts[over] = _NEVER
        if self._tally:
            self._tally.note_ends(seated.batch.states, over, self.lineups.learning & counted[:, None])
        seated.reset(chosen=over)
        return episodes

    def _inputs(self, side: str, into: Encoded | None = None) -> Encoded:
        return self.seated.inputs(self._rows[side], True, into)

    def _out(self) -> Array:
        out = np.zeros(self.lineups.learning.shape, np.bool_)
        for encoder in self.encoders:
            if (found := encoder.is_out(self.seated.batch)) is not None:
                out[:, encoder.seat] = found
        return out

    def _potential(self, shaping: float) -> Any:
        if not (shaping and self._offer.progress):
            return 0.0
        found = self._offer.progress(self.seated.game, self.seated.batch.states)
        return shaping * np.reshape(found, (self.seated.size, -1))[:, : len(self.encoders)]

    def _check(self) -> None:
        settings, game = self._settings, self.seated.game
        if self._offer.check:
            self._offer.check(game)
        if settings.team and len(self.encoders) == 1:
            raise ValueError("a team needs several seats: add --self-play")
        if settings.shaping and self._offer.progress is None:
            raise ValueError(f"shaping must be 0: {game.name} has no measure of progress")
        if settings.interval > 1 or settings.idle_bias:
            try:
                self.encoders[0].idle()
            except NotImplementedError as error:
                raise ValueError(f"interval must be 1 and idle_bias 0: {error}") from None

    def _spend(self, part: str) -> None:
        before, self._clock = self._clock, time.process_time()
        self.seconds[part] += self._clock - before


def _score(episode: Episode, totals: Array) -> float:
    """From 0 to 1. Where a game has no winner, it is a win to earn more than the table's mean."""
    by_result: dict[str | None, float] = {"win": 1, "draw": 0.5, "loss": 0}
    return by_result.get(episode.result, (1 + np.sign(episode.total - totals.mean())) / 2)
