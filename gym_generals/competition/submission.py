"""What `exec:` names: a command, or a submission to the competition, which is unpacked and built as its judge does."""

import functools
import hashlib
import multiprocessing
import os
import shlex
import shutil
import subprocess
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath

import psutil  # type: ignore[import-untyped]

from gym_generals.competition.process import Launch
from gym_generals.competition.supervisor import TAIL_BYTES

MOST_PACKED, MOST_UNPACKED, MOST_FILES = 50 * 2**20, 512 * 2**20, 10_000
RUN, BUILD = "run.sh", "build.sh"
_NAME_LENGTH = 40


def short_name(command: str) -> str:
    path = _named_path(command)
    if path is None:
        return command if len(command) <= _NAME_LENGTH else command[: _NAME_LENGTH - 3] + "..."
    if path.name == RUN:
        return path.parent.name
    return path.stem if _is_zip(path) else path.name


def launches(command: str) -> list[Launch]:
    """The ways to start the bot, to be tried in turn. A submission is made ready on the way."""
    path, as_typed = _named_path(command), Launch(command, Path.cwd())
    if path is None:
        return [as_typed]
    if _is_zip(path):
        return [Launch(f"bash {RUN}", _ready_zip(path, path.stat().st_mtime_ns))]
    folder = path if path.is_dir() else path.parent
    if not (folder / RUN).is_file():
        raise ValueError(f"{folder} is no submission: it has no {RUN}")
    if (folder / BUILD).is_file():
        _build_in_place(folder, (folder / BUILD).stat().st_mtime_ns)
    as_judged = Launch(f"bash {RUN}", folder)
    # A script that is named itself may have been written for the current folder.
    return [as_judged] if folder in (path, as_typed.folder) else [as_judged, as_typed]


def _named_path(command: str) -> Path | None:
    """The folder, zip or run.sh that the command consists of, if it does."""
    try:
        words = shlex.split(command)
    except ValueError:
        words = []
    names = [command]  # A path may be typed without quotes around its spaces.
    if len(words) == 1 or (len(words) == 2 and words[0] in ("bash", "sh") and os.path.basename(words[1]) == RUN):
        names.append(words[-1])
    for name in names:
        path = Path(os.path.abspath(os.path.expanduser(name)))
        is_folder = os.path.isdir(path) and (os.path.isfile(path / RUN) or not shutil.which(name))
        if is_folder or _is_zip(path) or (path.name == RUN and os.path.isfile(path)):
            return path
    return None


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and os.path.isfile(path)


@functools.cache
def _build_in_place(folder: Path, modified: int) -> None:
    """Once for a program and all its workers."""
    program = psutil.Process((multiprocessing.parent_process() or multiprocessing.current_process()).pid)
    stamp = f"{program.pid} {program.create_time()} {modified}"
    _once(hashlib.sha256(bytes(folder)).hexdigest()[:16], stamp, lambda: _build(folder))


@functools.cache
def _ready_zip(path: Path, modified: int) -> Path:
    """The folder in which it has been unpacked and built."""
    if path.stat().st_size > MOST_PACKED:
        raise ValueError(f"{path} is no submission: it has more than {MOST_PACKED // 2**20} MiB")
    key = hashlib.sha256(path.read_bytes()).hexdigest()[:16]
    target = _cache() / key

    def prepare() -> None:
        shutil.rmtree(target, ignore_errors=True)  # what an interrupted attempt has left
        try:
            _unpack(path, target)
        except (ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            shutil.rmtree(target, ignore_errors=True)
            raise ValueError(f"{path} is no submission: {error}") from None
        if (_root(target) / BUILD).is_file():
            _build(_root(target))

    _once(key, "ready", prepare, is_intact=target.is_dir)
    return _root(target)


def _unpack(path: Path, target: Path) -> None:
    """`zipfile` makes no links, and gives no file more bytes than its entry states."""
    with zipfile.ZipFile(path) as archive:
        entries = archive.infolist()
        if len(entries) > MOST_FILES or sum(entry.file_size for entry in entries) > MOST_UNPACKED:
            raise ValueError(f"it unpacks to more than {MOST_FILES:,} files or {MOST_UNPACKED // 2**20} MiB")
        for entry in entries:
            name = PurePosixPath(entry.filename)
            if name.is_absolute() or ".." in name.parts:
                raise ValueError(f"{entry.filename!r:.80} lies outside its folder")
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # Others unpack without a bound.
                raise ValueError(f"{entry.filename!r:.80} is not packed in the usual way, by Deflate")
            unpacked = archive.extract(entry, target)
            if entry.external_attr >> 16 & 0o100:
                os.chmod(unpacked, 0o755)
    _root(target)


def _root(unpacked: Path) -> Path:
    """Zipping a folder, and not its contents, puts run.sh one level down."""
    scripts = list(unpacked.glob(RUN)) or list(unpacked.glob(f"*/{RUN}"))
    if len(scripts) != 1:
        raise ValueError(f"it has no {RUN} at its root")
    return scripts[0].parent


def _build(folder: Path) -> None:
    with tempfile.TemporaryFile() as log:
        status = subprocess.call(["bash", BUILD], cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        if status:
            log.seek(max(log.seek(0, os.SEEK_END) - TAIL_BYTES, 0))
            tail = log.read().decode(errors="replace").strip()
            raise ValueError(f"{folder / BUILD} exited with status {status}. Its output ends:\n{tail}")


def _once(key: str, stamp: str, work: Callable[[], None], is_intact: Callable[[], bool] = lambda: True) -> None:
    """Do the work unless it was last done under this stamp. Other processes that want it wait."""
    import fcntl  # Windows lacks it.

    _cache().mkdir(parents=True, exist_ok=True)
    with (_cache() / f"{key}.stamp").open("a+", encoding="ascii") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        if file.read() != stamp or not is_intact():
            file.truncate(0)
            work()
            file.write(stamp)


def _cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "playfield", "bots").absolute()
