"""Play whole episodes. A `Job` holds all that they depend on, so any process gets the same results from it."""

import contextlib
import dataclasses
import importlib
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from playfield._engine.game import Outcome
from playfield._engine.registry import offer_for
from playfield.evaluate.agents import Agent, Player, Seat
from playfield.evaluate.episode import Episode
from playfield.replay import record

_SEAT_STRIDE = 2**40  # between the seeds of the players at one table
REPLAY_SUFFIX = ".replay"


class Result(NamedTuple):
    """How it went for the first seat."""

    seed: int
    total: float
    length: int
    outcome: Outcome
    replay: bytes | None


@dataclasses.dataclass(frozen=True)
class Job:
    env_id: str
    package: str | None  # importing it registers the ID
    params: dict[str, Any]
    players: tuple[Player, ...]  # one, or two for the game's `Contest`
    seeds: range
    recorded: bool = False


def play(job: Job) -> list[Result]:
    with contextlib.closing(make_env(job)) as env:
        return [_episode(job, env, seed) for seed in job.seeds]


def check(job: Job) -> None:
    """Refuse a game that cannot be made, or a player who cannot take its seat, before any episode is played."""
    with contextlib.closing(make_env(job)) as env:
        _agents(job, env, 0)


class _TableSeat(Seat):
    """One seat of a PettingZoo parallel environment."""

    def __init__(self, env: Any, name: str) -> None:
        self.env, self.game, self._name = env, env.game, name
        self.index = env.possible_agents.index(name)

    def spaces(self) -> tuple[Any, Any]:
        return self.env.observation_space(self._name), self.env.action_space(self._name)

    def mask(self) -> Any:
        return self.env.action_masks()[self._name]

    def random(self, seed: int) -> Agent:
        rng = np.random.default_rng(seed)
        return lambda observation, info: self.env.game.random_action(self.env.action_masks(), rng)[self._name]

    def bot(self, name: str, seed: int) -> Agent:
        policy = self.env.game.bot(name, seed)
        return lambda observation, info: policy(observation, self.env.batch.state())[self._name]


def make_env(job: Job) -> Any:
    if job.package:
        importlib.import_module(job.package)
    try:
        if len(job.players) == 1:
            return gymnasium.make(job.env_id, **job.params)
        return offer_for("CONTESTS", job.env_id).make(**{**gymnasium.spec(job.env_id).kwargs, **job.params})
    except ValueError:
        raise
    except TypeError as error:  # Other packages refuse a parameter with this.
        raise ValueError(str(error)) from None


def _agents(job: Job, env: Any, seed: int) -> list[Agent]:
    if len(job.players) == 1:
        return [job.players[0].agent(Seat(env), seed)]
    seats = enumerate(zip(job.players, env.possible_agents, strict=True))
    return [seated(job, env, player, name, seed + i * _SEAT_STRIDE) for i, (player, name) in seats]


def seated(job: Job, env: Any, player: Player, name: str, seed: int) -> Agent:
    """A player who needs flat spaces plays on a flat copy of the game, so the opponent's spaces stay as they are."""
    if not player.flat:
        return player.agent(_TableSeat(env, name), seed)
    copy = make_env(dataclasses.replace(job, params={**job.params, "flat": True}))
    agent, unflatten = player.agent(_TableSeat(copy, name), seed), offer_for("CONTESTS", job.env_id).unflatten

    def act(observation: Any, info: Any) -> Any:
        copy.set_state(env.get_state())
        return unflatten(env.game, name, agent(copy.observe()[name], info))

    return act


def _episode(job: Job, env: Any, seed: int) -> Result:
    agents = _agents(job, env, seed)
    replay: list[bytes] = []
    with _recording(env, job.players, replay) if job.recorded else contextlib.nullcontext(env) as played:
        episode = Episode(played, seed)
        episode.play(agents)
    assert episode.outcome is not None
    return Result(seed, episode.total, episode.length, episode.outcome, replay[0] if replay else None)


@contextlib.contextmanager
def _recording(env: Any, players: tuple[Player, ...], replays: list[bytes]) -> Iterator[Any]:
    """The replay comes back as bytes, because a worker may not share the caller's disk."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"episode{REPLAY_SUFFIX}")
        yield record(env, path, players=[player.name for player in players])
        replays.append(path.read_bytes())
