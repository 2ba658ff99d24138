"""One function's machine code on disk: a SHA-256 digest, and then the pickle that it covers."""

import hashlib
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

from playfield._util.files import replacing

_DIGEST = 32


class CacheFile:
    """A missing, cut or damaged file reads as None, so the function is compiled again."""

    def __init__(self, stem: Path, dumps: Callable[[Any], bytes]) -> None:
        self._stem, self._dumps = stem, dumps

    def load(self, key: str) -> Any:
        try:
            stored = self._path(key).read_bytes()
        except OSError:
            return None
        digest, data = stored[:_DIGEST], stored[_DIGEST:]
        return pickle.loads(data) if hashlib.sha256(data).digest() == digest else None

    def save(self, key: str, value: Any) -> None:
        data = self._dumps(value)
        with replacing(self._path(key)) as draft:
            draft.write_bytes(hashlib.sha256(data).digest() + data)

    def _path(self, key: str) -> Path:
        return Path(f"{self._stem}.{hashlib.sha256(key.encode()).hexdigest()[:8]}.nbc")
