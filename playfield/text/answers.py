"""From a free answer to the commands in it."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

LONGEST_ANSWER = 100_000  # characters
MOST_STEPS = 1000  # that one answer covers, and so the most commands in one

Moves = Iterable[Sequence[float]]  # for each step, the numbers of a flat action

_TAG = re.compile(r"<\s{0,9}(/?)\s{0,9}action\s{0,9}>")
_CLAUSE_END = re.compile(r"[;\r\n]|\bthen\b")
_LIST_NUMBER = re.compile(r"^\s*\d+[.)]\s")
_TOKEN = re.compile(r"(?:(?<!\d)-)?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:e[-+]?[0-9]+)?|[^\W\d_]+|\+")
_FILLER = re.compile(r"an?|the|and|at|by|for|from|in|on|with|action|answer|steps?|turns?|rounds?")
_COUNT = r"([0-9]{1,9}) "


class Unplayable(Exception):
    """An answer cannot be read, or a command cannot be played. The player is told the message."""


class Command(NamedTuple):
    """One command. In its `form`, a word in capitals is a whole number, `a|b` is a choice, and `...` is any list.

    A word or a choice in square brackets may be left out, and the rules do not show it.
    `play` is called with the state and then those values, when the command's turn comes. It returns the moves, or
    yields each from the state as it is by then, or raises `Unplayable`.
    """

    form: str  # such as "build arrow|magic at ROW,COL"
    meaning: str  # for the rules; a form without one is understood, and not listed
    play: Callable[..., Moves]


class Order(NamedTuple):
    command: Command
    values: list[Any]
    times: int
    joins: bool  # whether the next order is for the same step


def orders_in(answer: str, commands: Sequence[Command]) -> list[Order]:
    if len(answer) > LONGEST_ANSWER:
        raise Unplayable(f"it is longer than {LONGEST_ANSWER:,} characters")
    found = (order for clause in _CLAUSE_END.split(_action_in(answer)) for order in _read(clause, commands))
    orders = list(itertools.islice(found, MOST_STEPS + 1))
    if not orders:
        raise Unplayable("it has no command")
    if len(orders) > MOST_STEPS:
        raise Unplayable(f"it has more than {MOST_STEPS:,} commands")
    if orders[-1].joins:
        raise Unplayable("no command follows the +")
    return orders


def _action_in(answer: str) -> str:
    """What stands in the last pair of tags, or else on the last line that has words."""
    text = unicodedata.normalize("NFKC", answer).lower().replace("->", " to ").replace("→", " to ")
    tags = list(_TAG.finditer(text))
    pairs = [(start, end) for start, end in itertools.pairwise(tags) if end[1] and not start[1]]
    if pairs:
        start, end = pairs[-1]
        return re.sub(r"```[a-z]*[\r\n]", "", text[start.end() : end.start()])
    if tags and not tags[-1][1]:  # "wait 4" may be what is left of "wait 40".
        raise Unplayable("it ends before </action>")
    return next((line for line in reversed(text.splitlines()) if _TOKEN.search(line)), "")


def _read(clause: str, commands: Sequence[Command]) -> Iterator[Order]:
    tokens = _TOKEN.findall(_LIST_NUMBER.sub("", clause))
    text, at = "".join(f"{token} " for token in tokens if not _FILLER.fullmatch(token)), 0
    while at < len(text):
        matches = [(match, each) for each in commands if (match := _pattern(each.form)[0].match(text, at))]
        if not matches:
            raise Unplayable(f"{text[at:].strip()[:60]!a} is not a command")
        match, command = max(matches, key=lambda pair: pair[0].end())
        *values, times, more_times, joins = match.groups()
        values = [read(value) for read, value in zip(_pattern(command.form)[1], values, strict=True)]
        yield Order(command, values, min(int(times or more_times or 1), MOST_STEPS), bool(joins))
        at = match.end()


@functools.cache
def _pattern(form: str) -> tuple[re.Pattern[str], list[Callable[[str], Any]]]:
    """It matches tokens that each end in a space. Each value of the form has a function that reads it."""
    pattern, readers = "", list[Callable[[str], Any]]()
    for word in form.replace(",", " ").split():
        if word.startswith("["):
            pattern += f"(?:(?:{word.strip('[]')}) )?"
        elif word.isupper():
            pattern += _COUNT
            readers.append(int)
        elif word == "...":
            pattern += r"((?:(?!x |\+ |\d+ times )\S+ )+" + (")" if form.endswith(word) else "?)")
            readers.append(str.split)
        elif "|" in word:
            pattern += f"({word}) "
            readers.append(str)
        elif not _FILLER.fullmatch(word):
            pattern += f"{word} "
    return re.compile(rf"{pattern}(?:x {_COUNT}|{_COUNT}times )?(\+ )?"), readers
