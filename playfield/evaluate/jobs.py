"""Play whole episodes. A `Job` holds all that they depend on, so any process gets the same results from it."""

import contextlib
import dataclasses
import importlib
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium

from playfield._engine.candidates import CANDIDATES
from playfield._engine.game import Outcome
from playfield._engine.registry import IDS, offer_for
from playfield.evaluate.episode import Episode, closing_all
from playfield.players.called import Called
from playfield.players.chat import SeatedChat
from playfield.players.player import Agent, Player
from playfield.players.programs import connections_in
from playfield.replay import record
from playfield.replay.format import SUFFIX

_SEAT_STRIDE = 2**40  # between the seeds of the players at one table
LineUp = tuple[Player, ...]  # one player, or two for the game's `Contest`


class Conduct(NamedTuple):
    """What an outside bot did wrong in one episode."""

    faults: Counter[str]
    forfeit: str | None  # the reason


class Result(NamedTuple):
    """How it went for the first seat."""

    seed: int
    total: float
    length: int
    outcome: Outcome
    conduct: tuple[Conduct | None, ...]  # of each player (None unless it is a bot), then of the bots among opponents
    replay: bytes | None
    measures: dict[str, float]  # see `Game.measures`
    usage: dict[str, Counter[str]]  # of each language model at the table; see `chat.USAGE`


@dataclasses.dataclass(frozen=True)
class Job:
    env_id: str
    package: str | None  # importing it registers the ID
    params: dict[str, Any]
    players: LineUp
    seeds: range
    recorded: bool = False


def play(job: Job) -> Iterator[Result]:
    if job.package:
        importlib.import_module(job.package)
    with Table(job.env_id, job.params) as table:
        for seed in job.seeds:
            yield table.play(job.players, seed, job.recorded)


class Table(contextlib.ExitStack):
    """A game for any line-ups and seeds. Each form of it that they need is built once."""

    def __init__(self, env_id: str, params: Mapping[str, Any]) -> None:
        super().__init__()
        self._env_id, self._params = env_id, params
        self._envs: dict[tuple[int, bool], Any] = {}

    def check(self, players: LineUp) -> bool:
        """Refuse a game that cannot be made, or a player who cannot take its seat. Returns whether a model plays."""
        agents = self._agents(players, 0)
        closing_all(agents).close()
        return bool(self._chats(self._env(players), agents))

    def play(self, players: LineUp, seed: int, recorded: bool) -> Result:
        env, agents = self._env(players), self._agents(players, seed)
        episode, replay = _recorded(env, players, agents, seed) if recorded else (_played(env, agents, seed), None)
        assert episode.outcome is not None
        opponents = connections_in(env).values() if self._env_id in IDS else ()
        conduct = tuple(map(_conduct, [*agents, *opponents]))
        usage: dict[str, Counter[str]] = {}
        for chat in self._chats(env, agents):
            usage.setdefault(chat.player.name, Counter()).update(chat.usage)
        return Result(seed, episode.total, episode.length, episode.outcome, conduct, replay, episode.measures, usage)

    def _chats(self, env: Any, agents: list[Agent]) -> list[SeatedChat]:
        opponents = env.unwrapped.batch.seating.at(0).values() if self._env_id in IDS else ()
        seated = [*(getattr(agent, "seated", None) for agent in agents), *opponents]
        return [each for each in seated if isinstance(each, SeatedChat)]

    def _env(self, players: LineUp) -> Any:
        """A Gymnasium environment for one player, and a PettingZoo one for two."""
        seats = len(players)
        chooses = str(self._params.get("flat")).strip().lower() == CANDIDATES
        # Candidates would narrow the moves of a script, so they are for the user's own code alone.
        flat = players[0].flat or (chooses and not isinstance(players[0], Called))
        flat &= seats == 1 and self._env_id in IDS
        if (seats, flat) not in self._envs:
            env = make(self._env_id, {**self._params, "flat": True} if flat else self._params, seats)
            self._envs[seats, flat] = self.enter_context(contextlib.closing(env))
        return self._envs[seats, flat]

    def _agents(self, players: LineUp, seed: int) -> list[Agent]:
        env = self._env(players)
        return [player.agent(env, seed + seat * _SEAT_STRIDE, seat) for seat, player in enumerate(players)]


def _played(env: Any, agents: list[Agent], seed: int) -> Episode:
    episode = Episode(env, seed)
    episode.play(agents)
    return episode


def _recorded(env: Any, players: LineUp, agents: list[Agent], seed: int) -> tuple[Episode, bytes]:
    """The replay comes back as bytes, because a worker may not share the caller's disk."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"episode{SUFFIX}")
        try:
            return _played(record(env, path, [player.name for player in players]), agents, seed), path.read_bytes()
        finally:  # An unfinished recording would otherwise be saved later, when its folder is gone.
            for recorder in env.unwrapped.batch.recorders:
                recorder.close()


def make(env_id: str, params: Mapping[str, Any], seats: int = 1) -> Any:
    try:
        if seats == 1:
            return gymnasium.make(env_id, **params)
        return offer_for("CONTESTS", env_id).make(**{**gymnasium.spec(env_id).kwargs, **params})
    except ValueError:
        raise
    except (TypeError, KeyError, AssertionError, ImportError) as error:  # Other packages refuse with these.
        raise ValueError(f"cannot make {env_id}: {error}") from None


def _conduct(agent: Any) -> Conduct | None:
    return Conduct(agent.faults, agent.forfeit) if hasattr(agent, "faults") else None
