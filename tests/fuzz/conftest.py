"""Damaged input gives a clear error or a valid game."""

import faulthandler
import os
import resource
import sys
from pathlib import Path

import pytest

MORE_BYTES, SECONDS = 8 * 2**30, 900


@pytest.fixture(autouse=True)
def caps():
    """A runaway allocation fails the test, and a hang, in compiled code too, ends the process with its stack."""
    before = resource.getrlimit(resource.RLIMIT_AS)
    if sys.platform == "linux":
        mapped = int(Path("/proc/self/statm").read_text().split()[0]) * os.sysconf("SC_PAGE_SIZE")
        resource.setrlimit(resource.RLIMIT_AS, (mapped + MORE_BYTES, before[1]))
    faulthandler.dump_traceback_later(SECONDS, exit=True, file=sys.__stderr__)
    yield
    faulthandler.cancel_dump_traceback_later()
    resource.setrlimit(resource.RLIMIT_AS, before)
