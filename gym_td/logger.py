"""A logger for training scripts: `logging`'s logger "gym_td", with messages sorted into named regions.

    logger.add_region("train")
    logger.info("train", "episode {}: {:.1f}", 3, 12.8)

Lines go to standard output. Every region is shown until `add_region` names the first.
"""

import logging
from collections.abc import Callable
from typing import Any

DEBUG, FULL, INFO, WARN, ERROR, DISABLED = logging.DEBUG, 15, logging.INFO, logging.WARNING, logging.ERROR, 100
_NAMES = {DEBUG: "DEBUG", FULL: "FULL", INFO: "INFO", WARN: "WARN", ERROR: "ERROR"}


class _RegionHandler(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.write: Callable[[str], Any] = print
        self.regions: dict[Any, bool] = {}  # whether each region that has been named is shown
        self.others: bool | None = None  # the same for the rest; None: until one is added

    def shows(self, region: Any) -> bool:
        return self.regions.get(region, self.others is not False)

    def emit(self, record: logging.LogRecord) -> None:
        self.write(f"[{_NAMES.get(record.levelno, record.levelname)}] {record.getMessage()}")


_handler, _logger = _RegionHandler(), logging.getLogger("gym_td")
_logger.addHandler(_handler)
_logger.setLevel(INFO)
_logger.propagate = False


def set_level(level: int) -> None:
    """Show this level and those above it: DEBUG, FULL, INFO (the default), WARN, ERROR, or DISABLED for none."""
    _logger.setLevel(level)


def set_writer(writer: Any) -> None:
    """Send lines to a function such as `tqdm.write`, or to anything with a `write` method. None: standard output."""
    if hasattr(writer, "write"):
        _handler.write = lambda line: writer.write(line + "\n")
    elif writer is None or callable(writer):
        _handler.write = writer or print
    else:
        raise ValueError(f"the writer must be a function or have a write method, not {writer!r:.80}")


def add_region(region: Any) -> None:
    _handler.regions[region] = True
    _handler.others = bool(_handler.others)


def remove_region(region: Any) -> None:
    _handler.regions[region] = False


def enable_all_region() -> None:
    _handler.regions, _handler.others = {}, True


def _at(level: int) -> Callable[..., None]:
    def log(region: Any, message: Any, *values: Any, **named: Any) -> None:
        """The values fill the message's `{}` fields or, if it has none, its `%` fields."""
        if _logger.isEnabledFor(level) and _handler.shows(region):
            text = str(message)
            if values or named:
                text = text.format(*values, **named) if "{" in text else text % (values or named)
            _logger.log(level, "%s: %s", region, text, stacklevel=2)

    return log


debug, verbose, info, warn, error = map(_at, _NAMES)
