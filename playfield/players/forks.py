"""Copies of a position, for a planner: what lies behind `fork` and `playout`. `docs/planning.md` is the manual."""

import copy
import secrets
import weakref
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from playfield._engine import limits
from playfield._engine.batch import Batch
from playfield._engine.game import Game
from playfield._engine.layout import NO_LIMIT, Array
from playfield._engine.playouts import actions_by, play_out
from playfield._engine.scripts import Script
from playfield._engine.seats import Seat, Seated
from playfield._engine.table import Form
from playfield._util.params import checked_seed, flag, integer, refused
from playfield.envs.base import metadata
from playfield.envs.vector import GameVectorEnv
from playfield.players.names import player_for
from playfield.players.player import Player


class SeatFutures:
    """The forks of a game whose caller has every seat, from one of those seats. Other players have the rest."""

    def __init__(self, envs: GameVectorEnv, seat: int, others: Mapping[int, Player]) -> None:
        self.envs, self.batch, self.num_envs, self.seat = envs, envs.batch, envs.num_envs, seat
        self.agent, self.get_state, self.close = envs.agents[seat], envs.get_state, envs.close
        self._players = others
        self.others = {index: player.seated(Seat(envs.batch, index), None) for index, player in others.items()}

    def __reduce__(self) -> tuple[Any, ...]:
        """In a copy, the other players start afresh."""
        return type(self), (self.envs, self.seat, self._players)

    def step(self, actions: Any) -> tuple[Any, Array, Array, Array, dict[str, Any]]:
        others = {self.envs.agents[seat]: actions_by(player) for seat, player in self.others.items()}
        observations, rewards, terminated, truncated, infos = self.envs.step(others | {self.agent: actions})
        return observations[self.agent], rewards[self.agent], terminated, truncated, infos.get(self.agent, {})

    def playout(self, player: Any, steps: int | None = None) -> Array:
        return playout(self.batch, player, steps, self.others)[self.agent]

    def copy_games(self, source: Any, target: Any) -> None:
        pairs = self.batch.copy_games(source, target)
        for player in self.others.values():
            player.copy_memories(player, *pairs)

    def observe(self) -> Any:
        return self.envs.observe()[self.agent]

    def action_masks(self) -> Any:
        return self.envs.action_masks()[self.agent]


Futures = GameVectorEnv | SeatFutures


class _Origin(NamedTuple):
    """What a batch was last forked from. While that stays the same, nothing needs to be compared."""

    position: tuple[Any, ...]
    opponents: Any  # as they were given
    seat: int  # the planner's number in the batch


_origins: "weakref.WeakKeyDictionary[Batch, _Origin]" = weakref.WeakKeyDictionary()


class Position:
    """One game of a batch, from any of its seats. With `flat`, its forks have that form, and no masks in `info`."""

    def __init__(self, batch: Batch, seat: int, index: int = 0, flat: Form | None = None) -> None:
        self.batch, self.seat, self.index, self.game = batch, seat, index, batch.game_at(index)
        self._flat = self.game.config.flat if flat is None else flat
        own = {name: batch.settings[name] for name in ("copy", "vector", "mask_in_info", "candidates")}
        self._settings = own if flat is None else {"mask_in_info": False}

    def fork(
        self,
        num_envs: int | None = None,
        *,
        seed: int | None = None,
        reveal: bool = False,
        opponents: Any = None,
        out: Futures | None = None,
        num_threads: int | None = None,
    ) -> Futures:
        """See `EnvBase.fork`."""
        self.batch.require_started()
        if seed is not None:
            seed = checked_seed(seed)
        elif not reveal:
            seed = secrets.randbits(128)
        reveal = flag("reveal", reveal)
        if out is None:
            out = self._new(integer(1, limits.MAX_GAMES)("num_envs", num_envs), opponents, num_threads)
        else:
            self._require_alike(out, num_envs, opponents)
        out.batch.fork_from(self.batch, self.index, None if reveal else _origins[out.batch].seat, seed)
        games = np.arange(out.num_envs)
        for player in out.others.values() if isinstance(out, SeatFutures) else ():
            player.copy_memories(None, games, games)
        return out

    def _new(self, size: int, opponents: Any, num_threads: int | None) -> Futures:
        game, seat, others = self._seating(opponents)
        twin = object.__new__(type(game))  # Its action space draws by itself, and `Batch.refit` alters it alone.
        vars(twin).update(vars(game), action_space=copy.deepcopy(game.action_space))
        vector_class = _vector_class(type(game), self.batch.__class__)  # An opponent's batch is a proxy.
        envs = vector_class.over(twin, size, num_threads=num_threads, **self._settings)
        self._note_origin(envs.batch, opponents, seat)
        return SeatFutures(envs, seat, others) if others else envs

    def _seating(self, opponents: Any) -> tuple[Game, int, dict[int, Player]]:
        """The game of the forks, the planner's seat in it, and who has the caller's other seats there."""
        game, seat = self.game.planning_view(self.seat, self._flat)
        others: dict[int, Player] = {}
        if opponents is not None and game.agents:
            seats = [index for index in range(len(game.agents)) if index != seat]
            given = opponents if isinstance(opponents, list | tuple) else [opponents] * len(seats)
            if len(given) != len(seats):
                raise refused("opponents", f"one for all, or a list of {len(seats)}", opponents)
            others = dict(zip(seats, map(player_for, given), strict=True))
        elif opponents is not None:
            if game.seat_count == 1:
                raise ValueError(f"opponents cannot be given: {game.name} has none here")
            game = game.with_params({"opponents": opponents})
        for player in (*getattr(game, "seated", ()), *others.values()):
            if not player.can_be_forked:
                raise ValueError(f"the opponent {player.name!r:.80} cannot be copied: give fork() other opponents=")
        return game, seat, others

    def _require_alike(self, out: Futures, size: int | None, opponents: Any) -> None:
        if not isinstance(out, Futures) or out.batch not in _origins or out.batch is self.batch:
            raise refused("out", "another batch, which an earlier fork() returned", out)
        if size is not None and size != out.num_envs:
            raise ValueError(f"out has {out.num_envs} games, not {size!r:.40}")
        origin = _origins[out.batch]
        opponents = origin.opponents if opponents is None else opponents
        if origin.position == self._key(out.batch) and opponents is origin.opponents:
            return
        game, seat, others = self._seating(opponents)
        alike = _makeup(game) == _makeup(out.batch.game) and not out.batch.parameters.own
        if others or isinstance(out, SeatFutures):
            alike = alike and (seat, opponents) == (origin.seat, origin.opponents)
        if not (alike and self._settings.items() <= out.batch.settings.items()):
            raise ValueError("out is unlike this game in its parameters, seat or opponents: fork without out=")
        self._note_origin(out.batch, opponents, seat)

    def _note_origin(self, fork: Batch, opponents: Any, seat: int) -> None:
        _origins[fork] = _Origin(self._key(fork), opponents, seat)

    def _key(self, fork: Batch) -> tuple[Any, ...]:
        return self.game, self.game.config, self.seat, self._flat, fork.game.config, len(fork.parameters.own)


def playout(
    batch: Batch, player: Any, steps: int | None, seated: Mapping[int, Seated] | None = None, plan: Array | None = None
) -> Any:
    """See `GameVectorEnv.playout`. Those who are `seated` keep their seats, and a script begins with the `plan`."""
    batch.require_started()
    game, seated = batch.game, dict(seated or {})
    if steps is None and game.max_steps is None:
        raise ValueError("playout needs steps here: with max_steps=None a game may never end")
    steps = NO_LIMIT if steps is None else integer(0, NO_LIMIT)("steps", steps)
    seats = [seat for seat in range(len(game.agents) or 1) if seat not in seated]
    if game.agents and isinstance(player, Mapping):
        if player.keys() != {game.agents[seat] for seat in seats}:
            raise refused("player", f"one for all, or a dict with the keys {list(game.agents)}", player)
        players = [player_for(player[game.agents[seat]]) for seat in seats]
    else:
        players = [player_for(player)] * len(seats)
    fresh = {seat: each.seated(Seat(batch, seat), None) for seat, each in zip(seats, players, strict=True)}
    games = np.arange(batch.size)
    try:
        for each in fresh.values():
            each.copy_memories(None, games, games)
            if plan is not None and isinstance(each, Script):
                each.kept[:] = plan
        totals = play_out(batch, [each for _, each in sorted((seated | fresh).items())], steps)
    finally:
        for each in fresh.values():
            each.end(games)
    return game.by_seat(lambda seat: totals[:, seat].copy())


def _makeup(game: Game) -> tuple[Any, ...]:
    """Equal for two games that play alike. An object of the user's counts by its identity."""
    given: Sequence[Any] = [getattr(game, "reward_fn", None), *(each.given for each in getattr(game, "seated", ()))]
    return type(game), game.agents, game.params(), [each if isinstance(each, str) else id(each) for each in given]


def _vector_class(game_class: type[Game], batch_class: type[Batch]) -> type[GameVectorEnv]:
    """The game's own class for batches. A game that has none gets a plain one."""
    classes = [GameVectorEnv]
    for each in classes:
        if getattr(each, "game_class", None) is game_class:
            return each
        classes += each.__subclasses__()
    own = {"game_class": game_class, "batch_class": batch_class, "metadata": metadata(render_fps=1)}
    return type(f"{game_class.__name__}VectorEnv", (GameVectorEnv,), own)
