"""What evaluations and tournaments share: line-ups of players, each playing the same seeds."""

import contextlib
import dataclasses
import gzip
import hashlib
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import gymnasium

from playfield._engine.registry import IDS
from playfield._util.files import replacing
from playfield._util.params import integer
from playfield._util.version import __version__
from playfield.evaluate.cluster import play_on_ray
from playfield.evaluate.jobs import Job, LineUp, Result, Table
from playfield.evaluate.paid import Ledger
from playfield.learn.runs.seeds import EVALUATION
from playfield.players.player import Player
from playfield.replay.format import SUFFIX

REPORT_VERSION = 2
_EPISODES_A_JOB = 10


@dataclasses.dataclass(frozen=True)
class EvaluationPlan:
    env_id: str
    params: dict[str, Any]
    episodes: int
    ray: str | None = None  # an address, or "local"
    replays: Path | None = None  # a folder for them
    first_seed: int = EVALUATION.start
    ledger: Ledger = dataclasses.field(default_factory=Ledger)  # for the episodes of language models

    def __post_init__(self) -> None:
        integer(1, len(EVALUATION))("episodes", self.episodes)
        if self.replays and self.env_id not in IDS:
            raise ValueError(f"{self.env_id} is not one of Playfield's games, so it has no replays")

    @property
    def seeds(self) -> range:
        return range(self.first_seed, self.first_seed + self.episodes)

    def new_to(self, players: Iterable[Player]) -> Self:
        """This plan on the first seeds in a row of which no player has imitated one."""
        records = (player.checkpoint.seen for player in players if player.checkpoint)
        first = self.first_seed
        for seed in sorted(seed for seen in records if seen for seed in seen.seeds):
            if first <= seed < first + self.episodes:
                first = seed + 1
        if first + self.episodes > EVALUATION.stop:
            raise ValueError(f"the agents imitated the evaluation's seeds, and {self.episodes:,} in a row are not left")
        return dataclasses.replace(self, first_seed=first)

    def heading(self) -> dict[str, Any]:
        return {
            "version": REPORT_VERSION,
            "playfield": __version__,
            "env_id": self.env_id,
            "params": self.params,
            "first_seed": self.first_seed,
            "episodes": self.episodes,
            **({"usage": self.ledger.usage} if self.ledger.usage else {}),
        }

    def play(self, line_ups: Sequence[LineUp]) -> list[list[Result]]:
        """Each line-up's episodes, in the order of their seeds."""
        # What an agent or Ray prints must not get into the report.
        with Table(self.env_id, self.params) as table, contextlib.redirect_stdout(sys.stderr):
            paid = [table.check(players) for players in line_ups]
            free = [players for players, is_paid in zip(line_ups, paid, strict=True) if not is_paid]
            if self.replays:
                self.replays.mkdir(parents=True, exist_ok=True)
            recorded = bool(self.replays)
            here = (table.play(players, seed, recorded) for players in free for seed in self.seeds)
            jobs = self._jobs(free, _EPISODES_A_JOB, recorded)
            with contextlib.closing(play_on_ray(jobs, self.ray) if self.ray else here) as played:
                return [
                    self._paid(players) if is_paid else [self._kept(next(played), players) for _ in self.seeds]
                    for players, is_paid in zip(line_ups, paid, strict=True)
                ]

    def _paid(self, players: LineUp) -> list[Result]:
        """They are always recorded, so that a command which goes on may ask for the replays of earlier ones."""
        return self.ledger.play(self._jobs([players], 1, True), lambda result: self._kept(result, players))

    def _jobs(self, line_ups: Sequence[LineUp], size: int, recorded: bool) -> list[Job]:
        entry_point = gymnasium.spec(self.env_id).entry_point
        package = IDS.get(self.env_id) or (entry_point.split(":")[0] if isinstance(entry_point, str) else None)
        parts = [self.seeds[start : start + size] for start in range(0, self.episodes, size)]
        return [Job(self.env_id, package, self.params, each, seeds, recorded) for each in line_ups for seeds in parts]

    def _kept(self, episode: Result, players: LineUp) -> Result:
        """Write the episode's replay, if it has one, and drop it from memory.

        The name ends in a digest of the contents. So no game takes another's place, and none is saved twice.
        """
        if self.replays and episode.replay:
            names = "-v-".join(re.sub(r"\W+", "_", player.label).strip("_")[-25:] for player in players)
            digest = hashlib.sha256(gzip.decompress(episode.replay)).hexdigest()[:12]
            path = self.replays / f"{names}-{episode.seed}-{digest}{SUFFIX}"
            if not path.exists():
                with replacing(path) as draft:
                    draft.write_bytes(episode.replay)
        return episode._replace(replay=None)
