"""A game's parameters as attributes, and as options of `reset`. A setting takes effect, or is refused."""

import difflib
import warnings
from collections.abc import Collection, Mapping
from typing import Any

from playfield._engine.batch import Batch
from playfield._util.params import refused

FIXED = ("autoreset_mode", "copy", "mask_in_info", "max_episode_steps", "num_envs", "num_threads")
_MISSPELT = 0.88  # how alike two names are if one is a slip for the other, and not an attribute of the user's own


class Parameter:
    """Reads a parameter: its value from the next reset on."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, env: Any, owner: type | None = None) -> Any:
        if env is None:
            return self
        values = values_of(env.batch, self._name)
        return values[0] if all(value == values[0] for value in values) else values


def values_of(batch: Batch, name: str) -> tuple[Any, ...]:
    """A parameter's value in each game."""
    if name == "flat" and batch.form != batch.game.config.flat:
        return (batch.form,) * batch.size
    games = [batch.parameters.upcoming(index) for index in range(batch.size)]
    values = {game: game.arguments()[name] for game in set(games)}
    return tuple(values[game] for game in games)


def refuse_if_fixed(name: str) -> None:
    if name in FIXED:
        raise ValueError(f"{name} cannot be changed: give it to make()")


def assign(batch: Batch, name: str, value: Any) -> bool:
    """Give every game a new value of a parameter. Returns False if `name` is no setting, and resembles none."""
    names = batch.game.arguments()
    if name in names:
        batch.change_params(dict.fromkeys(range(batch.size), {name: value}))  # noqa: RUF024
        return True
    refuse_if_fixed(name)
    if nearest := difflib.get_close_matches(name, names, 1, _MISSPELT):
        raise ValueError(f"there is no parameter {name!r} to assign to; did you mean {nearest[0]!r}?")
    return False


def split_options(batch: Batch, options: Any) -> tuple[Mapping[str, Any], dict[str, Any]]:
    """The options of `reset` that are the game's own, and those that change a parameter.

    PettingZoo's tests pass options that nobody knows, so those get a warning and no error.
    """
    if options is None:
        return {}, {}
    if not isinstance(options, Mapping):
        raise refused("options", "a dict", options)
    own = (*batch.game.reset_options, "reset_mask")
    others = [name for name in options if name not in own]
    names: Collection[str] = batch.game.arguments() if others else ()
    for name in others:
        refuse_if_fixed(name)
        if name not in names:
            nearest = difflib.get_close_matches(str(name).lower()[:200], [*own, *names], 1)
            hint = f"; did you mean {nearest[0]!r}?" if nearest else ""
            warnings.warn(f"reset ignores the option {name!r:.80}{hint}", stacklevel=5)
    return options, {name: options[name] for name in others if name in names}
