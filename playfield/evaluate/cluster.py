"""Play jobs on Ray. Results come back in order, and the job of a worker that dies is played again."""

import inspect
import sys
from collections.abc import Generator, Sequence
from typing import Any

from playfield.evaluate.jobs import Job, Result, play
from playfield.learn.libraries.ray_cluster import connected
from playfield.players.called import Called
from playfield.players.player import Player

_RETRIES = 10


def play_on_ray(jobs: Sequence[Job], address: str) -> Generator[Result, None, None]:
    """`address` is a cluster's, or "local" to start Ray for this call. A Ray that is connected already is used."""
    with connected(address) as ray:
        players = {id(player): player for job in jobs for player in job.players}
        for player in players.values():  # A worker may not have the user's own file, so its code travels too.
            module = inspect.getmodule(player.code) if isinstance(player, Called) else None
            if module and _is_loose(module):
                ray.cloudpickle.register_pickle_by_value(module)
        shared = {key: ray.put(player) for key, player in players.items()}  # Weights are sent once.
        task = ray.remote(num_cpus=1, max_retries=_RETRIES)(_play)
        pending = [task.remote({**vars(job), "players": ()}, *(shared[id(p)] for p in job.players)) for job in jobs]
        for result in pending:
            yield from ray.get(result)


def _play(fields: dict[str, Any], *players: Player) -> list[Result]:
    return list(play(Job(**{**fields, "players": players})))


def _is_loose(module: Any) -> bool:
    """Whether it is a single file, and no part of a package."""
    return not module.__package__ and module.__name__ not in sys.stdlib_module_names
