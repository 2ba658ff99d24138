"""The one line that a user sees when an optional dependency is missing."""

from importlib.util import find_spec


def require(extra: str, *modules: str) -> None:
    for module in modules:
        if find_spec(module) is None:
            raise ValueError(f'{module} is not installed: in Playfield\'s folder, run pip install ".[{extra}]"')
