"""One run of PPO on one seed: its budget, its scores and its record. It writes no file."""

import contextlib
import math
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch

from playfield._engine.layout import Array
from playfield._engine.registry import IDS
from playfield.learn.players import NamedPlayer
from playfield.learn.ppo.trainer import IN_PLAY, Report, Trainer
from playfield.learn.runs import curves, validation
from playfield.learn.runs.games import game_of
from playfield.learn.runs.plans import Plan
from playfield.learn.runs.records import Record, first_record, time_spent
from playfield.learn.runs.seeds import first_training_seed
from playfield.learn.seats import SeatedBatch, batch_of
from playfield.players import checkpoints
from playfield.players.checkpoints import Checkpoint
from playfield.players.flat import encoder_for
from playfield.players.networks.actor_critic import torch_threads
from playfield.players.seen import Seen
from playfield.players.settings import training_for
from playfield.players.trained import misfit

SAVE_SECONDS = 60
# The games in progress go on only where these are the same.
_OF_THE_LINEUPS = ("n_envs", "interval", "self_play", "opponents", "opponent_share", "pool_share", "pool_size")


class Update(NamedTuple):
    row: curves.Row | None  # of the curve
    save: Checkpoint | None = None


class Machine(NamedTuple):
    """What a run is given besides its plan. None of it is a setting of the learner."""

    threads: int = 1
    device: str = "cpu"
    save_every: int | None = None  # updates; it saves every minute anyway
    progress: bool = True  # whether a terminal shows a bar


class Progress(NamedTuple):
    """A run between two updates. It is replaced whole, so that an interruption at any time finds one to save."""

    steps: int
    cpu_seconds: float
    rows: tuple[curves.Row, ...]
    arrays: dict[str, Array]
    notes: Record  # the last `scores`, the `best`, the steps that are `kept`, and whether a score is due


@contextlib.contextmanager
def opened(plan: Plan, machine: Machine) -> Iterator["Run"]:
    try:
        torch.zeros(1, device=machine.device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ValueError(f"cannot use the device {machine.device!r}: {str(error).splitlines()[0][:200]}") from None
    settings, offer = plan.settings, training_for(plan.env_id, plan.settings.model)
    params = {"num_threads": machine.threads, **plan.params}
    if not settings.network:
        params["flat"] = "bytes"  # Our networks scale it themselves, and a rollout takes a quarter of the memory.
    envs = batch_of(plan.env_id, settings.n_envs, params, offer if settings.self_play or settings.opponents else None)
    with contextlib.closing(envs), torch_threads(machine.threads):
        yield Run(plan, envs, machine)


class Run:
    def __init__(self, plan: Plan, envs: Any, machine: Machine) -> None:
        self._plan = plan
        self._machine = machine
        settings, saved = plan.settings, plan.resumed
        self._offer = training_for(plan.env_id, settings.model)
        if settings.eval_opponents and not plan.is_scored:
            raise ValueError("--eval-opponent needs --eval-every")
        seed = first_training_seed(plan.seed, saved.record["steps_done"] if saved else 0)
        seated = SeatedBatch(envs)
        own = self._own_seats(seated)
        others = [seat for seat in seated.seats if own != [seat]]
        opponents = [NamedPlayer(name, seated, others, seed + i + 1) for i, name in enumerate(settings.opponents)]
        self.trainer = Trainer(envs, self._offer, settings, seed, machine.device, opponents, own)
        self._record = first_record(plan, self.trainer, None if self._games_go_on() else seed)
        self._record |= {"threads": machine.threads, "device": machine.device}
        self._now = self._restored(saved) if saved else self._begun()
        if plan.best:
            best = Checkpoint(self.checkpoint().record, plan.best.arrays, settings.network)
            merit = validation.merit(validation.scores_of(best))
            self._note(best={"steps": plan.best.record["steps_done"], "score": merit})
        elif plan.is_scored:
            list(validation.matches(self.checkpoint()))

    def updates(self) -> Iterator[Update]:
        """Train to the end of the budget. The first and the last update come with a save."""
        settings, saved_at = self._plan.settings, time.monotonic()
        yield Update(None, self.checkpoint())
        while self._now.notes["score_due"] or self._spent() < 1:
            if not self._now.notes["score_due"]:
                self._advance()
            if scored := self._now.notes["score_due"]:
                self._score()
            row, last = self._now.rows[-1], self._spent() == 1
            counted = self.trainer.updates % (self._machine.save_every or math.inf) == 0
            diverged = not np.isfinite([*row.values()]).all()
            if not (last or scored or counted or diverged or time.monotonic() - saved_at > SAVE_SECONDS):
                yield Update(row)
                continue
            if settings.keep and (scored or not settings.eval_every):
                kept = dict.fromkeys([*self._now.notes.get("kept", ()), self._now.steps])
                self._note(kept=list(kept)[-settings.keep :])
            yield Update(row, self.checkpoint())
            saved_at = time.monotonic()

    def checkpoint(self) -> Checkpoint:
        """All that `resume.npz` holds, as of the last update that has ended."""
        plan, now = self._plan, self._now
        if not all(np.isfinite(array).all() for array in now.arrays.values()):
            raise ValueError(f"training diverged, so {plan.folder} stays as it was: lower learning_rate")
        columns, curve = curves.as_array(now.rows)
        record = self._record | {"steps_done": now.steps} | time_spent(now.cpu_seconds, self.trainer.seconds)
        record |= now.notes | {"curve_columns": columns}
        return Checkpoint(record, now.arrays | {"curve": curve}, plan.settings.network)

    def _spent(self) -> float:
        return self._plan.settings.share_spent(self._now.steps, self._now.cpu_seconds)

    def _note(self, **notes: object) -> None:
        self._now = self._now._replace(notes=self._now.notes | notes)

    def _advance(self) -> None:
        settings, before, began = self._plan.settings, self._now, time.process_time()
        report = self.trainer.advance(self._spent())
        seconds = time.process_time() - began
        steps = before.steps + settings.n_envs * settings.n_steps
        cpu_seconds = before.cpu_seconds + seconds
        speed = round((steps - before.steps) / max(seconds, 1e-9))
        row = {"steps": steps, "cpu_seconds": round(cpu_seconds, 3), "steps_per_second": speed} | _figures(report)
        every = settings.eval_every or math.inf
        last = settings.share_spent(steps, cpu_seconds) == 1
        due = steps // every > before.steps // every or (last and self._plan.is_scored)
        notes = before.notes | {"score_due": due}
        self._now = Progress(steps, cpu_seconds, (*before.rows, row), self.trainer.state(), notes)

    def _score(self) -> None:
        now = self._now
        found = validation.scores_of(self.checkpoint())
        scores = {name.removeprefix("score: "): value for name, value in found.items()}
        notes: Record = now.notes | {"scores": scores, "score_due": False}
        if self._plan.settings.keep and validation.merit(found) >= notes.get("best", {}).get("score", -math.inf):
            notes["best"] = {"steps": now.steps, "score": validation.merit(found)}
        self._now = now._replace(rows=(*now.rows[:-1], now.rows[-1] | found), notes=notes)

    def _own_seats(self, seated: SeatedBatch) -> list[int]:
        """The seats that are like the one which the ID gives its caller."""
        plan = self._plan
        if len(seated.seats) == 1:
            return [0]
        own = encoder_for(self._offer, game_of(plan.env_id, plan.params), 0)
        encoders = [encoder_for(self._offer, seated.game, seat) for seat in seated.seats]
        alike = [each for each in encoders if each.choices == own.choices]
        seats = [each.seat for each in [each for each in alike if each.side == own.side] or alike]
        if plan.settings.self_play:
            return seats or list(seated.seats)
        if not seats:
            raise ValueError(f"in {plan.env_id} the learner plays every side, so there is no seat for an opponent")
        return seats

    def _begun(self) -> Progress:
        plan, trainer = self._plan, self.trainer
        seen: list[Seen | None] = [Seen.in_pool(self._record["all_params"] if plan.env_id in IDS else {})]
        if plan.init:
            first = checkpoints.load(plan.init)
            try:
                if first.record["game"] not in (trainer.seated.game.name, *self._offer.also_plays):
                    raise KeyError
                for side, learner in trainer.learners.items():
                    learner.network.load_weights(first.weights(side))
            except (RuntimeError, KeyError):
                raise ValueError(f"{plan.init}: {misfit(first)}") from None
            seen.append(first.seen)
        if plan.clone:
            from playfield.learn.imitation.cloning import imitate  # It needs the replays' package, and so pygame.

            self._record["imitation"], imitated = imitate(plan.clone, trainer, self._offer, plan.settings)
            seen.append(imitated)
        self._record["seen"] = Seen().union(*filter(None, seen)).to_json() if all(seen) else None
        if trainer.lineups.pool:
            trainer.lineups.pool.load_state({})
        return Progress(0, 0, (), trainer.state(), {"score_due": False})

    def _games_go_on(self) -> bool:
        """Otherwise new games begin, from a seed that no run has had."""
        plan, saved = self._plan, self._plan.resumed
        if saved is None or saved.record["seed"] != plan.seed or plan.changes(_OF_THE_LINEUPS):
            return False
        return any(name.startswith(IN_PLAY) for name in saved.arrays)

    def _restored(self, saved: Checkpoint) -> Progress:
        plan, record, go_on = self._plan, saved.record, self._games_go_on()
        try:
            self.trainer.load_state({k: v for k, v in saved.arrays.items() if go_on or not k.startswith(IN_PLAY)})
        except (RuntimeError, KeyError):
            raise ValueError(f"cannot resume {plan.folder}: its weights do not fit this network") from None
        rows = curves.as_rows(record, saved.arrays["curve"])
        self.trainer.updates = len(rows)
        carried = ["kept", *["scores"] * plan.keeps_scores, *["best"] * (plan.keeps_scores or not plan.is_scored)]
        notes = {name: record[name] for name in carried if name in record} | {"score_due": plan.owes_score}
        return Progress(record["steps_done"], record["cpu_seconds"], tuple(rows), self.trainer.state(), notes)


def _figures(report: Report) -> curves.Row:
    """The first side's figures have the plain names."""
    row: curves.Row = {}
    for index, (side, losses) in enumerate(report.losses.items()):
        own = [episode for episode in report.episodes if episode.side == side]
        figures: curves.Row = {"episodes": len(own), "wins": sum(episode.result == "win" for episode in own)}
        if own:
            figures["mean_return"] = np.mean([episode.total for episode in own]).item()
        figures |= {name: float(f"{value:.5g}") for name, value in (losses | report.columns.get(side, {})).items()}
        row |= {f"{side}: {name}" if index else name: value for name, value in figures.items()}
    return row
