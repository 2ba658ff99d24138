"""Damaged input gives a clear error or a valid game."""

import faulthandler
import os
import sys
from pathlib import Path

import pytest

MORE_BYTES, SECONDS = 8 * 2**30, 900


@pytest.fixture(autouse=True)
def caps():
    """A runaway allocation fails the test, and a hang, in compiled code too, ends the process with its stack."""
    if sys.platform == "linux":
        import resource

        before = resource.getrlimit(resource.RLIMIT_AS)
        mapped = int(Path("/proc/self/statm").read_text().split()[0]) * os.sysconf("SC_PAGE_SIZE")
        resource.setrlimit(resource.RLIMIT_AS, (mapped + MORE_BYTES, before[1]))
    faulthandler.dump_traceback_later(SECONDS, exit=True, file=sys.__stderr__)
    yield
    faulthandler.cancel_dump_traceback_later()
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, before)
