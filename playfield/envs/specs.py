"""A spec is stored as JSON, by Minari for one, so the parameters in it are plain values."""

import base64
import contextlib
import json
import os
from collections.abc import Mapping

import numpy as np

from playfield._util.params import Params


def plain_params(params: Mapping[str, object]) -> dict[str, object]:
    """Parameters that make the same game from any folder. One that holds a function or a player stays as it is."""
    result = dict(params)
    for name, value in params.items():
        try:
            json.dumps(value)
        except (TypeError, ValueError):
            with contextlib.suppress(TypeError, ValueError):
                result[name] = json.loads(json.dumps(value, default=_plain))
    return result


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.path.abspath(os.path.expanduser(value))
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, bytes | bytearray):
        return {"base64": base64.b64encode(value).decode()}
    if isinstance(value, Params):
        return vars(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"{type(value).__name__} has no form in JSON")
