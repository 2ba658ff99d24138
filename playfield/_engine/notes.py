"""What a player may say of a move, for the replay."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Note(NamedTuple):
    """What a player thinks of its move, for a replay's page. An option is a flat action or words, and its chance."""

    value: float | None = None  # how well the player thinks that it stands before the move, on any scale
    options: Sequence[tuple[Any, float]] = ()  # the moves that it weighed, each with its share from 0 to 1
    text: str = ""  # such as a language model's answer
