"""Minari datasets. Each of ours also keeps the replays that it was written from, so `--clone` can use any encoder."""

import contextlib
import dataclasses
import itertools
import os
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import gymnasium
import numpy as np

from playfield._util.extras import require
from playfield._util.version import __version__
from playfield.learn.imitation.demonstrations import Demonstration
from playfield.players.flat import of_seat
from playfield.replay import Replay

REPLAYS = "replays"  # their folder, within the dataset's


def folder_of(dataset: str) -> Path:
    require("datasets", "minari", "h5py")
    from minari.dataset.minari_dataset import parse_dataset_id
    from minari.storage import get_dataset_path

    try:
        parse_dataset_id(dataset)
    except (ValueError, TypeError):
        raise ValueError(f"{dataset!r} is not a dataset's name, which is written like generals/hunter-v0") from None
    return get_dataset_path(dataset)


def write(dataset: str, replays: Iterable[tuple[str, Replay]], player: str, refusals: list[str]) -> tuple[int, int]:
    """An episode for each seat of each named replay. Returns the numbers of episodes and of steps.

    A replay that is refused adds to `refusals`. The dataset appears whole or not at all.
    """
    target = folder_of(dataset)
    if target.exists():
        raise ValueError(f"the dataset {dataset} exists already, in {target}: choose another name or version")
    import minari
    from minari.namespace import create_namespace, list_local_namespaces

    written: Any = None
    with _draft_root(target.parents[dataset.count("/")]) as root:
        for name, replay in replays:
            try:
                with Demonstration(replay) as played:
                    spaces = _spaces(played)
                    if written is not None and spaces != (written.observation_space, written.action_space):
                        raise ValueError("its spaces are not those of the first replay")
                    episodes = _episodes(played, replay.seed)
            except ValueError as error:
                refusals.append(f"{name}: {error}")
                continue
            if written is None:
                written = _created(minari, dataset, replay, spaces, player)
                (root / dataset / REPLAYS).mkdir()
            written.update_dataset_from_buffer(episodes)
            replay.save(root / dataset / REPLAYS / name)
        if written is None:
            raise ValueError(f"there is no episode to write: {refusals[0]}")
        totals = written.storage.total_episodes, written.storage.total_steps
        target.parent.mkdir(parents=True, exist_ok=True)
        (root / dataset).rename(target)
    if (namespace := dataset.rpartition("/")[0]) and namespace not in list_local_namespaces():
        create_namespace(namespace)
    return totals


@contextlib.contextmanager
def _draft_root(root: Path) -> Iterator[Path]:
    """Minari skips hidden folders, and takes its own from the environment alone."""
    folder = tempfile.TemporaryDirectory(prefix=".draft-", dir=root)
    with folder as draft, mock.patch.dict(os.environ, MINARI_DATASETS_PATH=draft):
        yield Path(draft)


def _spaces(played: Demonstration) -> tuple[Any, Any]:
    game = played.game
    by_seat = [
        tuple(of_seat(game, seat, each) for each in (game.observation_space, game.action_space))
        for seat in played.seats
    ]
    if any(each != by_seat[0] for each in by_seat):
        raise ValueError("its seats have unlike spaces, and a dataset has one of each")
    return by_seat[0][0], by_seat[0][1]


def _created(minari: Any, dataset: str, replay: Replay, spaces: tuple[Any, Any], player: str) -> Any:
    """Only a game of one seat, whose opponent is built in, can be made again from its parameters."""
    spec = None
    if replay.api == "gymnasium":
        spec = dataclasses.replace(gymnasium.spec(replay.env_id), kwargs={**replay.params, "flat": True})
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # about an author, and a link to the code
        return minari.create_dataset_from_buffers(
            dataset,
            [],
            spec,
            algorithm_name=player,
            observation_space=spaces[0],
            action_space=spaces[1],
            description=f"{replay.env_id} with flat=True, collected by Playfield {__version__}",
            jpeg_encoding=False,
        )


def _episodes(played: Demonstration, seed: int | None) -> list[Any]:
    from minari.data_collector import EpisodeBuffer

    def look(seat: int) -> None:
        seen[seat].append(played.observation(seat))
        masks[seat] += [of_seat(game, seat, played.batch.masks(0))] if game.kernels.mask else []

    game = played.game
    seen, masks, actions, rewards = ([[] for _ in played.seats] for _ in range(4))  # type: ignore[var-annotated]
    moved: Iterable[int] = ()
    for step in itertools.chain(played.steps(), [{}]):
        for seat in {*moved, *step}:
            look(seat)
        for seat in moved:
            rewards[seat].append(played.reward(seat))
        for seat, action in step.items():
            actions[seat].append(action)
        moved = step
    episodes, state = [], played.batch.state()
    for seat in (seat for seat in played.seats if actions[seat]):
        last = np.arange(len(actions[seat])) == len(actions[seat]) - 1
        ended = bool(state.clock.terminated or game.is_out(state, seat))
        episodes.append(
            EpisodeBuffer(
                seed=seed if seed is not None and seed < 2**63 else None,
                observations=_joined(seen[seat]),
                actions=np.stack(actions[seat]),
                rewards=rewards[seat],
                terminations=(last & ended).tolist(),
                truncations=(last & (not ended)).tolist(),
                infos={"action_mask": np.stack(masks[seat])} if masks[seat] else {},
            )
        )
    return episodes


def _joined(rows: list[Any]) -> Any:
    if isinstance(rows[0], dict):
        return {key: _joined([row[key] for row in rows]) for key in rows[0]}
    return np.concatenate(rows)
