"""One run of PPO on one seed: its budget, its scores and its record. It writes no file."""

import contextlib
import math
import platform
import time
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np
import torch

from playfield._engine.registry import IDS
from playfield._util.version import __version__
from playfield.learn.players import PlayerMaker, batch_player
from playfield.learn.ppo.trainer import Report, Trainer
from playfield.learn.runs import curves, validation
from playfield.learn.runs.plans import Plan, game_of
from playfield.learn.runs.seeds import first_training_seed
from playfield.learn.seats import SeatedBatch, batch_of
from playfield.players import checkpoints
from playfield.players.checkpoints import Checkpoint
from playfield.players.flat import encoder_for
from playfield.players.networks.actor_critic import torch_threads
from playfield.players.settings import Settings, training_for
from playfield.players.trained import misfit

SAVE_SECONDS = 60
_LIBRARIES = ("gymnasium", "numpy", "numba", "torch")


class Update(NamedTuple):
    row: curves.Row | None  # of the curve
    save: Checkpoint | None = None
    keep: bool = False  # whether the save is one of those that the setting `keep` counts


class Machine(NamedTuple):
    """What a run is given besides its plan."""

    threads: int = 1
    device: str = "cpu"
    players: PlayerMaker = batch_player


@contextlib.contextmanager
def opened(plan: Plan, machine: Machine) -> Iterator["Run"]:
    if machine.device == "cuda" and not torch.cuda.is_available():
        raise ValueError("PyTorch finds no CUDA device")
    settings, offer = plan.settings, training_for(plan.env_id, plan.settings.model)
    params = {"num_threads": machine.threads, **plan.params}
    envs = batch_of(plan.env_id, settings.n_envs, params, offer if settings.self_play or settings.opponents else None)
    with contextlib.closing(envs), torch_threads(machine.threads):
        yield Run(plan, envs, machine)


class Run:
    def __init__(self, plan: Plan, envs: Any, machine: Machine) -> None:
        self._plan, self._machine, settings = plan, machine, plan.settings
        self._offer = training_for(plan.env_id, settings.model)
        self._before: dict[str, Any] = plan.resumed.record if plan.resumed else {"steps_done": 0, "cpu_seconds": 0}
        self.steps: int = self._before["steps_done"]
        self._seconds: float = self._before["cpu_seconds"]
        kept = ("best", "scores", "imitation")
        self._notes: dict[str, Any] = {name: self._before[name] for name in kept if name in self._before}
        self._rows = curves.as_rows(self._before, plan.resumed.arrays["curve"]) if plan.resumed else []
        self._game = game_of(plan.env_id, plan.params) if plan.env_id in IDS else None
        seed, seated = first_training_seed(plan.seed, self.steps), SeatedBatch(envs)
        own = self._own_seats(seated)
        others = [seat for seat in seated.seats if own != [seat]]
        opponents = [machine.players(name, seated, others, seed + i + 1) for i, name in enumerate(settings.opponents)]
        self.trainer = Trainer(envs, self._offer, settings, seed, machine.device, opponents, own)
        self.trainer.updates = len(self._rows)
        self._scored = bool(settings.eval_every or validation.unseen_maps(plan.env_id, plan.params))
        if plan.resumed:
            self._restore(plan.resumed)
        else:
            self._begin()
        if settings.eval_opponents and not self._scored:
            raise ValueError("--eval-opponent needs --eval-every")
        if self._scored:
            list(validation.matches(self.checkpoint(), self._offer, machine.players))

    def updates(self) -> Iterator[Update]:
        """Train to the end of the budget. The first and the last update come with a save."""
        settings, saved_at = self._plan.settings, time.monotonic()
        yield Update(None, self.checkpoint())
        while (spent := settings.share_spent(self.steps, self._seconds)) < 1:
            began, before = time.process_time(), self.steps
            row = self._row(self.trainer.advance(spent), time.process_time() - began)
            last = settings.share_spent(self.steps, self._seconds) == 1
            every = settings.eval_every or math.inf
            if scored := self.steps // every > before // every or (last and self._scored):
                row |= self._score()
            if last or scored or not np.isfinite([*row.values()]).all() or time.monotonic() - saved_at > SAVE_SECONDS:
                yield Update(row, self.checkpoint(), last or scored or not settings.eval_every)
                saved_at = time.monotonic()
            else:
                yield Update(row)

    def checkpoint(self) -> Checkpoint:
        """All that `resume.npz` holds."""
        plan, before, arrays = self._plan, self._before, self.trainer.state()
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise ValueError(f"training diverged, so {plan.folder} stays as it was: lower learning_rate")
        columns, arrays["curve"] = curves.as_array(self._rows)
        spent = self.trainer.seconds
        record: dict[str, Any] = {
            "env_id": plan.env_id,
            "game": self.trainer.seated.game.name,
            "sides": list(self.trainer.learners),
            "params": plan.params,
            "all_params": self._game.params() if self._game else plan.params,
            "algorithm": "PPO",
            "settings": vars(plan.settings),
            "earlier_settings": self._earlier_settings(),
            **{name: given for name in ("init", "clone") if (given := before.get(name, getattr(plan, name)))},
            "seed": plan.seed,
            "first_game_seeds": [
                *before.get("first_game_seeds", ()),
                first_training_seed(plan.seed, before["steps_done"]),
            ],
            "steps_done": self.steps,
            "cpu_seconds": math.ceil(self._seconds * 1000) / 1000,
            "cpu_shares": {part: round(seconds / sum(spent.values()), 3) for part, seconds in spent.items()},
            **self._notes,
            "threads": self._machine.threads,
            "device": self._machine.device,
            "versions": {"playfield": __version__, "python": platform.python_version()}
            | {name: version(name) for name in _LIBRARIES},
            "curve_columns": columns,
        }
        return Checkpoint(record, arrays, plan.settings.network)

    def _row(self, report: Report, seconds: float) -> curves.Row:
        """The first side's figures have the plain names."""
        settings = self._plan.settings
        self.steps, self._seconds = self.steps + settings.n_envs * settings.n_steps, self._seconds + seconds
        row = {"steps": self.steps, "cpu_seconds": round(self._seconds, 3)}
        row["steps_per_second"] = round(settings.n_envs * settings.n_steps / max(seconds, 1e-9))
        for index, (side, losses) in enumerate(report.losses.items()):
            own = [episode for episode in report.episodes if episode.side == side]
            figures: curves.Row = {"episodes": len(own), "wins": sum(episode.result == "win" for episode in own)}
            figures |= {"mean_return": np.mean([episode.total for episode in own]).item()} if own else {}
            figures |= {name: float(f"{value:.5g}") for name, value in losses.items()}
            row |= {f"{side}: {name}" if index else name: value for name, value in figures.items()}
        self._rows.append(row)
        return row

    def _score(self) -> dict[str, float]:
        found = validation.scores_of(self.checkpoint(), self._offer, self._machine.players)
        self._notes["scores"] = {name.removeprefix("score: "): value for name, value in found.items()}
        if self._plan.settings.keep and validation.merit(found) >= self._notes.get("best", {}).get("score", -math.inf):
            self._notes["best"] = {"steps": self.steps, "score": validation.merit(found)}
        return found

    def _own_seats(self, seated: SeatedBatch) -> list[int]:
        """The seats that are like the one which the ID gives its caller."""
        if len(seated.seats) == 1:
            return [0]
        own, encoders = (
            encoder_for(self._offer, self._game, 0),
            [encoder_for(self._offer, seated.game, s) for s in seated.seats],
        )
        alike = [each for each in encoders if each.choices == own.choices]
        seats = [each.seat for each in [each for each in alike if each.side == own.side] or alike]
        if self._plan.settings.self_play:
            return seats or list(seated.seats)
        if not seats:
            raise ValueError(
                f"in {self._plan.env_id} the learner plays every side, so there is no seat for an opponent"
            )
        return seats

    def _begin(self) -> None:
        plan, trainer = self._plan, self.trainer
        if plan.init:
            first = checkpoints.load(plan.init)
            try:
                if first.record["game"] not in (trainer.seated.game.name, *self._offer.also_plays):
                    raise KeyError
                for side, learner in trainer.learners.items():
                    learner.network.load_weights(first.weights(side))
            except (RuntimeError, KeyError):
                raise ValueError(f"{plan.init}: {misfit(first)}") from None
        if plan.clone:
            from playfield.learn.imitation.cloning import imitate  # It needs the replays' package, and so pygame.

            self._notes["imitation"] = imitate(plan.clone, trainer, self._offer, plan.settings)
        if trainer.lineups.pool:
            trainer.lineups.pool.load_state({})

    def _restore(self, saved: Checkpoint) -> None:
        try:
            self.trainer.load_state(saved.arrays)
        except (RuntimeError, KeyError):
            raise ValueError(f"cannot resume {self._plan.folder}: its weights do not fit this network") from None

    def _earlier_settings(self) -> list[dict[str, Any]]:
        """For each resumption that changed settings: its step, and the values that they had until then."""
        before, now = self._before, vars(self._plan.settings)
        then = vars(Settings.build(before["settings"])) if "settings" in before else now
        replaced = {name: value for name, value in then.items() if value != now[name]}
        latest = [{"until_step": before["steps_done"], **replaced}] if replaced else []
        return [*before.get("earlier_settings", ()), *latest]
