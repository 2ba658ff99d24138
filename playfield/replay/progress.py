"""A progress bar for work that turns out to be long."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

DELAY = 1  # seconds before it appears


def with_progress(items: Iterable[Any], doing: str, unit: str) -> tqdm:
    """It is shown on a terminal only, and leaves nothing behind."""
    on_terminal = sys.stderr is not None and sys.stderr.isatty()
    return tqdm(items, doing, unit=f" {unit}", delay=DELAY, leave=False, disable=not on_terminal)
