"""Write a file whole or not at all."""

import contextlib
import csv
import itertools
import os
import secrets
import time
from collections.abc import Iterable, Iterator
from pathlib import Path


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a new file beside `path`, with the same extension. It takes `path`'s place if the block succeeds."""
    draft = _new_draft(Path(path))
    try:
        yield draft
        _move(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write the text as a UTF-8 file, whole or not at all."""
    with replacing(path) as draft:
        draft.write_text(text, "utf-8", newline="\n")


def write_csv(path: str | os.PathLike[str], rows: Iterable[Iterable[object]]) -> None:
    """Write the rows as a UTF-8 file, whole or not at all."""
    with replacing(path) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def unused(*paths: Path) -> tuple[Path, ...]:
    """These paths, or if one is taken, all with the first of the endings -2, -3 and so on that is free."""
    numbered = (tuple(path.with_stem(f"{path.stem}-{number}") for path in paths) for number in itertools.count(2))
    return next(each for each in itertools.chain([paths], numbered) if not any(map(os.path.lexists, each)))


def check_writable(path: str | os.PathLike[str]) -> None:
    """Raise now, before the work that would be lost, if `replacing(path)` could not begin."""
    _new_draft(Path(path)).unlink()


def _move(draft: Path, target: str | os.PathLike[str]) -> None:
    """Windows replaces no file that is open. A virus scanner or another of our commands soon lets go of it."""
    for pause in (0.01, 0.1, 0.5, 0):
        with contextlib.suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(pause)
    raise PermissionError(f"cannot replace {target}: it is protected, or open in another program")


def _new_draft(target: Path) -> Path:
    if target.is_dir():
        raise IsADirectoryError(f"cannot write {target}: it is a folder")
    draft = target.with_name(f".draft-{secrets.token_hex(4)}{target.suffix}")
    try:
        draft.touch(exist_ok=False)
    except OSError as error:
        raise type(error)(f"cannot write {target}: {error.strerror}") from None
    return draft
