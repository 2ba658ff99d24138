"""What evaluations and tournaments share: line-ups of players, each playing the same seeds."""

import contextlib
import dataclasses
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gymnasium

from playfield._engine.registry import IDS
from playfield._util.files import replacing
from playfield._util.params import integer
from playfield._util.version import __version__
from playfield.evaluate.agents import Player
from playfield.evaluate.cluster import play_on_ray
from playfield.evaluate.jobs import REPLAY_SUFFIX, Job, Result, check, play
from playfield.learn.runs import seeds

REPORT_VERSION = 1
_EPISODES_A_JOB = 10


@dataclasses.dataclass(frozen=True)
class EvaluationPlan:
    env_id: str
    params: dict[str, Any]
    episodes: int
    ray: str | None = None  # an address, or "local"
    replays: Path | None = None  # a folder for them

    def __post_init__(self) -> None:
        integer(1, seeds.MAX_EPISODES)("episodes", self.episodes)
        if self.replays and self.env_id not in IDS:
            raise ValueError(f"{self.env_id} is not one of Playfield's games, so it has no replays")

    def heading(self) -> dict[str, Any]:
        return {
            "version": REPORT_VERSION,
            "playfield": __version__,
            "env_id": self.env_id,
            "params": self.params,
            "first_seed": seeds.EVALUATION.start,
            "episodes": self.episodes,
        }

    def play(self, line_ups: Sequence[tuple[Player, ...]]) -> list[list[Result]]:
        """Each line-up's episodes, in the order of their seeds."""
        whole = [self._job(players) for players in line_ups]
        for job in whole:
            check(job)
        if self.replays:
            self.replays.mkdir(parents=True, exist_ok=True)
        starts = range(0, self.episodes, _EPISODES_A_JOB)
        parts = [
            (index, dataclasses.replace(job, seeds=job.seeds[start : start + _EPISODES_A_JOB]))
            for index, job in enumerate(whole)
            for start in starts
        ]
        jobs = [job for _, job in parts]
        results: list[list[Result]] = [[] for _ in whole]
        played = play_on_ray(jobs, self.ray) if self.ray else (play(job) for job in jobs)
        # What an agent or Ray prints must not get into the report.
        with contextlib.closing(played), contextlib.redirect_stdout(sys.stderr):
            for (index, job), found in zip(parts, played, strict=True):
                results[index] += [self._kept(episode, index, job) for episode in found]
        return results

    def _job(self, players: tuple[Player, ...]) -> Job:
        flat = len(players) == 1 and players[0].flat and self.env_id in IDS
        params = {**self.params, "flat": True} if flat else self.params
        entry_point = gymnasium.spec(self.env_id).entry_point
        package = IDS.get(self.env_id) or (entry_point.split(":")[0] if isinstance(entry_point, str) else None)
        return Job(self.env_id, package, params, players, seeds.EVALUATION[: self.episodes], bool(self.replays))

    def _kept(self, episode: Result, index: int, job: Job) -> Result:
        """Write the episode's replay, if it has one, and drop it from memory."""
        if self.replays and episode.replay:
            names = "-v-".join(re.sub(r"\W+", "_", player.name).strip("_")[-60:] for player in job.players)
            with replacing(self.replays / f"{index + 1}-{names}-{episode.seed}{REPLAY_SUFFIX}") as draft:
                draft.write_bytes(episode.replay)
        return episode._replace(replay=None)
