"""Minari datasets. Each of ours also keeps the replays that it was written from, so `--clone` can use any encoder."""

import contextlib
import dataclasses
import itertools
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from playfield._engine.layout import Array
from playfield._util.extras import require
from playfield._util.version import __version__
from playfield.learn.imitation.dataset_writer import DatasetWriter, Fields
from playfield.learn.imitation.demonstrations import Demonstration, flat_action
from playfield.players.flat import choice_counts
from playfield.replay import Replay

REPLAYS = "replays"  # their folder, within the dataset's
_DRAFT, _LOCK, _KEPT = ".playfield-draft-", ".lock", ".replays"


def folder_of(dataset: str) -> Path:
    require("datasets", "minari", "h5py", "filelock")
    from minari.dataset.minari_dataset import parse_dataset_id
    from minari.storage import get_dataset_path

    try:
        parse_dataset_id(dataset)
    except (ValueError, TypeError):
        raise ValueError(f"{dataset!r} is not a dataset's name, which is written like generals/hunter-v0") from None
    return get_dataset_path(dataset).absolute()


def write(dataset: str, replays: Iterable[tuple[str, Replay]], player: str, refusals: list[str]) -> tuple[int, int]:
    """An episode for each seat of each named replay. Returns the numbers of episodes and of steps.

    A replay that is refused adds to `refusals`. The dataset appears whole or not at all.
    """
    target = folder_of(dataset)
    if target.exists():
        raise ValueError(f"the dataset {dataset} exists already, in {target}: choose another name or version")
    from minari.namespace import create_namespace, list_local_namespaces

    counts: list[int] = []  # of each episode's steps
    first_spaces = played = None
    with _draft_root(target.parents[dataset.count("/")]) as root, DatasetWriter(root) as writer:
        (root / _KEPT).mkdir()
        for name, replay in replays:
            try:
                with Demonstration(replay, after=played) as played:
                    spaces = _spaces(played)
                    if first_spaces not in (None, spaces):
                        raise ValueError("its spaces are not those of the first replay")
                    episodes = _episodes(played, replay.seed)
            except ValueError as error:
                refusals.append(f"{name}: {error}")
                continue
            if first_spaces is None:
                first_spaces = spaces
                _create(writer, dataset, played, player)
            writer.add(episodes)
            counts += [len(episode["actions"]) for episode in episodes]
            replay.save(root / _KEPT / name)
        if first_spaces is None:
            raise ValueError(f"there is no episode to write: {refusals[0]}")
        writer.finish()
        (root / _KEPT).rename(root / dataset / REPLAYS)
        target.parent.mkdir(parents=True, exist_ok=True)
        (root / dataset).rename(target)
    if (namespace := dataset.rpartition("/")[0]) and namespace not in list_local_namespaces():
        create_namespace(namespace)
    return len(counts), sum(counts)


@contextlib.contextmanager
def _draft_root(root: Path) -> Iterator[Path]:
    """A hidden folder, which Minari skips. A draft whose lock is free was left by a command that was killed."""
    from filelock import FileLock

    for lock in root.glob(f"{_DRAFT}*/{_LOCK}"):
        with contextlib.suppress(OSError), FileLock(lock, timeout=0):
            shutil.rmtree(lock.parent, ignore_errors=True)  # Windows keeps the lock's file while we hold it.
    with tempfile.TemporaryDirectory(prefix=_DRAFT, dir=root) as draft, FileLock(Path(draft, _LOCK)):
        yield Path(draft)


def _spaces(played: Demonstration) -> tuple[Any, Any]:
    game = played.game
    by_seat = [(game.of_seat(seat, game.observation_space), game.seat_space(seat)) for seat in played.seats]
    if any(each != by_seat[0] for each in by_seat):
        raise ValueError("its seats have unlike spaces, and a dataset has one of each")
    return by_seat[0]


def _create(writer: DatasetWriter, dataset: str, played: Demonstration, player: str) -> None:
    """Only a game of one seat, whose opponent is built in, can be made again from its parameters."""
    replay, params, spec = played.replay, played.game.params(), None
    if replay.api == "gymnasium":
        spec = dataclasses.replace(gymnasium.spec(replay.env_id), kwargs=params).to_json()
    observation_space, action_space = _spaces(played)
    writer.create(
        spec,
        dataset_id=dataset,
        algorithm_name=player,
        observation_space=observation_space,
        action_space=action_space,
        description=f"{replay.env_id} with flat={params['flat']!r}, collected by Playfield {__version__}",
        jpeg_encoding=False,
    )


def _episodes(played: Demonstration, seed: int | None) -> list[Fields]:
    def look(seat: int) -> None:
        seen[seat].append(played.observation(seat))
        masks[seat] += [game.of_seat(seat, played.batch.masks(0))] if game.kernels.mask else []

    game = played.game
    seen, masks, actions, rewards = ([[] for _ in played.seats] for _ in range(4))  # type: ignore[var-annotated]
    moved: Iterable[int] = ()
    for step in itertools.chain(played.steps(), [{}]):
        for seat in {*moved, *step}:
            look(seat)
        for seat in moved:
            rewards[seat].append(played.reward(seat))
        for seat, action in step.items():
            actions[seat].append(_legal(played, seat, action, masks[seat][-1]) if masks[seat] else action)
        moved = step
    episodes, state = [], played.batch.state()
    for seat in (seat for seat in played.seats if actions[seat]):
        last = np.arange(len(actions[seat])) == len(actions[seat]) - 1
        ended = bool(state.clock.terminated or game.is_out(state, seat))
        episodes.append(
            Fields(
                seed=seed if seed is not None and seed < 2**63 else None,
                observations=joined(seen[seat]),
                actions=np.stack(actions[seat]),
                rewards=rewards[seat],
                terminations=(last & ended).tolist(),
                truncations=(last & (not ended)).tolist(),
                infos={"action_mask": np.stack(masks[seat])} if masks[seat] else {},
            )
        )
    return episodes


def _legal(played: Demonstration, seat: int, action: Array, mask: Array) -> Array:
    """A game ignores each part of an action that its mask forbids, so the dataset has doing nothing in that place."""
    game = played.game
    space = game.seat_space(seat)
    firsts = np.cumsum([0, *choice_counts(space)[:-1]]).reshape(space.shape)
    allowed = mask[firsts + action]
    if allowed.all():
        return action
    return np.where(allowed, action, flat_action(space, game.of_seat(seat, game.empty_action())))


def joined(rows: list[Any]) -> Any:
    """Batches of arrays, or of dicts of them, as one."""
    if isinstance(rows[0], dict):
        return {key: joined([row[key] for row in rows]) for key in rows[0]}
    return np.concatenate(rows)
