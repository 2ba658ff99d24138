"""Play jobs on Ray. Results come back in order, and the job of a worker that dies is played again."""

import contextlib
import inspect
import os
import sys
from collections.abc import Generator, Sequence
from typing import Any

from playfield.agents import Player
from playfield.learn.episodes import Episode, Job, play
from playfield.learn.extras import require

LOCAL = "local"
_RETRIES = 10


def play_on_ray(jobs: Sequence[Job], address: str) -> Generator[list[Episode], None, None]:
    """`address` is a cluster's, or "local" to start Ray for this call. A Ray that is connected already is used."""
    require("ray", "ray")
    with contextlib.ExitStack() as stack:
        ray = _connected(address, stack)
        players = {id(player): player for job in jobs for player in job.players}
        for player in players.values():  # A worker may not have the user's own file, so its code travels too.
            module = inspect.getmodule(player.function) if player.function else None
            if module and _is_loose(module):
                ray.cloudpickle.register_pickle_by_value(module)
        shared = {key: ray.put(player) for key, player in players.items()}  # Weights are sent once.
        task = ray.remote(num_cpus=1, max_retries=_RETRIES)(_play)
        pending = [task.remote({**vars(job), "players": ()}, *(shared[id(p)] for p in job.players)) for job in jobs]
        try:
            for result in pending:
                yield ray.get(result)
        except ray.exceptions.RayTaskError as error:
            if isinstance(error.cause, ValueError):
                raise error.cause from None
            raise


def _play(fields: dict[str, Any], *players: Player) -> list[Episode]:
    return play(Job(**{**fields, "players": players}))


def _connected(address: str, stack: contextlib.ExitStack) -> Any:
    if address == LOCAL:
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # On any system, this means loopback alone.
    import ray

    if not ray.is_initialized():
        stack.callback(ray.shutdown)
        local = {"include_dashboard": False} if address == LOCAL else {}
        ray.init(address, logging_level="ERROR", log_to_driver=False, **local)
    return ray


def _is_loose(module: Any) -> bool:
    """Whether it is a single file, and no part of a package."""
    return not module.__package__ and module.__name__ not in sys.stdlib_module_names
