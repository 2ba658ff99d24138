"""Frozen, validated parameters. A game's `Config` is a frozen dataclass of the fields made here."""

import dataclasses
import difflib
import math
import numbers
import reprlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar, Self

import numpy as np

Check = Callable[[str, Any], Any]  # (name, value) -> the value in its plain form, or ValueError


class UnknownParameter(ValueError, TypeError):
    """Libraries that probe a constructor with keywords expect Python's own TypeError, in Python's own words."""


def unknown(what: str, name: object, known: Iterable[str]) -> ValueError:
    """The error for a misspelt name. It offers the nearest one."""
    by_lower_case = {option.lower(): option for option in known}
    given = str(name).lower()[:200]
    nearest = difflib.get_close_matches(given, by_lower_case, n=1, cutoff=0)
    hint = f"; did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""
    if len(by_lower_case) <= 60 and nearest and not difflib.get_close_matches(given, nearest):
        hint += f" The choices are {', '.join(by_lower_case.values())}."
    if what == "parameter":
        return UnknownParameter(
            f"unknown parameter {reprlib.repr(name)}{hint} (unexpected keyword argument {name!r:.80})"
        )
    return ValueError(f"unknown {what} {reprlib.repr(name)}{hint}")


def refused(name: str, wanted: str, value: object) -> ValueError:
    """The error for a bad value. It says what was wanted."""
    return ValueError(f"{name} must be {wanted}, not {reprlib.repr(value)}")


def _plain(value: Any) -> Any:
    """A number as Python's own, whose comparisons cannot overflow. Anything else is NaN, which lies in no range."""
    if type(value) is int:  # A pool of maps has a million of these, and the test below is slow.
        return value
    if not isinstance(value, numbers.Real) or isinstance(value, bool | np.timedelta64):
        return math.nan
    return value.item() if isinstance(value, np.generic) else value


def integer(low: int, high: int) -> Check:
    """The check of a whole number from `low` to `high`."""

    def check(name: str, value: Any) -> int:
        if not (low <= _plain(value) <= high and value == int(value)):
            raise refused(name, f"an integer from {low:,} to {high:,}", value)
        return int(value)

    return check


def number(low: float = -1e12, high: float = 1e12) -> Check:
    """The check of a real number from `low` to `high`."""

    def check(name: str, value: Any) -> float:
        if not low <= _plain(value) <= high:
            raise refused(name, f"a number from {low:g} to {high:g}", value)
        return float(value)

    return check


def flag(name: str, value: Any) -> bool:
    """The check of a parameter that is True or False."""
    if not (isinstance(value, int | np.integer | np.bool_) and value in (0, 1)):
        raise refused(name, "True or False", value)
    return bool(value)


def one_of(*options: str) -> Check:
    """The check of a word that must be among these, in any case."""

    def check(name: str, value: Any) -> str:
        if not (isinstance(value, str) and value.strip().lower() in options):
            raise refused(name, "one of " + ", ".join(map(repr, options)), value)
        return value.strip().lower()

    return check


def optional(inner: Check) -> Check:
    """The same check, but it also accepts None."""
    return lambda name, value: None if value is None else inner(name, value)


def sequence(inner: Check, shortest: int, longest: int) -> Check:
    """The check of a list, each of whose items must pass `inner`."""

    def check(name: str, value: Any) -> tuple[Any, ...]:
        listed = isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)
        if not (listed and shortest <= len(value) <= longest):
            count = shortest if shortest == longest else f"{shortest} to {longest}"
            raise refused(name, f"a list of {count} items", value)
        return tuple(inner(f"{name}[{i}]", item) for i, item in enumerate(value))

    return check


def player_names(name: str, value: Any) -> tuple[str, ...]:
    """The check of a config's `opponents`. The engine has turned the user's players into names by then."""
    return (value,) if isinstance(value, str) else tuple(value)


def checked_seed(seed: Any) -> int:
    """Return the seed as a plain integer, or raise ValueError if it is none or is negative."""
    if not (isinstance(seed, int | np.integer) and _plain(seed) >= 0):
        raise refused("seed", "an integer of at least 0", seed)
    return int(seed)


def param(default: Any, check: Check) -> Any:
    """A field of a `Params` dataclass."""
    return dataclasses.field(default=default, metadata={"check": check})


@dataclasses.dataclass(frozen=True)
class Params:
    """The base of a game's `Config`. It checks each field; extend `__post_init__` for rules across fields."""

    noun: ClassVar[str] = "parameter"  # what messages call a field

    def __new__(cls, *values: Any, **named: Any) -> Self:
        cls._check_names(named)
        return super().__new__(cls)

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            object.__setattr__(self, field.name, field.metadata["check"](field.name, getattr(self, field.name)))

    def __setstate__(self, stored: dict[str, Any]) -> None:
        vars(self).update({field.name: field.default for field in dataclasses.fields(self)})
        vars(self).update(self.stored_params(stored))

    @classmethod
    def stored_params(cls, stored: Mapping[str, Any]) -> dict[str, Any]:
        """A hook: today's parameters for the game that an earlier release stored with these.

        Override it when a default or a value changes its meaning. A full set of today's must come back unchanged.
        """
        return dict(stored)

    @classmethod
    def build(cls, given: Mapping[str, Any]) -> Self:
        """Like calling the class, for a mapping whose keys may be anything."""
        cls._check_names(given)
        return cls(**given)

    @classmethod
    def _check_names(cls, given: Iterable[str]) -> None:
        names = [field.name for field in dataclasses.fields(cls)]
        of_a_game = "max_steps" in names
        for name in given:
            if name in names:
                continue
            if name in _MISPLACED and of_a_game:
                advice = f"{_MISPLACED[name]} (unexpected keyword argument {name!r})"
                raise UnknownParameter(f"{name} is no parameter of this environment: {advice}")
            raise unknown(cls.noun, name, [*names, *_OF_THE_FACES * of_a_game])

    def changed(self) -> dict[str, Any]:
        """The parameters that are not at their defaults."""
        values = ((field, getattr(self, field.name)) for field in dataclasses.fields(self))
        return {field.name: value for field, value in values if value != field.default}


_OF_THE_FACES = ("render_mode", "num_threads", "autoreset_mode", "mask_in_info")
_MISPLACED = {
    "seed": "give it to reset()",
    "max_cycles": "use max_steps",
    "num_threads": "only a native batch of make_vec() takes it",
    "autoreset_mode": "a native batch takes it, and Gymnasium's own batches take it in vector_kwargs",
}
