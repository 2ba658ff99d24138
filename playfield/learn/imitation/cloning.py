"""Behaviour cloning: begin a run by learning the choices in a dataset, or in a folder of replays."""

import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch

from playfield._engine.encoder import Encoded, Encoder
from playfield._engine.layout import Array
from playfield._engine.limits import MAX_BYTES
from playfield._engine.offers import Training
from playfield.learn.imitation import datasets
from playfield.learn.imitation.demonstrations import Demonstration, replays_in
from playfield.learn.ppo.learner import Learner
from playfield.learn.ppo.trainer import Trainer
from playfield.players.flat import FlatEncoder, encoder_for, rows_of
from playfield.players.seen import Seen
from playfield.players.settings import Settings

Example = tuple[Encoder, Encoded, Array]  # some steps' inputs, and the actions that were taken


def imitate(source: str, trainer: Trainer, offer: Training, settings: Settings) -> tuple[dict[str, Any], Seen]:
    """Returns a report, and the episodes' seeds and maps.

    The report has each side's steps, the share of them that its encoder can choose, and its loss in the last epoch.
    """
    episodes: list[Seen] = []
    began, found, steps, size = time.process_time(), defaultdict(list), Counter[str](), 0
    for encoder, encoded, actions in _examples(source, trainer, offer, episodes):
        if learner := trainer.learners.get(encoder.side):
            choices, possible = encoder.choices_for(encoded, actions)
            found[encoder.side].append(rows_of(learner.network.read_from(encoded) | {"choices": choices}, possible))
            steps[encoder.side] += len(actions)
            if (size := size + sum(array.nbytes for array in found[encoder.side][-1].values())) > MAX_BYTES // 2:
                raise ValueError(f"{source} would need over {MAX_BYTES // 2**30} GiB: imitate fewer episodes")
    report: dict[str, Any] = {}
    for side in list(found):
        joined = datasets.joined(found.pop(side))
        if count := len(joined["choices"]):
            loss = _fit(trainer.learners[side], joined, settings, trainer.generator)
            report[side] = {"steps": steps[side], "possible": count / steps[side], "loss": loss}
    if not report:
        raise ValueError(f"{source} has no step that this learner could have taken")
    return {"sides": report, "cpu_seconds": round(time.process_time() - began, 1)}, Seen().union(*episodes)


def _fit(learner: Learner, examples: Encoded, settings: Settings, generator: torch.Generator) -> float:
    network = learner.network
    if network.memory:
        raise ValueError("--clone needs a network without memory")
    choices, inputs = network.tensor(examples["choices"]), network.tensors(examples)
    losses: list[float] = []
    for epoch in range(settings.clone_epochs):
        learner.optimizer.param_groups[0]["lr"], losses = settings.clone_rate * (1 - epoch / settings.clone_epochs), []
        for rows in torch.randperm(len(choices), generator=generator).to(choices.device).split(settings.batch_size):
            seen = {key: part[rows] for key, part in inputs.items()}
            outputs, _, _ = network(seen, network.tensor(learner.memory), torch.zeros(1, len(rows), dtype=torch.bool))
            loss = -network.distribution(outputs, seen.get("mask")).log_prob(choices[rows]).mean()
            learner.descend(loss)
            losses.append(loss.item())
    learner.optimizer.state.clear()
    return float(np.mean(losses))


def _examples(source: str, trainer: Trainer, offer: Training, episodes: list[Seen]) -> Iterator[Example]:
    """Adds each episode that it reads to `episodes`."""
    folder = Path(source).expanduser()
    if not folder.is_dir():
        folder = datasets.folder_of(source)
        if not folder.is_dir():
            raise ValueError(f"{source} is no folder of replays, and there is no dataset at {folder}")
        if not (folder / datasets.REPLAYS).is_dir():
            yield from _from_observations(source, trainer.encoders[0], episodes)
            return
    if (folder / datasets.REPLAYS).is_dir():
        folder /= datasets.REPLAYS
    refusals: list[str] = []
    played = None
    for path, replay in replays_in(folder, {}, refusals):
        try:
            with Demonstration(replay, after=played) as played:
                examples = _from_states(played, trainer, offer)
        except ValueError as error:
            refusals.append(f"{path.name}: {error}")
        else:
            episodes.append(Seen.in_episode(replay.params, replay.seed))
            yield from examples
    if refusals:
        print(f"note: {len(refusals)} replays of {source} are left out, such as {refusals[0]}", file=sys.stderr)


def _from_states(played: Demonstration, trainer: Trainer, offer: Training) -> list[Example]:
    if played.game.name != trainer.seated.game.name:
        raise ValueError(f"it is a game of {played.game.name}")
    encoders = [encoder_for(offer, played.game, seat, trainer.seated.game.config.flat) for seat in played.seats]
    if not all(
        any((each.shapes, each.choices) == (own.shapes, own.choices) for own in trainer.encoders) for each in encoders
    ):
        raise ValueError("its parameters give other spaces than the learner's")
    seen: dict[int, list[Encoded]] = defaultdict(list)
    for step in played.steps():
        for seat, action in step.items():
            encoded = encoders[seat].encode(played.batch, played.observation(seat))
            seen[seat].append(encoded | {"action": action[None]})
    joined = {seat: datasets.joined(rows) for seat, rows in seen.items()}
    return [(encoders[seat], encoded, encoded.pop("action")) for seat, encoded in joined.items()]


def _from_observations(dataset: str, encoder: Encoder, episodes: list[Seen]) -> Iterator[Example]:
    """A dataset that was made elsewhere has no states, so only the flat observation can be learnt from."""
    import minari

    if not isinstance(encoder, FlatEncoder):
        raise ValueError(f"{dataset} was not written by playfield collect, so it needs --learner model=dense")
    stored = minari.load_dataset(dataset)
    params = stored.env_spec.kwargs if stored.env_spec else {}
    notes = stored.storage.get_episode_metadata(stored.episode_indices)
    episodes += [Seen.in_episode(params, note.get("seed")) for note in notes]
    for episode in stored:
        try:
            encoded = encoder.encode(None, episode.observations, (episode.infos or {}).get("action_mask"))
        except (KeyError, IndexError):
            encoded = {}
        shapes = {key: array.shape[1:] for key, array in encoded.items() if key != "mask"}
        if shapes != encoder.shapes or np.shape(episode.actions)[1:] != encoder.choices.shape:
            raise ValueError(f"{dataset} has other spaces than this game's flat ones")
        yield encoder, rows_of(encoded, slice(-1)), episode.actions
