"""The checks by name, and `check_game`, which runs them all."""

import traceback
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any

import pettingzoo

from playfield.envs.making import registered
from playfield.testing import forks, parallel, plain_python, single, vector
from playfield.testing.cases import Case


def _checks_in(*modules: ModuleType) -> dict[str, Callable[[Any], None]]:
    found = ((name, value) for module in modules for name, value in vars(module).items() if name.startswith("check_"))
    return {name.removeprefix("check_"): check for name, check in found if check.__module__.startswith(__package__)}


CHECKS, PARALLEL_CHECKS = _checks_in(single, vector, forks), _checks_in(parallel)


def check_game(env_id: str, **params: Any) -> list[str]:
    """Check that a game keeps every promise of Playfield's. `params` go to `make`, and `env_id` may be `package:ID`.

    Returns the names of the checks, which all passed. Otherwise an AssertionError names each that failed, and why.
    """
    if not __debug__:
        raise RuntimeError("check_game needs assertions: run Python without -O")
    case = Case(registered(env_id), params)
    case.make().close()
    checks = {name: partial(check, case) for name, check in (CHECKS | _checks_in(plain_python)).items()}
    if case.env_id in pettingzoo.parallel_registry:
        make = partial(pettingzoo.make, "parallel", case.env_id)
        checks |= {f"in_parallel_{name}": partial(check, make) for name, check in PARALLEL_CHECKS.items()}
    failures = {}
    for name, check in checks.items():
        try:
            check()
        except Exception as error:
            failures[name] = error
    if failures:
        lines = [f"- {name.replace('_', ' ')}: {_cause(error)}" for name, error in failures.items()]
        heading = f"{case.env_id} fails {len(failures)} of {len(checks)} checks:"
        raise AssertionError("\n".join([heading, *lines])) from next(iter(failures.values()))
    return list(checks)


def _cause(error: Exception) -> str:
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}{f': {error}' if str(error) else ''} (at `{place.line}`)"
