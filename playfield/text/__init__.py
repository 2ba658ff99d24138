"""Games in words, for language models. `docs/text.md` is the manual."""

from playfield.text.answers import Command, Moves, Unplayable
from playfield.text.env import TextEnv, make_text
from playfield.text.words import Words, labelled, route

__all__ = ["Command", "Moves", "TextEnv", "Unplayable", "Words", "labelled", "make_text", "route"]
