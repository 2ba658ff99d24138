"""The defaults that `paramConfig` sets. An environment copies them once, when it is made."""

import dataclasses
from typing import Any

from gym_td.config import DERIVED, Config

_OF_THE_MAPS = ("map_size", "seed", "map_seed", "fixed_seed", "num_maps", "first_map", "maps")
_PER_ENVIRONMENT = ("side", "flat", "nested_info", "opponent", "opponents", *_OF_THE_MAPS)
_HYPER_PARAMETERS = ("allow_multiple_actions", "max_episode_steps", "max_cluster_length", "max_num_of_roads")
_defaults: dict[str, Any] = {}


def with_defaults(params: dict[str, Any]) -> Config:
    return Config.build(_defaults | params)


def paramConfig(**params: Any) -> None:
    """Set defaults for the environments that this process makes from now on. A refused call changes nothing."""
    for name in _PER_ENVIRONMENT:
        if name in params:
            raise ValueError(f"{name} belongs to one environment: give it to make()")
    if "max_episode_steps" in params:  # as `getHyperParameters` calls it
        params["max_steps"] = params.pop("max_episode_steps")
    config = with_defaults(params)
    _defaults.update({name: getattr(config, name) for name in params if name not in DERIVED})


def getConfig() -> dict[str, Any]:
    """A copy of the defaults, with tables as lists. `paramConfig(**getConfig())` changes nothing."""
    config = with_defaults({})
    names = [field.name for field in dataclasses.fields(config) if field.name not in _PER_ENVIRONMENT]
    return {name: _listed(getattr(config, name)) for name in (*names, *DERIVED)}


def getHyperParameters() -> dict[str, Any]:
    """A copy of `hyper_parameters`."""
    return {name: getattr(hyper_parameters, name) for name in _HYPER_PARAMETERS}


def _listed(value: Any) -> Any:
    return [_listed(item) for item in value] if isinstance(value, tuple) else value


class _HyperParameters:
    """A live, read-only view of the defaults that shape the action spaces and the episode."""

    def __getattr__(self, name: str) -> Any:
        if name not in _HYPER_PARAMETERS:
            raise AttributeError(f"hyper_parameters has {', '.join(_HYPER_PARAMETERS)}, but no {name}")
        return getattr(with_defaults({}), "max_steps" if name == "max_episode_steps" else name)

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("hyper_parameters is read-only: use paramConfig(), or give the parameter to make()")

    def __repr__(self) -> str:
        return f"hyper_parameters({getHyperParameters()})"


hyper_parameters = _HyperParameters()
