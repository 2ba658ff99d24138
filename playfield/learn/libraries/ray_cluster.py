"""Start Ray on this machine alone. Every use of Ray's private API stands here; `pyproject.toml` caps its version."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any
from unittest import mock

from playfield._util.extras import require

LOCAL = "local"
QUIET: dict[str, Any] = {"logging_level": "ERROR", "log_to_driver": False}


@contextlib.contextmanager
def local_ray(**options: Any) -> Iterator[None]:
    """A context in which Ray runs on loopback alone, with no dashboard or usage statistics. See `ray.init`.

    A Ray that is connected already is used as it is, and left running.
    """
    require("ray", "ray")
    import ray
    from ray._private import node, ray_constants

    if ray.is_initialized():
        if options:
            raise ValueError(f"Ray is running already, so {', '.join(options)} cannot take effect")
        yield
        return

    variables = {"RAY_USAGE_STATS_ENABLED": "0", ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR: "0"}
    with contextlib.ExitStack() as stack:
        stack.enter_context(mock.patch.dict(os.environ, variables))
        stack.enter_context(mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False))
        # With both turned off, Ray still starts the dashboard's server, which probes the clouds' metadata addresses.
        stack.enter_context(mock.patch.object(node.Node, "start_api_server", _skip_dashboard))
        stack.callback(ray.shutdown)
        ray.init(LOCAL, include_dashboard=False, **{**QUIET, **options})
        yield


@contextlib.contextmanager
def connected(address: str) -> Iterator[Any]:
    """Yields `ray`, on the cluster at `address` or on a "local" one. A Ray that is connected already is used."""
    require("ray", "ray")
    import ray

    with contextlib.ExitStack() as stack:
        if address == LOCAL or ray.is_initialized():
            stack.enter_context(local_ray())
        else:
            stack.callback(ray.shutdown)
            ray.init(address, **QUIET)
        try:
            yield ray
        except ray.exceptions.RayTaskError as error:
            if isinstance(error.cause, ValueError):
                raise error.cause from None
            raise


def _skip_dashboard(node: Any, **options: Any) -> None:
    node._webui_url = ""
