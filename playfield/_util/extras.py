"""The one line that a user sees when a dependency is missing or does not fit."""

from importlib.util import find_spec


class UnsupportedVersion(ImportError):
    """An installed library lacks something that we rely on."""


def require(extra: str, *modules: str) -> None:
    for module in modules:
        if find_spec(module) is None:
            raise ValueError(f'{module} is not installed: in Playfield\'s folder, run pip install ".[{extra}]"')
