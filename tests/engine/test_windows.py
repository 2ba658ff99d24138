"""What Windows does otherwise than Linux and macOS, acted out on any system."""

import errno
import os
from pathlib import Path

import pytest

from playfield._util.streams import TolerantStream
from playfield.cli import write_text
from playfield.players import player_for


def hold(monkeypatch, attempts):
    """Windows refuses to replace a file for as long as another program has it open."""
    refusals, replace = iter(range(attempts)), Path.replace

    def as_windows(draft, target):
        if next(refusals, None) is not None:
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", as_windows)


def test_a_file_that_is_open_for_a_moment_is_still_written(tmp_path, monkeypatch):
    hold(monkeypatch, 2)
    write_text(tmp_path / "notes.txt", "new\n")
    assert (tmp_path / "notes.txt").read_bytes() == b"new\n"


def test_a_file_that_stays_open_is_named_and_kept(tmp_path, monkeypatch):
    write_text(tmp_path / "notes.txt", "old")
    hold(monkeypatch, 100)
    with pytest.raises(PermissionError, match=r"notes\.txt: .* open in another program"):
        write_text(tmp_path / "notes.txt", "new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize(("number", "is_lost"), [(errno.EINVAL, False), (errno.EPIPE, False), (errno.ENOSPC, True)])
def test_a_closed_pipe_is_no_failure_under_either_name(tmp_path, monkeypatch, number, is_lost):
    def fail(text):
        raise OSError(number, os.strerror(number))

    with (tmp_path / "out").open("w", encoding="utf-8") as file:
        monkeypatch.setattr(file, "write", fail)
        stream = TolerantStream(file)
        stream.write("text")
    assert bool(stream.failure) == is_lost


def test_a_path_with_a_drive_is_no_name_of_a_module(monkeypatch):
    monkeypatch.setattr(os, "sep", "\\")
    with pytest.raises((ValueError, OSError), match="checkpoint"):
        player_for(r"C:\runs\missing")
